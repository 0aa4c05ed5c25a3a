// The gather engine, which samples a source at any points: a job has coordinates, a sampler and a
// target. Batches are on the context's device, and do not overlap.
#pragma once

#include <span>

#include "base/batch.hpp"
#include "base/colour.hpp"
#include "base/holes.hpp"
#include "gpu/image_list.hpp"
#include "subtexel/detail/sampling.hpp"
#include "subtexel/warp.hpp"

namespace subtexel::detail {

/// A 3x3 matrix in row-major order, which maps points of the target to points of the source.
struct Homography {
  double m[9];
};

/// The point in the source of each output pixel.
struct Coordinates {
  enum class Kind { affine, perspective, pairs, general };

  /// `pairs` are aligned float32 (x, y), taken as they are; `general` is any other grid.
  Kind kind;
  bool float64;
  bool one_axis;  ///< y is 0, and x is clamped to 0..last
  const std::uint8_t* points;
  Strides strides;
  /// A stored point p of a `general` grid stands for p * scale + offset.
  Point scale;
  Point offset;
  double last;
  /// The caller gives host addresses for the entries. plan.cpp uploads them for a GPU.
  gpu::ImageList<Homography> matrices;
};

SUBTEXEL_SHARED double row_times_point(const double* row, double x, double y) {
  return fma(row[0], x, fma(row[1], y, row[2]));
}

SUBTEXEL_SHARED Point affine_point(const Homography& h, double x, double y) {
  return {row_times_point(h.m, x, y), row_times_point(h.m + 3, x, y)};
}

SUBTEXEL_SHARED Point perspective_point(const Homography& h, double x, double y) {
  const double scale = 1 / row_times_point(h.m + 6, x, y);
  const Point point = affine_point(h, x, y);
  return {point.x * scale, point.y * scale};
}

template <class Reader>
SUBTEXEL_SHARED Point stored_point(const Coordinates& from, int x, int y) {
  const std::uint8_t* first = from.points + y * from.strides.row + x * from.strides.pixel;
  const std::uint8_t* second = from.one_axis ? first : first + from.strides.channel;
  const Point stored =
      from.float64
          ? Point{Reader::template read<double>(first), Reader::template read<double>(second)}
          : Point{Reader::template read<float>(first), Reader::template read<float>(second)};
  const double across = fma(stored.x, from.scale.x, from.offset.x);
  if (from.one_axis) return {across < 0 ? 0 : (across > from.last ? from.last : across), 0};
  return {across, fma(stored.y, from.scale.y, from.offset.y)};
}

template <class Reader>
SUBTEXEL_SHARED Point point_of(const Coordinates& from, int item, int x, int y) {
  switch (from.kind) {
    case Coordinates::Kind::affine: return affine_point(from.matrices.copy_of(item), x, y);
    case Coordinates::Kind::perspective:
      return perspective_point(from.matrices.copy_of(item), x, y);
    case Coordinates::Kind::pairs:
    case Coordinates::Kind::general: break;
  }
  return stored_point<Reader>(from, x, y);
}

/// Applies the wrap border to an index that is at most one period outside 0..period - 1. An index
/// that is further out is still out of range afterwards.
SUBTEXEL_SHARED int wrapped_once(int index, int period) {
  return index < 0 ? index + period : (index >= period ? index - period : index);
}

/// A copy of the source, shrunk kRatio times on each axis by area. Under a wrap or reflect border,
/// a large footprint whose centre is outside the source samples this copy, which bounds the work
/// for one pixel.
struct CoarseSource {
  static constexpr int kRatio = 8;
  /// A footprint of up to this many samples is always taken from the source itself.
  static constexpr int kMostFineSamples = 17 * 17;
  static constexpr int kMaxReach = 4;

  Batch images;         ///< `data` is null where no pixel needs the copy
  SampleSource source;  ///< its border is wrap or reflect
  /// The point p of the source lies at p * scale + offset in the copy.
  Point scale;
  Point offset;
};

struct GatherJob {
  Batch images;
  SampleSource source;
  Batch target;  ///< of the source's type, or float32
  /// 0 without antialiasing, and otherwise the most samples on each side of a footprint's centre.
  int max_reach;
  Coordinates coordinates;
  Fetch fetch = Fetch::automatic;
  CoarseSource coarse = {};

  [[nodiscard]] SUBTEXEL_SHARED const std::uint8_t* origin(int item) const {
    return images.data + item * images.image_stride;
  }
};

/// Describes `images` for sampling. They may be a slice of a wider image's channels, starting at
/// `first_channel`, which selects their part of `options.fill`.
SampleSource source_for(const Batch& images, int first_channel, const WarpOptions& options);

class ContextState;

/// On a GPU, any number of jobs of one type take at most four launches.
void run_jobs(ContextState& state, std::span<const GatherJob> jobs);

/// For a source with holes, one or two taps and no coarse copy. The target has the source's type.
void run_job(ContextState& state, GatherJob job, Hole hole);

}  // namespace subtexel::detail
