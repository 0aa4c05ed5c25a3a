// Rank filters, which pick one value of each window, in each channel. A target has its source's
// type, and neighbourhood.hpp says which images filters take.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "subtexel/context.hpp"
#include "subtexel/neighbourhood.hpp"
#include "subtexel/view.hpp"

namespace subtexel {

/// The longest side of median()'s window.
inline constexpr int kMaxMedianSide = 2047;

struct RankOptions {
  Border border = Border::replicate;
  Fill fill = 0;
  /// The structuring element of erode() and dilate(): empty for the whole window, or a byte on the
  /// host for each pixel of the window, row by row. Only pixels whose byte is not zero count, and
  /// there must be at least one. Its sides are at most 1023. It is not flipped. median() refuses
  /// it.
  std::span<const std::uint8_t> footprint = {};
  /// The value of a hole; see ResizeOptions::invalid. median() then takes the lower median of the
  /// valid values. erode() and dilate() refuse it.
  std::optional<double> invalid = std::nullopt;
};

/// Replaces each value by the median of its window, whose sides are odd and at most kMaxMedianSide.
/// NaN sorts last.
void median(Context& context, const ImageView& source, Window size, const ImageView& target,
            const RankOptions& options = {});

void median(Context& context, std::span<const ImageView> sources, Window size,
            std::span<const ImageView> targets, const RankOptions& options = {});

/// Replaces each value by the minimum of its window, or by NaN if the window holds a NaN.
void erode(Context& context, const ImageView& source, Window size, const ImageView& target,
           const RankOptions& options = {});

void erode(Context& context, std::span<const ImageView> sources, Window size,
           std::span<const ImageView> targets, const RankOptions& options = {});

/// Replaces each value by the maximum of its window, or by NaN if the window holds a NaN.
void dilate(Context& context, const ImageView& source, Window size, const ImageView& target,
            const RankOptions& options = {});

void dilate(Context& context, std::span<const ImageView> sources, Window size,
            std::span<const ImageView> targets, const RankOptions& options = {});

}  // namespace subtexel
