// Sobel gradients. A target may have any pixel type or int16, whatever its source's type; integers
// saturate. neighbourhood.hpp says which images filters take.
#pragma once

#include <span>

#include "subtexel/context.hpp"
#include "subtexel/neighbourhood.hpp"
#include "subtexel/view.hpp"

namespace subtexel {

/// x is positive where values rise to the right, and y where they rise downwards.
enum class Gradient { x, y, magnitude };

struct SobelOptions {
  Gradient output = Gradient::magnitude;
  /// The side of the window: 3, 5 or 7.
  int size = 3;
  Border border = Border::reflect101;
  Fill fill = 0;
};

/// A type that clips no gradient: int16 for uint8 up to size 5, and otherwise float32.
Type sobel_type(Type source, int size);

/// Writes each channel's derivative along x or y, or the magnitude of its gradient. The weights are
/// OpenCV's, and are not normalised.
void sobel(Context& context, const ImageView& source, const ImageView& target,
           const SobelOptions& options = {});

void sobel(Context& context, std::span<const ImageView> sources, std::span<const ImageView> targets,
           const SobelOptions& options = {});

}  // namespace subtexel
