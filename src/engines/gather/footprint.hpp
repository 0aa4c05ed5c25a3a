// Antialiasing. An output pixel covers a parallelogram of the source, whose sides are the steps to
// its neighbours' points. It is sampled one source pixel apart along each side, from the centre
// out, and the outermost samples count for the part of them that is inside. So the result changes
// smoothly with the scale, and a side of one pixel or less is a single sample.
#pragma once

#include "engines/gather/job.hpp"

namespace subtexel::detail {

struct FootprintSide {
  Point step;    ///< between samples
  int reach;     ///< samples on each side of the centre
  float length;  ///< in steps

  [[nodiscard]] SUBTEXEL_SHARED float weight(int sample) const {
    const float inside = 0.5F * length + 0.5F - static_cast<float>(sample < 0 ? -sample : sample);
    return lesser(inside, 1.0F) / length;
  }
};

SUBTEXEL_SHARED FootprintSide one_sample() { return {{0, 0}, 0, 1}; }

/// Divides a side into steps of one source pixel. A side that would need more than `max_reach`
/// samples each way gets longer steps.
SUBTEXEL_SHARED FootprintSide side_along(Point side, int max_reach) {
  const double square = fma(side.x, side.x, side.y * side.y);
  // The margin keeps a plain rotation, whose steps are one to within rounding, at one sample.
  if (!is_finite(square) || square < 1.001) return one_sample();
  const auto length = static_cast<float>(lesser(sqrt(square), 2.0 * max_reach + 1));
  return {
      {side.x / length, side.y / length}, static_cast<int>(ceilf(0.5F * length - 0.5F)), length};
}

/// Takes the shorter of the two steps, since a map may jump or be undefined on one side.
SUBTEXEL_SHARED FootprintSide side_between(Point before, Point centre, Point after, int max_reach) {
  const Point back{centre.x - before.x, centre.y - before.y};
  const Point ahead{after.x - centre.x, after.y - centre.y};
  const double back_square = fma(back.x, back.x, back.y * back.y);
  const double ahead_square = fma(ahead.x, ahead.x, ahead.y * ahead.y);
  const bool backwards = back_square < ahead_square || !is_finite(ahead_square);
  return side_along(backwards ? back : ahead, max_reach);
}

struct Footprint {
  Point centre;
  FootprintSide across;
  FootprintSide down;
  bool is_coarse = false;  ///< it lies in the job's CoarseSource

  [[nodiscard]] SUBTEXEL_SHARED Point point(int i, int j) const {
    return {fma(across.step.x, static_cast<double>(i),
                fma(down.step.x, static_cast<double>(j), centre.x)),
            fma(across.step.y, static_cast<double>(i),
                fma(down.step.y, static_cast<double>(j), centre.y))};
  }
};

/// Moves a coordinate by whole periods of a wrap or reflect border to within -0.5..size - 0.5,
/// where samples are quickest. Returns -1 if that mirrors the axis, and otherwise 1.
SUBTEXEL_SHARED double fold(double& coordinate, int size, Border border) {
  const double period = border == Border::wrap ? size : 2.0 * size;
  const double edge = coordinate + 0.5 - floor((coordinate + 0.5) / period) * period;
  coordinate = (edge > size ? period - edge : edge) - 0.5;
  return edge > size ? -1 : 1;
}

/// The same parallelogram in the coarse copy.
SUBTEXEL_SHARED Footprint coarsened(const Footprint& fine, const CoarseSource& coarse) {
  Point centre{fma(fine.centre.x, coarse.scale.x, coarse.offset.x),
               fma(fine.centre.y, coarse.scale.y, coarse.offset.y)};
  const SampleSource& source = coarse.source;
  const Point scale{coarse.scale.x * fold(centre.x, source.width, source.border),
                    coarse.scale.y * fold(centre.y, source.height, source.border)};
  const auto scaled = [&](const FootprintSide& side) {
    return side_along({side.step.x * side.length * scale.x, side.step.y * side.length * scale.y},
                      CoarseSource::kMaxReach);
  };
  return {centre, scaled(fine.across), scaled(fine.down), true};
}

/// The footprint of the output pixel (x, y), in the source or in its coarse copy.
template <class Reader>
SUBTEXEL_SHARED Footprint footprint_of(const GatherJob& job, int item, int x, int y) {
  const bool stored = job.coordinates.points != nullptr;
  const Coordinates& from = job.coordinates;
  const Homography matrix = from.matrices.copy_of(item);
  const auto point_at = [&](int column, int row) {
    if (!stored) {
      return from.kind == Coordinates::Kind::affine ? affine_point(matrix, column, row)
                                                    : perspective_point(matrix, column, row);
    }
    const bool outside =
        column < 0 || column >= job.target.width || row < 0 || row >= job.target.height;
    return outside ? Point{NAN, NAN} : stored_point<Reader>(from, column, row);
  };
  const Point centre = point_at(x, y);
  const Footprint footprint{
      centre, side_between(point_at(x - 1, y), centre, point_at(x + 1, y), job.max_reach),
      side_between(point_at(x, y - 1), centre, point_at(x, y + 1), job.max_reach)};
  // Near the horizon of a perspective warp, footprints are huge but mostly miss the image.
  const auto misses = [&](double middle, double a, double b, int size) {
    const double reach = fabs(a) * footprint.across.reach + fabs(b) * footprint.down.reach + 3;
    return middle + reach < 0 || middle - reach > size;
  };
  const SampleSource& source = job.source;
  const bool misses_x =
      misses(centre.x, footprint.across.step.x, footprint.down.step.x, source.width);
  const bool misses_y =
      misses(centre.y, footprint.across.step.y, footprint.down.step.y, source.height);
  const bool is_large = (2.0 * footprint.across.reach + 1) * (2.0 * footprint.down.reach + 1) >
                        CoarseSource::kMostFineSamples;
  // All samples of such a footprint are the fill, or the same corner pixel, so one is enough.
  if ((source.border == Border::constant && (misses_x || misses_y)) ||
      (source.border == Border::replicate && is_large && misses_x && misses_y)) {
    return {centre, one_sample(), one_sample()};
  }
  const bool is_outside = centre.x < -0.5 || centre.x > source.width - 0.5 || centre.y < -0.5 ||
                          centre.y > source.height - 0.5;
  const bool is_coarse = is_large && is_outside && job.coarse.images.data != nullptr;
  return is_coarse ? coarsened(footprint, job.coarse) : footprint;
}

}  // namespace subtexel::detail
