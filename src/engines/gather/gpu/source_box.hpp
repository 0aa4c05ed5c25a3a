// Copies the box of source pixels under a tile into shared memory. Wide asynchronous copies keep
// far more bytes in flight than the taps' own loads, and no tap in the box needs a check.
#pragma once

#include "engines/gather/gpu/kernels.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail::gather {

class SourceBox {
 public:
  enum class Outcome { copied, only_fill, refused };

  /// All threads of the block call this, and get one outcome.
  SUBTEXEL_DEVICE Outcome load(const DirectParams& params, int taps, int pixel_bytes) {
    const GatherJob& job = params.job;
    const SampleSource& source = job.source;
    const gpu::Tile tile = params.tiling.grid.tile();
    const Offset corner{tile.column * kTileWidth, tile.row * kTileHeight};
    if (corner.x + kTileWidth > job.target.width || corner.y + kTileHeight > job.target.height) {
      return Outcome::refused;
    }
    const Rect indices = job.coordinates.kind == Coordinates::Kind::pairs
                             ? indices_of_pairs(params)
                             : indices_of_corners(job, tile.item, corner);
    const Offset first{indices.left - taps_before(taps), indices.top - taps_before(taps)};
    const Offset size{indices.right - indices.left + taps, indices.bottom - indices.top + taps};
    if (size.x > source.width || size.y > source.height) return Outcome::refused;
    if (source.border == Border::constant && (first.x + size.x <= 0 || first.x >= source.width ||
                                              first.y + size.y <= 0 || first.y >= source.height)) {
      return Outcome::only_fill;
    }
    const Offset place =
        source.border == Border::wrap
            ? Offset{wrapped_once(first.x, source.width), wrapped_once(first.y, source.height)}
            : first;
    // Whole chunks reach past a row's ends, so the first and last rows are left out.
    if (place.x < 0 || place.x + size.x > source.width || place.y < 1 ||
        place.y + size.y >= source.height) {
      return Outcome::refused;
    }
    pitch_ = stage_pitch(size.x * pixel_bytes, params.source_pitch);
    if (stage_bytes(pitch_, size.y) > params.stage_bytes) return Outcome::refused;
    const std::uint8_t* from =
        job.origin(tile.item) + std::int64_t{place.y} * params.source_pitch + place.x * pixel_bytes;
    const int to = kStageHeader + gpu::misalignment(from, gpu::kSectorBytes);
    copy_rows(from, params.source_pitch, to, {size.x * pixel_bytes, size.y});
    origin_ = unsigned(to) - unsigned(indices.top) * unsigned(pitch_) -
              unsigned(indices.left) * unsigned(pixel_bytes);
    return Outcome::copied;
  }

  /// Where the first tap is for a point with these indices.
  [[nodiscard]] SUBTEXEL_DEVICE int offset_of(int x, int y, int pixel_bytes) const {
    return static_cast<int>(unsigned(y) * unsigned(pitch_) +
                            (unsigned(x) * unsigned(pixel_bytes) + origin_));
  }

  [[nodiscard]] SUBTEXEL_DEVICE int pitch() const { return pitch_; }

 private:
  // These give the least and the greatest index of the tile's points.

  // The planner has checked that a tile's image is convex, and its points near and accurate.
  static SUBTEXEL_DEVICE Rect indices_of_corners(const GatherJob& job, int item, Offset corner) {
    const int lane = gpu::lane_index();
    const double x = corner.x + (lane & 1) * (kTileWidth - 1);
    const double y = corner.y + (lane >> 1 & 1) * (kTileHeight - 1);
    const bool affine = job.coordinates.kind == Coordinates::Kind::affine;
    const Homography matrix = job.coordinates.matrices.copy_of(item);
    const Point point = affine ? affine_point(matrix, x, y) : perspective_point(matrix, x, y);
    const int column = job.source.rounding.fixed(point.x).index;
    const int row = job.source.rounding.fixed(point.y).index;
    const int slack = affine ? 0 : 1;  // for the rounding of the quotient
    return {gpu::warp_min(column) - slack, gpu::warp_min(row) - slack,
            gpu::warp_max(column) + slack, gpu::warp_max(row) + slack};
  }

  // As integers, positive floats keep their order, and all others are negative or huge.
  static SUBTEXEL_DEVICE Rect indices_of_pairs(const DirectParams& params) {
    using namespace gpu;
    const Coordinates& from = params.job.coordinates;
    const Tile first = params.tiling.first_pixel();
    const std::uint8_t* next = from.points + first.row * from.strides.row + first.column * 8;
    Vector<int, 2> pairs[kPixelsPerThread];
    SUBTEXEL_UNROLL
    for (int i = 0; i < kPixelsPerThread; ++i, next += params.points_step)
      pairs[i] = gpu::load<Vector<int, 2>>(next);
    if (params.pairs_offset > 0) {
      SUBTEXEL_UNROLL
      for (int i = 0; i < kPixelsPerThread; ++i) store_shared(params.offset_of_pair(i), pairs[i]);
    }
    Vector<int, 4> bits{{pairs[0].at[0], pairs[0].at[1], pairs[0].at[0], pairs[0].at[1]}};
    SUBTEXEL_UNROLL
    for (const Vector<int, 2>& pair : pairs) {
      bits = {{lesser(bits.at[0], pair.at[0]), lesser(bits.at[1], pair.at[1]),
               greater(bits.at[2], pair.at[0]), greater(bits.at[3], pair.at[1])}};
    }
    bits = across_warp(bits);
    if (lane_index() == 0) store_shared(warp_index() * kChunkBytes, bits);
    sync_block();
    bits = across_warp(load_shared<Vector<int, 4>>(lane_index() % kWarps * kChunkBytes));
    if (lesser(bits.at[0], bits.at[1]) < 0 ||
        greater(bits.at[2], bits.at[3]) > static_cast<int>(bits_of(kMaxSide))) {
      return {0, 0, kMaxSide, kMaxSide};
    }
    const auto index = [&](int side) {
      return params.job.source.rounding.fixed(float_with_bits(unsigned(bits.at[side]))).index;
    };
    return {index(0), index(1), index(2), index(3)};
  }

  static SUBTEXEL_DEVICE gpu::Vector<int, 4> across_warp(const gpu::Vector<int, 4>& box) {
    return {{gpu::warp_min(box.at[0]), gpu::warp_min(box.at[1]), gpu::warp_max(box.at[2]),
             gpu::warp_max(box.at[3])}};
  }

  SUBTEXEL_DEVICE void copy_rows(const std::uint8_t* from, int source_pitch, int to,
                                 Offset bytes) const {
    using namespace gpu;
    constexpr int kLanes = 8;  // for each row
    SUBTEXEL_NO_UNROLL
    for (int row = thread_index() / kLanes; row < bytes.y; row += kThreads / kLanes) {
      const int begin = to + row * pitch_;
      int offset = (begin & -kChunkBytes) + thread_index() % kLanes * kChunkBytes;
      const std::uint8_t* chunk = from + std::int64_t{row} * source_pitch + (offset - begin);
      SUBTEXEL_NO_UNROLL
      for (; offset < begin + bytes.x; offset += kLanes * kChunkBytes) {
        copy_to_shared_async(offset, chunk);
        chunk += kLanes * kChunkBytes;
      }
    }
    commit_copies();
    await_copies(0);
    sync_block();
  }

  int pitch_ = 0;
  unsigned origin_ = 0;  // modulo 2^32
};

}  // namespace subtexel::detail::gather
