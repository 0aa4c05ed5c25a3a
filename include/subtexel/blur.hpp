// Gaussian and box blurs. A target has its source's type, and neighbourhood.hpp says which images
// filters take.
#pragma once

#include <optional>
#include <span>

#include "subtexel/neighbourhood.hpp"
#include "subtexel/resize.hpp"

namespace subtexel {

/// A Gaussian's standard deviation in pixels, for both axes or for each.
struct Sigma {
  constexpr Sigma(double both) : x(both), y(both) {}
  constexpr Sigma(double across, double down) : x(across), y(down) {}

  double x;
  double y;
};

struct GaussianOptions {
  /// The window, whose sides are odd. By default each side is 2 * ceil(3 * sigma) + 1.
  std::optional<Window> size = std::nullopt;
  Border border = Border::reflect101;
  Fill fill = 0;
  Alpha alpha = Alpha::none;
  /// See ResizeOptions::invalid.
  std::optional<double> invalid = std::nullopt;
};

/// Convolves the source with a Gaussian whose weights sum to one. Throws Error unless both sigmas
/// are finite and above 0.
void gaussian_blur(Context& context, const ImageView& source, Sigma sigma, const ImageView& target,
                   const GaussianOptions& options = {});

void gaussian_blur(Context& context, std::span<const ImageView> sources, Sigma sigma,
                   std::span<const ImageView> targets, const GaussianOptions& options = {});

/// Blurs each image with its own entry of `sigmas`. Here a sigma may be 0, which leaves that axis
/// unblurred.
void gaussian_blur(Context& context, std::span<const ImageView> sources,
                   std::span<const Sigma> sigmas, std::span<const ImageView> targets,
                   const GaussianOptions& options = {});

struct BoxOptions {
  Border border = Border::reflect101;
  Fill fill = 0;
  Alpha alpha = Alpha::none;
  /// See ResizeOptions::invalid.
  std::optional<double> invalid = std::nullopt;
};

/// Replaces each pixel by the mean of its window, whose sides may be odd or even.
void box_blur(Context& context, const ImageView& source, Window size, const ImageView& target,
              const BoxOptions& options = {});

void box_blur(Context& context, std::span<const ImageView> sources, Window size,
              std::span<const ImageView> targets, const BoxOptions& options = {});

}  // namespace subtexel
