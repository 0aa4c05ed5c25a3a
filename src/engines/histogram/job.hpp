// The histogram engine. Images and counts are on the context's device.
#pragma once

#include <span>

#include "base/batch.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail {

/// Grey or RGB bytes in packed rows, with fewer than 2^32 pixels in each image.
struct Counting {
  Batch images;
  bool of_luma;  ///< The first channel's counts are those of the grey levels, and the rest are 0.
};

struct HistogramJob {
  /// One entry of evenly spaced images, or a list of single ones, with one number of channels.
  std::span<const Counting> entries;
  std::uint32_t* counts;  ///< one for each level, channel and image, in that order

  [[nodiscard]] std::int64_t images() const {
    return std::ssize(entries) * entries.front().images.images;
  }
  [[nodiscard]] int channels() const { return entries.front().images.channels; }
};

void run_job(ContextState& state, const HistogramJob& job);

}  // namespace subtexel::detail
