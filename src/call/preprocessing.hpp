// What preprocess() does alike for images and for files. Each function throws Error.
#pragma once

#include "call/resizing.hpp"
#include "subtexel/error.hpp"
#include "subtexel/preprocess.hpp"

namespace subtexel::detail {

/// The options and the targets suit each other, and this many sources.
void check_preprocess(const ContextState& state, std::size_t sources,
                      std::span<const ImageView> targets, const PreprocessOptions& options);

ResizeOptions resize_options_of(const PreprocessOptions& options);

LoadAndStore conversions_for(const PreprocessOptions& options, Type source);

/// For image number `index`.
Geometry geometry_for(Shape source, Shape target, const PreprocessOptions& options,
                      std::size_t index);
Resizing resizing_for(const CodedBatch& source, const ImageView& target,
                      const PreprocessOptions& options, std::size_t index);

/// Throws the error again, with the image's number in place of its operation.
[[noreturn]] void blame_image(std::size_t index, const Error& error);

}  // namespace subtexel::detail
