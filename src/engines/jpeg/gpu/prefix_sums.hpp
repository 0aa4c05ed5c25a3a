#pragma once

#include "gpu/image_list.hpp"
#include "gpu/queue.hpp"

namespace subtexel::detail::jpeg {

/// Words that start at a multiple of 16 bytes, with room up to a multiple of kSeriesAlignment.
struct Series {
  std::uint32_t* values;
  int count;
};

inline constexpr int kSeriesAlignment = 8;

/// Replaces each value by the sum of its series up to and including it, modulo 2^32.
void sum_prefixes(gpu::Queue& queue, const gpu::ImageList<Series>& series, int count);

}  // namespace subtexel::detail::jpeg
