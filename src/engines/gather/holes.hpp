// Warps of images with holes, for the nearest and the linear filter. Each output is a weighted mean
// of its valid taps. Taps in a constant border count as holes, and so does a point that is not
// finite.
#pragma once

#include "engines/gather/footprint.hpp"

namespace subtexel::detail {

template <class T>
struct GatherValid {
  SUBTEXEL_SHARED void operator()(PixelIndex at) const {
    const Footprint footprint =
        job.max_reach > 0 ? footprint_of<PlainReader>(job, at.item, at.x, at.y)
                          : Footprint{point_of<PlainReader>(job.coordinates, at.item, at.x, at.y),
                                      one_sample(), one_sample()};
    ValidSum sums[4];
    for (int j = -footprint.down.reach; j <= footprint.down.reach; ++j) {
      for (int i = -footprint.across.reach; i <= footprint.across.reach; ++i) {
        add_sample(at.item, footprint.point(i, j),
                   double{footprint.across.weight(i)} * footprint.down.weight(j), sums);
      }
    }
    SUBTEXEL_UNROLL
    for (int c = 0; c < 4; ++c) {
      if (c < job.source.channels)
        element_at<T>(job.target, at, c) = sums[c].template mean<T>(hole);
    }
  }

  SUBTEXEL_SHARED void add_sample(int item, Point point, double weight, ValidSum (&sums)[4]) const {
    const SampleSource& source = job.source;
    if (!is_finite(point.x) || !is_finite(point.y)) return;
    // The nearest filter rounds to whole pixels, which leaves the further taps no weight.
    const Position column = source.rounding(brought_near(point.x, source.width, source.border));
    const Position row = source.rounding(brought_near(point.y, source.height, source.border));
    for (int tap = 0; tap < source.taps * source.taps; ++tap) {
      const int x = bordered(column.index + tap % 2, source.width, source.border);
      const int y = bordered(row.index + tap / 2, source.height, source.border);
      if ((x | y) < 0) continue;
      const double share = weight * (tap % 2 == 0 ? 1 - column.fraction : column.fraction) *
                           (tap / 2 == 0 ? 1 - row.fraction : row.fraction);
      SUBTEXEL_UNROLL
      for (int c = 0; c < 4; ++c) {
        if (c < source.channels)
          sums[c].add(share, to_float(element_at<T>(job.images, {x, y, item}, c)), hole);
      }
    }
  }

  GatherJob job;
  Hole hole;
};

}  // namespace subtexel::detail
