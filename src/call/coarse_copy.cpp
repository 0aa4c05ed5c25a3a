#include "call/coarse_copy.hpp"

#include <cmath>

#include "call/resizing.hpp"

namespace subtexel::detail {
namespace {

// Whether an affine map's footprint always has fewer than kMostFineSamples samples. A side of
// length n takes fewer than n + 2.
bool has_only_small_footprints(const Homography& h) {
  return (std::hypot(h.m[0], h.m[3]) + 2) * (std::hypot(h.m[1], h.m[4]) + 2) <
         CoarseSource::kMostFineSamples;
}

// Whether the whole target maps into the source. If the homography's divisor keeps its sign, the
// target maps to a convex quadrilateral, so it is enough to test the corners.
bool stays_inside(const Homography& h, const Run& run) {
  for (const int y : {0, run.target.height - 1}) {
    for (const int x : {0, run.target.width - 1}) {
      const Point point = perspective_point(h, x, y);
      const bool is_inside = point.x >= -0.25 && point.x <= run.source.width - 0.75 &&
                             point.y >= -0.25 && point.y <= run.source.height - 0.75;
      if (!is_inside || row_times_point(h.m + 6, x, y) * h.m[8] <= 0) return false;
    }
  }
  return true;
}

// The part of the source that the border repeats or mirrors. reflect101 mirrors about the centres
// of the edge pixels, which is `reflect` for what lies between those.
Box period_of(const Batch& source, Border border) {
  const auto inset = [border](int size) {
    return border == Border::reflect101 && size > 1 ? 0.5 : 0;
  };
  return {inset(source.width), inset(source.height), source.width - inset(source.width),
          source.height - inset(source.height)};
}

Batch shrunk(Batch batch) {
  batch.width = divide_up(batch.width, CoarseSource::kRatio);
  batch.height = divide_up(batch.height, CoarseSource::kRatio);
  return batch;
}

}  // namespace

bool needs_coarse_copy(const Run& run, const Coordinates& coordinates, const WarpOptions& options) {
  if (!options.antialias || options.border == Border::constant ||
      options.border == Border::replicate) {
    return false;
  }
  if (coordinates.points != nullptr) return true;
  const bool is_affine = coordinates.kind == Coordinates::Kind::affine;
  for (int item = 0; item < run.source.images; ++item) {
    const Homography& h = coordinates.matrices[item];
    if (!(is_affine && has_only_small_footprints(h)) && !stays_inside(h, run)) return true;
  }
  return false;
}

CoarseCopy::CoarseCopy(ContextState& state, const Batch& source, const WarpOptions& options)
    : period_(period_of(source, options.border)),
      images_(state, shrunk(source)),
      options_{.border = options.border == Border::wrap ? Border::wrap : Border::reflect,
               .fill = options.fill,
               .antialias = true,
               .alpha = options.alpha} {
  resize_run(state, {source, images_.batch()},
             {.filter = Filter::area, .box = period_, .alpha = options.alpha});
}

// A source coordinate x becomes (x + 0.5 - period.left) * scale - 0.5 in the copy, and likewise y.
CoarseSource CoarseCopy::channels(int first, int count) const {
  const Batch images = sliced_channels(images_.batch(), first, count);
  const Point scale{images.width / (period_.right - period_.left),
                    images.height / (period_.bottom - period_.top)};
  return {images,
          source_for(images, first, options_),
          scale,
          {(0.5 - period_.left) * scale.x - 0.5, (0.5 - period_.top) * scale.y - 0.5}};
}

}  // namespace subtexel::detail
