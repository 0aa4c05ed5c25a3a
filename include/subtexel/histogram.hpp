// Histograms, and what is made from them. Sources are of the four pixel types or int16, and have
// fewer than 2^32 pixels. Channels are independent.
#pragma once

#include <optional>
#include <span>

#include "subtexel/context.hpp"
#include "subtexel/neighbourhood.hpp"
#include "subtexel/sample.hpp"

namespace subtexel {

inline constexpr int kMaxBins = 1 << 16;

struct HistogramOptions {
  /// The outer edges of the bins. By default they hold all levels of an integer type, or 0..1.
  std::optional<Domain> range = std::nullopt;
  /// None, one for all images, or one for each. Only pixels whose mask is not zero are counted.
  std::span<const ImageView> masks = {};
};

/// `counts` is of int64, with a column for each bin and a row for each of the source's channels. A
/// bin holds its lower edge, and the last one its upper edge too.
void histogram(Context& context, const ImageView& source, const ImageView& counts,
               const HistogramOptions& options = {});

void histogram(Context& context, std::span<const ImageView> sources,
               std::span<const ImageView> counts, const HistogramOptions& options = {});

struct ClaheOptions {
  /// The most that a level may count, as a multiple of the mean count. 0 means no limit.
  double clip = 2;
  /// How many there are, across and down.
  Window tiles = 8;
};

/// Contrast-limited adaptive histogram equalisation. The target has the source's shape and type,
/// which is not int16, and may overlap it. Floats are 0..1.
void clahe(Context& context, const ImageView& source, const ImageView& target,
           const ClaheOptions& options = {});

void clahe(Context& context, std::span<const ImageView> sources, std::span<const ImageView> targets,
           const ClaheOptions& options = {});

}  // namespace subtexel
