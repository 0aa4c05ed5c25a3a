#pragma once

#include <cstdint>

namespace subtexel::detail {

/// Rows begin..end - 1 of one item of a batch: what one CPU task writes.
struct Band {
  std::int64_t item;
  int begin;
  int end;
};

}  // namespace subtexel::detail
