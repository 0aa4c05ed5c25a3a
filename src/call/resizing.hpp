// The one driver of resize() and preprocess(). preprocess() runs the resize kernels, but decodes
// each pixel as it is loaded and normalises it as it is stored.
#pragma once

#include <optional>
#include <span>

#include "call/runs.hpp"
#include "engines/separable/job.hpp"

namespace subtexel::detail {

/// One image, or evenly spaced ones, and what becomes of them.
struct Resizing {
  CodedBatch source;
  Batch target;
  Geometry geometry;
  bool flipped = false;  ///< left to right, padding included
};

struct LoadAndStore {
  Load load;
  Store store;
};

/// Resizes each image and pads it with `options.fill`. The images' own geometries stand in for the
/// options' crop, box and fit. Without `conversions`, there is one entry, whose source and target
/// have one type and any one number of channels.
void resize_images(ContextState& state, std::span<const Resizing> images,
                   const ResizeOptions& options, const std::optional<LoadAndStore>& conversions);

/// resize() for a run whose options have been checked.
void resize_run(ContextState& state, const Run& run, const ResizeOptions& options);

}  // namespace subtexel::detail
