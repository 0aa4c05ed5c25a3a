// The tiles of the direct gather kernels. These are too cheap to be worth caching.
#include "engines/gather/gpu/tiling.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace subtexel::detail::gather {
namespace {

bool has_aligned_pixels(const Batch& batch) {
  return batch.packed_rows() && (batch.channels == 3 || rows_aligned(batch, batch.pixel_size()));
}

// A patch that is 2^n lanes wide touches about 2^n |dy/dx| + 2^(5 - n) |dy/dy| rows of the source.
int lanes_across_log2(const GatherJob& job) {
  if (job.coordinates.points != nullptr) return 5;
  const double* m = job.coordinates.matrices.first.m;
  const double slope = std::abs(m[3] / m[4]);
  return slope < 0.1 ? 5 : (slope < 0.4 ? 4 : 3);
}

Tiling tiling_for(const GatherJob& job) {
  constexpr int kWarpsLog2 = 3;
  Tiling tiling{};
  if (job.target.height < 8) {
    constexpr int kWarpPixels = gpu::kWarpSize * kPixelsPerThread;
    tiling = {
        {}, {kWarpPixels << kWarpsLog2, 1}, 5, kWarpsLog2, {kWarpPixels, 0}, {gpu::kWarpSize, 0}};
  } else {
    const int lanes = lanes_across_log2(job);
    const int warps = std::countr_zero(unsigned{kTileWidth}) - lanes;
    const Offset patch{1 << lanes, gpu::kWarpSize >> lanes};
    const Offset step{patch.x, patch.y * kPixelsPerThread};
    tiling = {{}, {kTileWidth, kTileHeight}, lanes, warps, step, {0, patch.y}};
  }
  tiling.grid = {gpu::Divisor(divide_up(job.target.width, tiling.tile.x)),
                 gpu::Divisor(divide_up(job.target.height, tiling.tile.y))};
  return tiling;
}

// The sides of the box around the image of a central tile. Empty unless the divisor keeps its sign
// and most of its bits over the target, and all points are near.
std::optional<Point> box_under_tile(const Homography& h, const Batch& target) {
  const Point last{target.width - 1.0, target.height - 1.0};
  const auto largest = [&](const double* row) {
    return std::abs(row[0]) * last.x + std::abs(row[1]) * last.y + std::abs(row[2]);
  };
  double divisor = HUGE_VAL;
  for (const Point corner : {Point{}, Point{last.x, 0}, Point{0, last.y}, last}) {
    const double sign = std::copysign(1.0, h.m[8]);
    divisor = std::min(divisor, sign * row_times_point(h.m + 6, corner.x, corner.y));
  }
  if (divisor < largest(h.m + 6) * 0x1p-16 ||
      std::max(largest(h.m), largest(h.m + 3)) >= divisor * kNear / 2) {
    return std::nullopt;
  }
  const Point centre = perspective_point(h, last.x / 2, last.y / 2);
  const Point right = perspective_point(h, last.x / 2 + 1, last.y / 2);
  const Point below = perspective_point(h, last.x / 2, last.y / 2 + 1);
  return Point{
      std::abs(right.x - centre.x) * kTileWidth + std::abs(below.x - centre.x) * kTileHeight,
      std::abs(right.y - centre.y) * kTileWidth + std::abs(below.y - centre.y) * kTileHeight};
}

int stage_bytes_for(const GatherJob& job) {
  constexpr double kMostBytes = 48 << 10;  // four blocks fit on a multiprocessor
  const Coordinates& from = job.coordinates;
  const std::int64_t pitch = job.source.strides.row;
  if (job.target.type != job.source.type || job.target.height < kTileHeight ||
      from.kind == Coordinates::Kind::general || std::abs(pitch) < gpu::kSectorBytes) {
    return 0;
  }
  const auto bytes_for = [&](Point box, double growth) {
    const auto side = [&](double length) {
      return static_cast<int>(std::min(length * growth, kMostBytes)) + job.source.taps + 3;
    };
    return static_cast<double>(stage_bytes(
        stage_pitch(side(box.x) * job.images.pixel_size(), static_cast<int>(pitch)), side(box.y)));
  };
  // A map is given room for some rotation or shrinking, and a perspective for tiles that shrink
  // more.
  double most =
      from.kind == Coordinates::Kind::pairs ? bytes_for({kTileWidth, kTileWidth}, 1.2) : 0;
  for (int item = 0;
       from.points == nullptr && item < (from.matrices.entries != nullptr ? job.images.images : 1);
       ++item) {
    const std::optional<Point> box = box_under_tile(from.matrices[item], job.target);
    if (!box || bytes_for(*box, 1) > kMostBytes) return 0;
    most = std::max(most, bytes_for(*box, from.kind == Coordinates::Kind::affine ? 1 : 1.4));
  }
  return static_cast<int>(std::min(most, kMostBytes));
}

bool holds_fill(const SampleSource& source) {
  return with_element(source.type, [&](auto element) {
    return std::ranges::all_of(source.fill, [](float value) {
      return to_float(from_float<decltype(element)>(value)) == value;
    });
  });
}

}  // namespace

std::optional<DirectParams> plan_direct(const GatherJob& job) {
  const SampleSource& source = job.source;
  // Words of 8-bit RGB reach up to a pixel past their taps.
  const bool rgb8 = source.type == Type::uint8 && source.channels == 3;
  const int margin = rgb8 ? 1 : 0;
  const Offset span{source.width - source.taps + 1 - 2 * margin, source.height - source.taps + 1};
  const bool has_kernel = with_element(source.type, [&](auto element) {
    return has_direct_kernel<decltype(element)>(source.channels, source.taps);
  });
  if (!has_kernel || source.premultiply || job.max_reach > 0 || span.x < 1 || span.y < 1 ||
      !std::in_range<int>(source.strides.row) || !has_aligned_pixels(job.images) ||
      !has_aligned_pixels(job.target)) {
    return std::nullopt;
  }
  const Tiling tiling = tiling_for(job);
  const Point step{static_cast<double>(tiling.pixel_step.x),
                   static_cast<double>(tiling.pixel_step.y)};
  const Batch& target = job.target;
  const Strides& grid = job.coordinates.strides;
  return DirectParams{
      .job = job,
      .tiling = tiling,
      .pixel_step = step,
      .margin = margin,
      .span = span,
      .source_pitch = static_cast<int>(source.strides.row),
      .target_step =
          tiling.pixel_step.x * target.pixel_stride + tiling.pixel_step.y * target.row_stride,
      .points_step = tiling.pixel_step.x * grid.pixel + tiling.pixel_step.y * grid.row,
      .stage_bytes = stage_bytes_for(job),
      .words_of_rgb = rgb8 && rows_aligned(target, 4),
      .fill_is_element = source.border != Border::constant || holds_fill(source)};
}

}  // namespace subtexel::detail::gather
