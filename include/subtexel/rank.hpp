// Filters that pick one value of each window, in each channel. A target has its source's type.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "subtexel/context.hpp"
#include "subtexel/neighbourhood.hpp"
#include "subtexel/view.hpp"

namespace subtexel {

inline constexpr int kMaxMedianSide = 2047;
inline constexpr int kMaxFootprintSide = 1023;

struct RankOptions {
  Border border = Border::replicate;
  Fill fill = 0;
  /// For erode() and dilate(): none, or a byte for each pixel of the window, row by row. Only
  /// pixels whose byte is not zero count. It is on the host, and is not flipped.
  std::span<const std::uint8_t> footprint = {};
  /// For median(), which then takes the lower median of the valid values; see
  /// ResizeOptions::invalid.
  std::optional<double> invalid = std::nullopt;
};

/// The sides are odd. NaN sorts last.
void median(Context& context, const ImageView& source, Window size, const ImageView& target,
            const RankOptions& options = {});

void median(Context& context, std::span<const ImageView> sources, Window size,
            std::span<const ImageView> targets, const RankOptions& options = {});

/// The least value, or NaN if there is one.
void erode(Context& context, const ImageView& source, Window size, const ImageView& target,
           const RankOptions& options = {});

void erode(Context& context, std::span<const ImageView> sources, Window size,
           std::span<const ImageView> targets, const RankOptions& options = {});

/// The greatest value, or NaN if there is one.
void dilate(Context& context, const ImageView& source, Window size, const ImageView& target,
            const RankOptions& options = {});

void dilate(Context& context, std::span<const ImageView> sources, Window size,
            std::span<const ImageView> targets, const RankOptions& options = {});

}  // namespace subtexel
