// The engine of augment(). A job applies one step to each of many images, which are grey or RGB
// bytes in packed rows on the context's device. It holds either one entry of evenly spaced images,
// or a list of entries with one image each. All images have the same number of channels.
#pragma once

#include <span>

#include "base/batch.hpp"
#include "runtime/context_state.hpp"
#include "subtexel/augment.hpp"

namespace subtexel::detail {

/// pillow_blur runs as three box passes along the rows, and then three down the columns.
inline constexpr int kBlurPasses = 6;

/// The kernels listed before `sharpen` read no neighbours, so they may work in place.
enum class StepKernel { levels, counted_levels, colours, sharpen, affine, box };

StepKernel kernel_for(StepKind kind);

struct StepEntry {
  Batch source;
  /// It has the source's size, except for `affine`.
  Batch target;
  const Step* step;
  int pass = 0;  ///< for pillow_blur, from 0 to kBlurPasses - 1
};

struct AugmentJob {
  StepKernel kernel;
  std::span<const StepEntry> entries;
  /// For counted_levels, the sources' histograms as a HistogramJob writes them. An image whose step
  /// is `contrast` needs the histogram of its luma.
  const std::uint32_t* counts = nullptr;

  [[nodiscard]] std::int64_t images() const {
    return std::ssize(entries) * entries.front().target.images;
  }
  [[nodiscard]] int channels() const { return entries.front().target.channels; }
};

/// Throws Error unless the kernels can take this step, with a target of that shape.
void check_step(const Step& step, Shape target);

void run_job(ContextState& state, const AugmentJob& job);

}  // namespace subtexel::detail
