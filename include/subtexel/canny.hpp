#pragma once

#include <span>

#include "subtexel/context.hpp"
#include "subtexel/view.hpp"

namespace subtexel {

struct CannyOptions {
  /// The side of Sobel's window: 3, 5 or 7.
  int size = 3;
  /// If true, a gradient's magnitude is sqrt(dx^2 + dy^2). Otherwise it is |dx| + |dy|.
  bool l2 = false;
};

/// Canny's edge detector. Writes 255 on each thin ridge of gradients above `low` that somewhere
/// exceeds `high`, and 0 elsewhere. The thresholds are in the units of sobel(), with 0 <= low <=
/// high.
///
/// The source has up to 4 channels of a pixel type or int16, and each pixel uses the channel with
/// the strongest gradient. The target has the source's size, and one channel of uint8.
void canny(Context& context, const ImageView& source, double low, double high,
           const ImageView& target, const CannyOptions& options = {});

void canny(Context& context, std::span<const ImageView> sources, double low, double high,
           std::span<const ImageView> targets, const CannyOptions& options = {});

}  // namespace subtexel
