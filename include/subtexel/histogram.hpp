// Histograms and histogram equalisation. Sources have a pixel type or int16, and fewer than 2^32
// pixels. Channels are independent.
#pragma once

#include <optional>
#include <span>

#include "subtexel/context.hpp"
#include "subtexel/neighbourhood.hpp"
#include "subtexel/sample.hpp"

namespace subtexel {

struct HistogramOptions {
  /// The lower edge of the first bin and the upper edge of the last, both finite. By default the
  /// bins span all levels of an integer type, or 0..1 for floats.
  std::optional<Domain> range = std::nullopt;
  /// Masks: none, one for all images, or one for each. Only pixels whose mask is not zero are
  /// counted. A mask has its source's size, and one channel of any type.
  std::span<const ImageView> masks = {};
};

/// Counts each channel's values in bins of equal width. `counts` has one channel of int64, with a
/// column for each bin (up to 65536) and a row for each of the source's channels. A bin includes
/// its lower edge, and the last bin its upper edge too.
void histogram(Context& context, const ImageView& source, const ImageView& counts,
               const HistogramOptions& options = {});

void histogram(Context& context, std::span<const ImageView> sources,
               std::span<const ImageView> counts, const HistogramOptions& options = {});

struct ClaheOptions {
  /// The limit on a level's count in a tile, as a multiple of the mean count. 0 means no limit.
  double clip = 2;
  /// The number of tiles across and down, each from 1 to 4,096. Their product is at most 2^18 for
  /// uint8, and 2^12 for other types.
  Window tiles = 8;
};

/// Contrast-limited adaptive histogram equalisation. The source has a pixel type, so int16 is
/// refused, and floats are taken to span 0..1. The target has the source's shape and type, and may
/// overlap it.
void clahe(Context& context, const ImageView& source, const ImageView& target,
           const ClaheOptions& options = {});

void clahe(Context& context, std::span<const ImageView> sources, std::span<const ImageView> targets,
           const ClaheOptions& options = {});

}  // namespace subtexel
