// Blurs. A target has its source's type.
#pragma once

#include <optional>
#include <span>

#include "subtexel/neighbourhood.hpp"
#include "subtexel/resize.hpp"

namespace subtexel {

/// A standard deviation in pixels, above 0.
struct Sigma {
  constexpr Sigma(double both) : x(both), y(both) {}
  constexpr Sigma(double across, double down) : x(across), y(down) {}

  double x;
  double y;
};

struct GaussianOptions {
  /// Odd sides; by default 2 * ceil(3 * sigma) + 1.
  std::optional<Window> size = std::nullopt;
  Border border = Border::reflect101;
  Fill fill = 0;
  Alpha alpha = Alpha::none;
  /// See ResizeOptions::invalid.
  std::optional<double> invalid = std::nullopt;
};

void gaussian_blur(Context& context, const ImageView& source, Sigma sigma, const ImageView& target,
                   const GaussianOptions& options = {});

void gaussian_blur(Context& context, std::span<const ImageView> sources, Sigma sigma,
                   std::span<const ImageView> targets, const GaussianOptions& options = {});

/// With a sigma for each image. Here a sigma may be 0, which leaves that axis as it is.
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

/// The mean of each window.
void box_blur(Context& context, const ImageView& source, Window size, const ImageView& target,
              const BoxOptions& options = {});

void box_blur(Context& context, std::span<const ImageView> sources, Window size,
              std::span<const ImageView> targets, const BoxOptions& options = {});

}  // namespace subtexel
