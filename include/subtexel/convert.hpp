#pragma once

#include <optional>
#include <span>

#include "subtexel/context.hpp"
#include "subtexel/view.hpp"

namespace subtexel {

enum class Format { gray, rgb, bgr, rgba, bgra };

int channels_of(Format format);

struct ConvertOptions {
  Format source = Format::rgb;
  Format target = Format::rgba;
  /// The value of a new alpha channel, in the target's units. Empty means opaque.
  std::optional<double> fill = std::nullopt;
};

/// Changes the pixel format, and then maps the full range of the source's type onto the target's
/// (0..1 for floats). The views have one size, and may overlap.
///
/// With a CUDA context, either view may be on the host: pixels cross in the host view's format
/// and are converted on the GPU. See copy() for when the host's memory may be used again.
void convert(Context& context, const ImageView& source, const ImageView& target,
             const ConvertOptions& options);

void convert(Context& context, std::span<const ImageView> sources,
             std::span<const ImageView> targets, const ConvertOptions& options);

/// Copies between views of one shape and type, in any layouts.
///
/// With a CUDA context, either view may be on the host. A copy to the host is complete when the
/// call returns. A pinned host source is read later, in stream order; any other is read at once.
void copy(Context& context, const ImageView& source, const ImageView& target);

}  // namespace subtexel
