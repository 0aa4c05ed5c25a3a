// Filters with your own weights. The weights are on the host and finite, and are applied without
// flipping (correlation, not convolution). A target may have any pixel type or int16, whatever its
// source's type; integers saturate. neighbourhood.hpp says which images filters take.
#pragma once

#include <span>

#include "subtexel/context.hpp"
#include "subtexel/neighbourhood.hpp"
#include "subtexel/view.hpp"

namespace subtexel {

struct CorrelateOptions {
  Border border = Border::reflect101;
  Fill fill = 0;
};

/// Writes the weighted sum of each window. `kernel` holds size.width * size.height weights, row by
/// row.
void correlate(Context& context, const ImageView& source, std::span<const float> kernel,
               Window size, const ImageView& target, const CorrelateOptions& options = {});

void correlate(Context& context, std::span<const ImageView> sources, std::span<const float> kernel,
               Window size, std::span<const ImageView> targets,
               const CorrelateOptions& options = {});

/// Correlates down the columns with `kernel_y`, and along the rows with `kernel_x`. Each has 1 to
/// kMaxWindowSide weights.
void correlate_separable(Context& context, const ImageView& source, std::span<const float> kernel_x,
                         std::span<const float> kernel_y, const ImageView& target,
                         const CorrelateOptions& options = {});

void correlate_separable(Context& context, std::span<const ImageView> sources,
                         std::span<const float> kernel_x, std::span<const float> kernel_y,
                         std::span<const ImageView> targets, const CorrelateOptions& options = {});

}  // namespace subtexel
