// A blur that keeps edges. neighbourhood.hpp has the types and shapes.
#pragma once

#include <optional>
#include <span>

#include "subtexel/context.hpp"
#include "subtexel/view.hpp"

namespace subtexel {

inline constexpr int kMaxBilateralSide = 255;

struct BilateralOptions {
  /// None, one for all images, or one for each. Colours are then compared in the guide, which has
  /// its source's size, any of its types and up to 4 channels, and does not overlap a target.
  std::span<const ImageView> guides = {};
  /// The value of a hole, for a source of one channel; see ResizeOptions::invalid.
  std::optional<double> invalid = std::nullopt;
};

/// Weighs the pixels of a disc with the odd diameter `size` by Gaussians of their distance and of
/// their difference in colour, which is summed over up to 4 channels. The border is reflect101.
void bilateral(Context& context, const ImageView& source, int size, double sigma_color,
               double sigma_space, const ImageView& target, const BilateralOptions& options = {});

void bilateral(Context& context, std::span<const ImageView> sources, int size, double sigma_color,
               double sigma_space, std::span<const ImageView> targets,
               const BilateralOptions& options = {});

}  // namespace subtexel
