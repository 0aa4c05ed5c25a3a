// Weight tables for a list of mixed sizes are built on the GPU, because the host would take longer
// to build them than the GPU takes to resize the images.
#pragma once

#include "engines/separable/convolution.hpp"
#include "engines/separable/filters.hpp"
#include "engines/separable/gpu/limb_table.hpp"
#include "gpu/queue.hpp"
#include "subtexel/border.hpp"

namespace subtexel::detail {

/// What the device needs to build the table of one axis.
struct AxisOrder {
  /// The table's layout. `by_tap` is an AxisTable, `pairs` and `opencv_pairs` are arrays of
  /// TapPair, and `limbs_across` and `limbs_down` are LimbTables.
  enum class Form { by_tap, pairs, opencv_pairs, limbs_across, limbs_down };

  Form form;
  FilterShape shape;
  bool keeps_sum;
  Convolution convolution;
  /// If `blur_taps` is positive, a Gaussian takes the place of `shape`. Its weights start at index
  /// `bell` of the launch's `bells`.
  int blur_taps;
  int bell;
  Border border;
  OpencvAxis opencv;
  int offset;         ///< of the first output, on the scaled axis
  int precision;      ///< the fractional bits to which weights are rounded
  int raised_by = 0;  ///< a left shift after rounding, to give both axes one precision
  int lead = 0;       ///< is added to every source index
  int limbs = 0;
  /// Where to write the table. Forms that are not LimbTables put their windows or pairs at
  /// `table.spans`, and any separate weights at `table.limbs`.
  tensor::LimbTable table = {};
};

/// `orders` and `bells` are on the device. No axis has more than `longest` outputs.
void launch_weights(gpu::Queue& queue, const AxisOrder* orders, const double* bells,
                    std::int64_t count, int longest, std::byte* tables);

}  // namespace subtexel::detail
