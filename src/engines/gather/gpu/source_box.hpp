// Copies the box of source pixels under a tile into shared memory, with the border filled in. Wide
// asynchronous copies keep far more bytes in flight than the taps' own loads, and no tap in the box
// needs a check.
#pragma once

#include "engines/gather/gpu/kernels.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail::gather {

template <class T, int Channels>
class SourceBox {
 public:
  enum class Outcome { copied, only_fill, refused };

  /// All threads of the block call this, and get the same outcome. `only_fill` means that the box
  /// lies wholly in a constant border, and `refused` that it cannot be staged. Only `copied`
  /// guarantees that await_earlier_kernels() has been called.
  SUBTEXEL_DEVICE Outcome load(const DirectParams& params, int taps) {
    const GatherJob& job = params.job;
    const SampleSource& source = job.source;
    const gpu::Tile tile = params.tiling.grid.tile();
    const Rect indices = job.coordinates.kind == Coordinates::Kind::pairs
                             ? indices_of_pairs(params)
                             : indices_of_corners(params, tile);
    Offset first{indices.left - taps_before(taps), indices.top - taps_before(taps)};
    const Offset size{indices.right - indices.left + taps, indices.bottom - indices.top + taps};
    if (greater(size.x, size.y) > params.stage_bytes) return Outcome::refused;
    if (source.border == Border::wrap)
      first = {wrapped_once(first.x, source.width), wrapped_once(first.y, source.height)};
    // The part of the box that is inside the source.
    Rect inside{greater(-first.x, 0), greater(-first.y, 0), lesser(source.width - first.x, size.x),
                lesser(source.height - first.y, size.y)};
    if (inside.left >= inside.right || inside.top >= inside.bottom) {
      if (source.border == Border::constant) return Outcome::only_fill;
      inside = {};
    }
    const bool crosses = inside.right - inside.left < size.x || inside.bottom - inside.top < size.y;
    pitch_ = stage_pitch(size.x * kPixelBytes, params.source_pitch);
    if (stage_bytes(pitch_, size.y) > params.stage_bytes || (crosses && !params.stages_borders))
      return Outcome::refused;

    const std::uint8_t* image = job.origin(tile.item);
    const std::uint8_t* from =
        image + std::int64_t{first.y} * params.source_pitch + std::int64_t{first.x} * kPixelBytes;
    const int to = kStageHeader + gpu::misalignment(from, gpu::kSectorBytes);
    copy_rows(params, image, from, to, inside);
    if (crosses) {
      // The copied chunks overhang the rows' ends, so the border must be written after them.
      SUBTEXEL_NO_UNROLL
      for (int side = 0; side < 4; ++side)
        fill_border(source, image, first, to, margin_of(inside, size, side));
      gpu::sync_block();
    }
    origin_ = unsigned(to) - unsigned(indices.top) * unsigned(pitch_) -
              unsigned(indices.left) * unsigned(kPixelBytes);
    return Outcome::copied;
  }

  /// The offset in shared memory of the first tap, for a point whose Position has these indices.
  [[nodiscard]] SUBTEXEL_DEVICE int offset_of(int x, int y) const {
    return static_cast<int>(unsigned(y) * unsigned(pitch_) +
                            (unsigned(x) * unsigned(kPixelBytes) + origin_));
  }

  [[nodiscard]] SUBTEXEL_DEVICE int pitch() const { return pitch_; }

 private:
  using Pixel = gpu::Vector<T, Channels>;
  static constexpr int kPixelBytes = sizeof(Pixel);

  // This function and the next return inclusive bounds on the indices of all of a tile's points,
  // even if the tile overhangs the target. Under a matrix, the four corners are enough: the planner
  // has checked that a tile maps to a convex shape, and that its points are accurate and within
  // kNear.

  // The planner has checked that a tile's image is convex, and its points near and accurate.
  static SUBTEXEL_DEVICE Rect indices_of_corners(const DirectParams& params,
                                                 const gpu::Tile& tile) {
    const GatherJob& job = params.job;
    const int lane = gpu::lane_index();
    const Offset size = params.tiling.tile;
    const double x = tile.column * size.x + (lane & 1) * (size.x - 1);
    const double y = tile.row * size.y + (lane >> 1 & 1) * (size.y - 1);
    const bool affine = job.coordinates.kind == Coordinates::Kind::affine;
    const Homography matrix = job.coordinates.matrices.copy_of(tile.item);
    const Point point = affine ? affine_point(matrix, x, y) : perspective_point(matrix, x, y);
    const int column = job.source.rounding.fixed(point.x).index;
    const int row = job.source.rounding.fixed(point.y).index;
    const int slack = affine ? 0 : 1;  // for the rounding of the quotient
    return {gpu::warp_min(column) - slack, gpu::warp_min(row) - slack,
            gpu::warp_max(column) + slack, gpu::warp_max(row) + slack};
  }

  // Reads the tile's map points, keeps them in shared memory, and reduces them to their bounds. The
  // reduction compares the floats' bits as integers, which preserves the order of positive ones, so
  // kBias is added first. If a sum is negative, too large or NaN, the result is a box too large to
  // be staged.
  static SUBTEXEL_DEVICE Rect indices_of_pairs(const DirectParams& params) {
    using namespace gpu;
    constexpr int kBias = 1 << 12;
    constexpr float kFarthest = 1 << 20;  // below this, adding kBias errs by far less than a pixel
    const Tile first = params.tiling.first_pixel();
    if (static_cast<int>(block_index()) < params.early_blocks) {
      const int pixel =
          lesser(lane_index() & (kMostPixelsPerThread - 1), params.tiling.pixels_per_thread - 1);
      prefetch_line(params.address_of_pair(first, pixel));
    }
    await_earlier_kernels();
    Vector<int, 4> bits{{INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN}};
    // With fewer pixels than are in flight, a thread reads its last one again.
    constexpr int kInFlight = 8;
    SUBTEXEL_NO_UNROLL
    for (int done = 0; done < params.tiling.pixels_per_thread; done += kInFlight) {
      Vector<float, 2> pairs[kInFlight];
      const auto pixel = [&](int i) {
        return lesser(done + i, params.tiling.pixels_per_thread - 1);
      };
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInFlight; ++i) pairs[i] = params.pair_at(first, pixel(i));
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInFlight; ++i) {
        store_shared(params.offset_of_pair(pixel(i)), pairs[i]);
        const auto x = static_cast<int>(bits_of(pairs[i].at[0] + kBias));
        const auto y = static_cast<int>(bits_of(pairs[i].at[1] + kBias));
        bits = {{lesser(bits.at[0], x), lesser(bits.at[1], y), greater(bits.at[2], x),
                 greater(bits.at[3], y)}};
      }
    }
    const Tile later =
        params.tiling.first_pixel(static_cast<int>(block_index()) + params.blocks_ahead);
    prefetch_line(params.address_of_pair(later, lesser(lane_index() & (kMostPixelsPerThread - 1),
                                                       params.tiling.pixels_per_thread - 1)));
    bits = across_warp(bits);
    if (lane_index() == 0) store_shared(warp_index() * kChunkBytes, bits);
    sync_block();
    bits = across_warp(load_shared<Vector<int, 4>>(lane_index() % kWarps * kChunkBytes));
    if (lesser(bits.at[0], bits.at[1]) < 0 ||
        greater(bits.at[2], bits.at[3]) > static_cast<int>(bits_of(kFarthest))) {
      return {0, 0, kMaxSide, kMaxSide};
    }
    const auto index = [&](int side, float slack) {
      const float coordinate = float_with_bits(unsigned(bits.at[side])) + slack;
      return params.job.source.rounding.fixed(coordinate).index - kBias;
    };
    return {index(0, -0.125F), index(1, -0.125F), index(2, 0.125F), index(3, 0.125F)};
  }

  static SUBTEXEL_DEVICE gpu::Vector<int, 4> across_warp(const gpu::Vector<int, 4>& box) {
    return {{gpu::warp_min(box.at[0]), gpu::warp_min(box.at[1]), gpu::warp_max(box.at[2]),
             gpu::warp_max(box.at[3])}};
  }

  // Copies the part `inside` of the box as aligned chunks. `from` is the address of the box's
  // corner in the source, and `to` is its offset in shared memory.
  SUBTEXEL_DEVICE void copy_rows(const DirectParams& params, const std::uint8_t* image,
                                 const std::uint8_t* from, int to, Rect inside) const {
    using namespace gpu;
    constexpr int kLanes = 8;  // for each row
    const int bytes = (inside.right - inside.left) * kPixelBytes;
    from += inside.left * kPixelBytes;
    to += inside.left * kPixelBytes;
    if (static_cast<int>(block_index()) < params.early_blocks) {
      SUBTEXEL_NO_UNROLL
      for (int row = inside.top + warp_index() + lane_index() * kWarps; row < inside.bottom;
           row += kThreads)
        prefetch(from + std::int64_t{row} * params.source_pitch, bytes);
    }
    await_earlier_kernels();
    SUBTEXEL_NO_UNROLL
    for (int row = inside.top + thread_index() / kLanes; row < inside.bottom;
         row += kThreads / kLanes) {
      const int begin = to + row * pitch_;
      int offset = (begin & -kChunkBytes) + thread_index() % kLanes * kChunkBytes;
      const std::uint8_t* line = from + std::int64_t{row} * params.source_pitch;
      const std::uint8_t* chunk = line + (offset - begin);
      const auto copy_all = [&](const auto& copy) {
        SUBTEXEL_NO_UNROLL
        for (; offset < begin + bytes;
             offset += kLanes * kChunkBytes, chunk += kLanes * kChunkBytes)
          copy();
      };
      if (line - image - kChunkBytes >= params.readable.begin &&
          line - image + bytes + kChunkBytes <= params.readable.end) {
        copy_all([&] { copy_to_shared_async(offset, chunk); });
      } else {
        copy_all([&] { copy_readable(offset, chunk, image, params.readable); });
      }
    }
    commit_copies();
    await_copies(0);
    sync_block();
  }

  // The part of a box that is above, below, left of or right of `inside`, for `side` 0 to 3.
  static SUBTEXEL_DEVICE Rect margin_of(Rect inside, Offset size, int side) {
    if (side == 0) return {0, 0, size.x, inside.top};
    if (side == 1) return {0, inside.bottom, size.x, size.y};
    return {side == 2 ? 0 : inside.right, inside.top, side == 2 ? inside.left : size.x,
            inside.bottom};
  }

  // Writes `part` of the box by the border rule. `first` is the box's corner in the source's
  // coordinates, and `to` is its offset in shared memory.
  SUBTEXEL_DEVICE void fill_border(const SampleSource& source, const std::uint8_t* image,
                                   Offset first, int to, Rect part) const {
    using namespace gpu;
    const int width = part.right - part.left;
    const int count = width * (part.bottom - part.top);
    if (count == 0) return;
    Pixel pixel;
    SUBTEXEL_UNROLL
    for (int c = 0; c < Channels; ++c) pixel.at[c] = from_float<T>(source.fill[c]);
    const float reciprocal = 1 / static_cast<float>(width);
    SUBTEXEL_NO_UNROLL
    for (int index = thread_index(); index < count; index += kThreads) {
      const auto rows = static_cast<int>((static_cast<float>(index) + 0.5F) * reciprocal);
      const int x = part.left + index - rows * width;
      const int y = part.top + rows;
      if (source.border != Border::constant) {
        pixel = gpu::load<Pixel>(
            image + bordered(first.y + y, source.height, source.border) * source.strides.row +
            bordered(first.x + x, source.width, source.border) * kPixelBytes);
      }
      store_shared(to + y * pitch_ + x * kPixelBytes, pixel);
    }
  }

  int pitch_ = 0;
  unsigned origin_ = 0;  // modulo 2^32
};

}  // namespace subtexel::detail::gather
