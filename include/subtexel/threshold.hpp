// Masks from images. A target is of uint8, and gets 255 where its source is above a level and 0
// elsewhere. Channels are independent. neighbourhood.hpp has the types and shapes.
#pragma once

#include <span>

#include "subtexel/context.hpp"
#include "subtexel/neighbourhood.hpp"
#include "subtexel/view.hpp"

namespace subtexel {

struct ThresholdOptions {
  bool invert = false;
};

void threshold(Context& context, const ImageView& source, double level, const ImageView& target,
               const ThresholdOptions& options = {});

void threshold(Context& context, std::span<const ImageView> sources, double level,
               std::span<const ImageView> targets, const ThresholdOptions& options = {});

/// At the level that best divides each image's histogram in two, by Otsu's method.
void threshold_otsu(Context& context, const ImageView& source, const ImageView& target,
                    const ThresholdOptions& options = {});

void threshold_otsu(Context& context, std::span<const ImageView> sources,
                    std::span<const ImageView> targets, const ThresholdOptions& options = {});

/// At each window's mean, less `offset`. The sides are odd, and the border is replicated.
void threshold_adaptive(Context& context, const ImageView& source, Window size, double offset,
                        const ImageView& target, const ThresholdOptions& options = {});

void threshold_adaptive(Context& context, std::span<const ImageView> sources, Window size,
                        double offset, std::span<const ImageView> targets,
                        const ThresholdOptions& options = {});

}  // namespace subtexel
