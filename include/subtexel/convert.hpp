#pragma once

#include <optional>
#include <span>

#include "subtexel/context.hpp"
#include "subtexel/frame.hpp"

namespace subtexel {

/// How chroma is enlarged.
enum class Chroma { nearest, linear };

/// Where along a row a chroma sample lies among its two pixels. `left` is on the first, as in
/// H.264.
enum class Siting { center, left };

/// `malvar` is Malvar, He and Cutler's filter of 5x5, which corrects each colour by the others.
enum class Demosaic { bilinear, malvar };

/// How a sensor packs samples of 10 or 12 bits into bytes.
enum class BitPacking {
  mipi,     ///< CSI-2's RAW10 and RAW12.
  genicam,  ///< The formats whose names end in 10p and 12p.
};

struct ConvertOptions {
  Format source = Format::rgb;
  Format target = Format::rgba;
  /// The value of a new alpha channel, in the target's units. Empty means opaque.
  std::optional<double> fill = std::nullopt;
  YuvMatrix matrix = YuvMatrix::bt709;
  YuvRange range = YuvRange::limited;
  Chroma chroma = Chroma::nearest;
  /// The source's white is 2^bits - 1. It is of uint8 or uint16, and neither YUV, HSV nor Lab.
  std::optional<int> bits = std::nullopt;
  /// The source is the bytes of grey or Bayer rows, so the target has 8 / bits of its width.
  std::optional<BitPacking> packing = std::nullopt;
  Demosaic demosaic = Demosaic::bilinear;
  Siting siting = Siting::center;
};

/// Changes the pixel format, and then maps the full range of the source's type onto the target's
/// (0..1 for floats). The pictures have one size, and may overlap.
///
/// With a CUDA context, either view may be on the host: pixels cross in the host view's format
/// and are converted on the GPU. See copy() for when the host's memory may be used again.
void convert(Context& context, const ImageView& source, const ImageView& target,
             const ConvertOptions& options);

void convert(Context& context, std::span<const ImageView> sources,
             std::span<const ImageView> targets, const ConvertOptions& options);

/// The same, where YUV may lie in separate planes.
void convert(Context& context, const Frame& source, const Frame& target,
             const ConvertOptions& options);

void convert(Context& context, std::span<const Frame> sources, std::span<const Frame> targets,
             const ConvertOptions& options);

/// Copies between views of one shape and type, in any layouts.
///
/// With a CUDA context, either view may be on the host. A copy to the host is complete when the
/// call returns. A pinned host source is read later, in stream order; any other is read at once.
void copy(Context& context, const ImageView& source, const ImageView& target);

}  // namespace subtexel
