#pragma once

#include "gpu/launch.hpp"
#include "gpu/memory.hpp"

namespace subtexel::gpu {

/// Zeroes words of global memory. Unlike a memset, a kernel allows programmatic dependent launch of
/// the next kernel.
struct ClearWords {
  static constexpr int kMaxThreads = 256;
  static constexpr int kMinBlocks = 6;
  struct Params {
    std::uint32_t* words;
    std::int64_t count;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const std::int64_t index = std::int64_t{block_index()} * kMaxThreads + thread_index();
    if (index < params.count) store(params.words + index, 0U);
  }
};

inline void clear_words(Queue& queue, std::uint32_t* words, std::int64_t count) {
  constexpr int kThreads = ClearWords::kMaxThreads;
  launch<ClearWords>(queue, {detail::divide_up(count, kThreads), kThreads}, {words, count});
}

}  // namespace subtexel::gpu
