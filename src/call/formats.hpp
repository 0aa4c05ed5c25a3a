// What each Format is, and where a Frame of it has its samples.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/load.hpp"
#include "subtexel/convert.hpp"

namespace subtexel::detail {

/// See channels_of().
int channels_in(Format format);

Coding coding_of(Format format);

/// Locates a frame's samples. Throws Error unless its planes suit the format. `argument` starts the
/// message, as in "convert: source".
CodedBatch coded_batch_of(std::string_view argument, const Frame& frame, Format format);

/// Throws Error unless both frames suit their formats, have supported types, and hold pictures of
/// one size.
void check_conversion(const Frame& source, const Frame& target, const ConvertOptions& options);

/// The channel swap and the new alpha of a conversion. A YUV or Bayer format counts as rgb here.
Conversion conversion_for(const ConvertOptions& options, Type target_type);

/// The Load that decodes `options.source` to `options.target`, which must be of Coding::pixels.
Load load_for(const ConvertOptions& options, Type target_type);

ChromaFilter chroma_filter_for(const ConvertOptions& options);

RgbToYuv encoding_for(const ConvertOptions& options);

/// Appends one image to a batch, unless its geometry or its spacing differs.
bool try_to_append(CodedBatch& batch, const CodedBatch& image);

std::vector<ImageView> planes_of(std::span<const Frame> frames);

}  // namespace subtexel::detail
