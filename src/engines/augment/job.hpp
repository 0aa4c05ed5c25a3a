// The engine of augment(). A job takes one step on each of many images, which are grey or RGB bytes
// in packed rows on the context's device. It has one entry of evenly spaced images, or a list of
// single ones, with one number of channels.
#pragma once

#include <span>

#include "base/batch.hpp"
#include "runtime/context_state.hpp"
#include "subtexel/augment.hpp"

namespace subtexel::detail {

/// pillow_blur is this many steps: passes along the rows, and then as many down the columns.
inline constexpr int kBlurPasses = 6;

/// The kernels. Those before `sharpen` may write over their source.
enum class StepKernel { levels, counted_levels, colours, sharpen, affine, box };

StepKernel kernel_for(StepKind kind);

struct StepEntry {
  Batch source;
  Batch target;  ///< Only that of `affine` may have another size than its source.
  const Step* step;
  int pass = 0;  ///< of a blur
};

struct AugmentJob {
  StepKernel kernel;
  std::span<const StepEntry> entries;
  /// For counted_levels, a HistogramJob's result. That of `contrast` counts the luma.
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
