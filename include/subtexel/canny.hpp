#pragma once

#include <span>

#include "subtexel/context.hpp"
#include "subtexel/view.hpp"

namespace subtexel {

struct CannyOptions {
  /// Of Sobel's window: 3, 5 or 7.
  int size = 3;
  /// A gradient's magnitude is its length, and not the sum of its two absolute values.
  bool l2 = false;
};

/// Writes 255 on each thin ridge of gradients above `low` that somewhere exceeds `high`, and 0
/// elsewhere. Both are in the units of sobel(). The source has up to 4 channels of a pixel type or
/// int16, of which a pixel takes the strongest. The target has one channel of uint8.
void canny(Context& context, const ImageView& source, double low, double high,
           const ImageView& target, const CannyOptions& options = {});

void canny(Context& context, std::span<const ImageView> sources, double low, double high,
           std::span<const ImageView> targets, const CannyOptions& options = {});

}  // namespace subtexel
