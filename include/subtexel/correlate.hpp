// Filters with your own weights, which are on the host, finite, and not flipped. A target may be
// of any type that a source may.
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

/// `kernel` holds the weights of a window of `size`, row by row.
void correlate(Context& context, const ImageView& source, std::span<const float> kernel,
               Window size, const ImageView& target, const CorrelateOptions& options = {});

void correlate(Context& context, std::span<const ImageView> sources, std::span<const float> kernel,
               Window size, std::span<const ImageView> targets,
               const CorrelateOptions& options = {});

void correlate_separable(Context& context, const ImageView& source, std::span<const float> kernel_x,
                         std::span<const float> kernel_y, const ImageView& target,
                         const CorrelateOptions& options = {});

void correlate_separable(Context& context, std::span<const ImageView> sources,
                         std::span<const float> kernel_x, std::span<const float> kernel_y,
                         std::span<const ImageView> targets, const CorrelateOptions& options = {});

}  // namespace subtexel
