// Thresholds. A target is uint8, and gets 255 where its source is above a level and 0 elsewhere.
// Channels are independent. neighbourhood.hpp says which images these take.
#pragma once

#include <span>

#include "subtexel/context.hpp"
#include "subtexel/neighbourhood.hpp"
#include "subtexel/view.hpp"

namespace subtexel {

struct ThresholdOptions {
  /// Swaps 0 and 255 in the result.
  bool invert = false;
};

/// Compares each value with `level`, which is in the source's units. A level of NaN is refused.
void threshold(Context& context, const ImageView& source, double level, const ImageView& target,
               const ThresholdOptions& options = {});

void threshold(Context& context, std::span<const ImageView> sources, double level,
               std::span<const ImageView> targets, const ThresholdOptions& options = {});

/// Chooses a level for each channel of each image by Otsu's method, which maximises the variance
/// between the two classes. An image has fewer than 2^32 pixels.
void threshold_otsu(Context& context, const ImageView& source, const ImageView& target,
                    const ThresholdOptions& options = {});

void threshold_otsu(Context& context, std::span<const ImageView> sources,
                    std::span<const ImageView> targets, const ThresholdOptions& options = {});

/// Compares each value with the mean of its window minus `offset`, which is finite. The window's
/// sides are odd, and the border is replicated.
void threshold_adaptive(Context& context, const ImageView& source, Window size, double offset,
                        const ImageView& target, const ThresholdOptions& options = {});

void threshold_adaptive(Context& context, std::span<const ImageView> sources, Window size,
                        double offset, std::span<const ImageView> targets,
                        const ThresholdOptions& options = {});

}  // namespace subtexel
