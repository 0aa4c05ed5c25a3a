// Weight tables for a list of sizes, built where they are used: the host would take longer over
// them than the GPU takes over the pixels.
#pragma once

#include "engines/separable/convolution.hpp"
#include "engines/separable/filters.hpp"
#include "engines/separable/gpu/limb_table.hpp"
#include "gpu/queue.hpp"
#include "subtexel/border.hpp"

namespace subtexel::detail {

/// What the device needs to build the table of one axis.
struct AxisOrder {
  /// `by_tap` is an AxisTable, and the last two are a LimbTable.
  enum class Form { by_tap, pairs, opencv_pairs, limbs_across, limbs_down };

  Form form;
  FilterShape shape;
  bool keeps_sum;
  Convolution convolution;
  /// With any taps, a Gaussian takes the place of `shape`. `bell` is the index of its weights.
  int blur_taps;
  int bell;
  Border border;
  OpencvAxis opencv;
  int offset;         ///< of the first output, on the scaled axis
  int precision;      ///< to which weights are rounded
  int raised_by = 0;  ///< bits, by which they are then scaled up
  int lead = 0;       ///< is added to every source index
  int limbs = 0;
  /// The other forms have their windows at `spans`, and their weights at `limbs`.
  tensor::LimbTable table = {};
};

/// `orders` and `bells` are on the device. No axis has more than `longest` outputs.
void launch_weights(gpu::Queue& queue, const AxisOrder* orders, const double* bells,
                    std::int64_t count, int longest, std::byte* tables);

}  // namespace subtexel::detail
