// Connected components of masks. Images have one channel, and fewer than 2^31 pixels once their
// width is rounded up to a multiple of 32.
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

/// Labels the connected components of the pixels that are not zero. They are numbered from 1, in
/// the raster order of their first pixels, and other pixels get 0. The mask has any type. `labels`
/// has the mask's shape, and is int32.
void label(Context& context, const ImageView& mask, const ImageView& labels,
           const LabelOptions& options = {});

void label(Context& context, std::span<const ImageView> masks, std::span<const ImageView> labels,
           const LabelOptions& options = {});

/// The measurements of one label. A label that no pixel has gets an area of 0, an empty box and a
/// centroid of NaN.
struct Region {
  std::int64_t area = 0;  ///< in pixels
  Rect box = {};
  double centroid_x = 0;  ///< the mean of its pixels' columns
  double centroid_y = 0;
};

/// Measures an image of labels, of any integer type. Entry i describes label i + 1, up to the
/// greatest label, and labels of 0 or less are ignored. Throws Error if a label exceeds both 2^20
/// and the number of pixels. The call waits for the device, so it cannot be captured in a CUDA
/// graph.
std::vector<Region> regions(Context& context, const ImageView& labels);

}  // namespace subtexel
