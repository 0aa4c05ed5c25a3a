// Gradients. A target may be of any type that a source may.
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
  int size = 3;  ///< 3, 5 or 7
  Border border = Border::reflect101;
  Fill fill = 0;
};

/// A type that clips no gradient: int16 for uint8 up to size 5, and otherwise float32.
Type sobel_type(Type source, int size);

void sobel(Context& context, const ImageView& source, const ImageView& target,
           const SobelOptions& options = {});

void sobel(Context& context, std::span<const ImageView> sources, std::span<const ImageView> targets,
           const SobelOptions& options = {});

}  // namespace subtexel
