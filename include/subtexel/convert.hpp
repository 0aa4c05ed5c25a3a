#pragma once

#include <optional>
#include <span>

#include "subtexel/context.hpp"
#include "subtexel/frame.hpp"

namespace subtexel {

/// How chroma is enlarged. With `linear`, each sample lies at the centre of its pixels.
enum class Chroma { nearest, linear };

struct ConvertOptions {
  Format source = Format::rgb;
  Format target = Format::rgba;
  /// The value of a new alpha channel, in the target's units. Empty means opaque.
  std::optional<double> fill = std::nullopt;
  YuvMatrix matrix = YuvMatrix::bt709;
  YuvRange range = YuvRange::limited;
  Chroma chroma = Chroma::nearest;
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
