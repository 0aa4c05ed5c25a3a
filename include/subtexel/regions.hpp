// Connected regions of masks. Images have one channel, and fewer than 2^31 pixels once their rows
// are rounded up to 32.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "subtexel/context.hpp"
#include "subtexel/view.hpp"

namespace subtexel {

struct LabelOptions {
  /// A pixel's neighbours: 4, or 8 with the diagonal ones.
  int connectivity = 8;
};

/// Numbers the regions of the pixels that are not zero, in the order of their first pixels, from 1.
/// Other pixels get 0. The mask has any type, and `labels` has int32.
void label(Context& context, const ImageView& mask, const ImageView& labels,
           const LabelOptions& options = {});

void label(Context& context, std::span<const ImageView> masks, std::span<const ImageView> labels,
           const LabelOptions& options = {});

/// A label that no pixel has gives an empty box and a centroid of NaN.
struct Region {
  std::int64_t area = 0;  ///< in pixels
  Rect box = {};
  double centroid_x = 0;  ///< the mean of its pixels' columns
  double centroid_y = 0;
};

/// An entry for each label from 1 to the greatest, of any type of integer. Negative labels count as
/// 0. This waits for the device, and so cannot be captured in a CUDA graph.
std::vector<Region> regions(Context& context, const ImageView& labels);

}  // namespace subtexel
