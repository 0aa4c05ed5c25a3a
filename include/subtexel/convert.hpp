#pragma once

#include <optional>
#include <span>

#include "subtexel/context.hpp"
#include "subtexel/frame.hpp"

namespace subtexel {

/// How subsampled chroma is interpolated when a YUV format is read.
enum class Chroma { nearest, linear };

/// Where a chroma sample lies along a row, relative to the two pixels that share it: midway between
/// them, or on the left one, as in H.264.
enum class Siting { center, left };

/// How a Bayer mosaic's missing colours are interpolated. `malvar` is Malvar, He and Cutler's 5x5
/// filter, which corrects each colour by the others.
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
  /// The significant bits of the source's samples, whose white is then 2^bits - 1. The source must
  /// be uint8 or uint16, and not YUV, HSV or Lab.
  std::optional<int> bits = std::nullopt;
  /// Says that the source is uint8 and holds packed grey or Bayer samples, so the target's width is
  /// the source's times 8 / bits. `bits` must be 10 or 12.
  std::optional<BitPacking> packing = std::nullopt;
  Demosaic demosaic = Demosaic::bilinear;
  Siting siting = Siting::center;
};

/// Changes the pixel format, and then maps the full range of the source's type onto the target's
/// (0..1 for floats). The two pictures have one size, and may overlap. Each has a pixel type, or
/// int16 if both formats are grey or a kind of RGB and `bits` is empty. Throws Error if a view's
/// shape does not suit its format; see Frame.
///
/// With a CUDA context, either view may be on the host: pixels cross in the host view's format and
/// are converted on the GPU. See copy() for when the host's memory may be used again.
void convert(Context& context, const ImageView& source, const ImageView& target,
             const ConvertOptions& options);

void convert(Context& context, std::span<const ImageView> sources,
             std::span<const ImageView> targets, const ConvertOptions& options);

/// Converts frames, which may hold the planes of a YUV format as separate views.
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
