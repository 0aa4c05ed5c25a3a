// Whether images share memory.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "subtexel/view.hpp"

namespace subtexel::detail {

using Views = std::span<const ImageView>;

inline std::int64_t address_of(const ImageView& view) {
  return reinterpret_cast<std::intptr_t>(view.data());
}

/// Whether the address range of any source meets that of any target. Images that only interleave,
/// such as two halves of one picture, count too.
bool may_overlap(Views sources, Views targets);

/// Whether two images have a byte in common. This is exact.
bool share_a_byte(const ImageView& first, const ImageView& second);

/// The indices, in rising order, of some two of `views` that have a byte in common.
std::optional<std::pair<std::size_t, std::size_t>> find_shared_byte(Views views);

}  // namespace subtexel::detail
