// The one driver of resize() and preprocess(). preprocess() runs the resize kernels, but decodes
// each pixel as it is loaded and normalises it as it is stored.
#pragma once

#include <optional>
#include <span>

#include "call/runs.hpp"
#include "engines/separable/job.hpp"

namespace subtexel::detail {

/// One image, or a batch of evenly spaced ones, with its target and the geometry of its resize.
struct Resizing {
  CodedBatch source;
  Batch target;
  Geometry geometry;
  bool flipped = false;  ///< left to right, padding included
};

struct LoadAndStore {
  Load load;
  Store store;
  bool pads_with_zero = false;  ///< padding is stored as 0, and the fill is ignored
};

/// Resizes each image and pads it with `options.fill`. The images' own geometries stand in for the
/// options' crop, box and fit. Without `conversions`, all sources and targets have one type
/// and any one number of channels, and either all or none of the sources are planar.
void resize_images(ContextState& state, std::span<const Resizing> images,
                   const ResizeOptions& options, const std::optional<LoadAndStore>& conversions);

/// resize() for a run whose options have been checked.
void resize_run(ContextState& state, const Run& run, const ResizeOptions& options);

/// resize_run() for several runs. Many short runs with the same type and channels share launches.
void resize_runs(ContextState& state, Runs runs, const ResizeOptions& options);

/// Fills the areas with `fill`, which is in the source's units and is normalised as a pixel would
/// be.
void fill_areas(ContextState& state, std::span<const Batch> areas, Type source_type,
                const Fill& fill, const std::optional<LoadAndStore>& conversions);

}  // namespace subtexel::detail
