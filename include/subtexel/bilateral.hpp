// The bilateral filter, a blur that keeps edges. neighbourhood.hpp says which images filters take.
#pragma once

#include <optional>
#include <span>

#include "subtexel/context.hpp"
#include "subtexel/view.hpp"

namespace subtexel {

struct BilateralOptions {
  /// Guide images: none, one for all sources, or one for each. With a guide, differences in colour
  /// are measured in the guide and not in the source (a joint bilateral filter). A guide has its
  /// source's size and device, any type that a source may have, and up to 4 channels. It must not
  /// overlap a target.
  std::span<const ImageView> guides = {};
  /// The value of a hole, for a source of one channel; see ResizeOptions::invalid.
  std::optional<double> invalid = std::nullopt;
};

/// Replaces each pixel by a weighted mean over a disc whose diameter `size` is odd and at most 255.
/// A neighbour's weight is the product of two Gaussians: one of its distance in pixels, with
/// `sigma_space`, and one of its absolute difference from the centre, summed over the channels,
/// with `sigma_color`. Both sigmas are finite and above 0. The source has up to 4 channels, and the
/// target has the source's type. The border is reflect101.
void bilateral(Context& context, const ImageView& source, int size, double sigma_color,
               double sigma_space, const ImageView& target, const BilateralOptions& options = {});

void bilateral(Context& context, std::span<const ImageView> sources, int size, double sigma_color,
               double sigma_space, std::span<const ImageView> targets,
               const BilateralOptions& options = {});

}  // namespace subtexel
