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

/// Throws Error unless the planes suit the format. `argument` is as in "convert: source".
CodedBatch coded_batch_of(std::string_view argument, const Frame& frame, Format format);

/// Throws Error unless the two have their formats, pixel types and one size.
void check_conversion(const Frame& source, const Frame& target, const ConvertOptions& options);

/// A YUV or Bayer format counts as rgb here.
Conversion conversion_for(const ConvertOptions& options, Type target_type);

/// For a target format of Coding::pixels.
Load load_for(const ConvertOptions& options, Type target_type);

ChromaFilter chroma_filter_for(const ConvertOptions& options);

RgbToYuv encoding_for(const ConvertOptions& options);

/// Appends one image to a batch, unless its geometry or its spacing differs.
bool try_to_append(CodedBatch& batch, const CodedBatch& image);

std::vector<ImageView> planes_of(std::span<const Frame> frames);

}  // namespace subtexel::detail
