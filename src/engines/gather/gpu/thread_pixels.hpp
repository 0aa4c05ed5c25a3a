// The first and last steps of the direct kernels: finding the source points of a thread's pixels,
// and storing their samples.
#pragma once

#include "engines/gather/gpu/definition.hpp"
#include "engines/gather/gpu/kernels.hpp"

namespace subtexel::detail::gather {

/// Goes through a thread's pixels, `Count` at a time. With `Staged`, they lie in one column,
/// and those outside the target get points too.
template <class Taps, int Count, bool Staged>
class ThreadPixels {
 public:
  SUBTEXEL_DEVICE explicit ThreadPixels(const DirectParams& params)
      : params_(params),
        first_(params.tiling.first_pixel()),
        next_{static_cast<double>(first_.column), static_cast<double>(first_.row)} {
    const Batch& target = params.job.target;
    target_ = target.data + first_.item * target.image_stride + first_.row * target.row_stride +
              first_.column * target.pixel_size();
    existing_ = params.tiling.pixels_per_thread;
    SUBTEXEL_NO_UNROLL
    for (; existing_ > 0; --existing_) {
      const Offset last = pixel(existing_ - 1);
      // If results go through shared memory, all lanes must reach the same sync_warp(). So the test
      // uses the first column of the warp's patch.
      const int x = kMeets ? last.x & -(1 << params.tiling.lanes_across_log2) : last.x;
      if (x < target.width && last.y < target.height) break;
    }
    const Offset tile = params.tiling.tile;
    result_ = params.results_offset + (first_.row & (tile.y - 1)) * params_.result_pitch +
              (first_.column & (tile.x - 1)) * kPixelBytes;
  }

  [[nodiscard]] SUBTEXEL_DEVICE int item() const { return first_.item; }
  /// How many of the thread's pixels are to be computed. The rest lie outside the target.
  [[nodiscard]] SUBTEXEL_DEVICE int existing() const { return existing_; }

  SUBTEXEL_DEVICE void find_points(int done, Point (&points)[Count]) {
    const Coordinates& from = params_.job.coordinates;
    const auto through_matrix = [&](const auto& transform) {
      from.matrices.visit(first_.item, [&](const Homography& matrix) {
        SUBTEXEL_UNROLL
        for (Point& point : points) {
          point = transform(matrix, next_.x, next_.y);
          if (!Staged) next_.x += params_.pixel_step.x;
          next_.y += params_.pixel_step.y;
        }
      });
    };
    if (from.kind == Coordinates::Kind::affine) {
      through_matrix([](const Homography& h, double x, double y) { return affine_point(h, x, y); });
    } else if (from.kind == Coordinates::Kind::perspective) {
      through_matrix(
          [](const Homography& h, double x, double y) { return perspective_point(h, x, y); });
    } else if (Staged || from.kind == Coordinates::Kind::pairs) {
      const Offset at = pixel(done);
      const std::uint8_t* next = from.points + at.y * from.strides.row + at.x * 8;
      gpu::Vector<float, 2> pairs[Count] = {};
      SUBTEXEL_UNROLL
      for (int i = 0; i < Count; ++i, next += params_.points_step) {
        if (Staged) {
          pairs[i] = gpu::load_shared<gpu::Vector<float, 2>>(params_.offset_of_pair(done + i));
        } else if (exists(done + i)) {
          pairs[i] = gpu::load<gpu::Vector<float, 2>>(next);
        }
      }
      SUBTEXEL_UNROLL
      for (int i = 0; i < Count; ++i) points[i] = {pairs[i].at[0], pairs[i].at[1]};
      if (kMeets) gpu::sync_warp();  // before results overwrite them
    } else {
      SUBTEXEL_UNROLL
      for (int i = 0; i < Count; ++i) {
        const Offset at = pixel(done + i);
        points[i] = exists(done + i) ? stored_point<GlobalReader>(from, at.x, at.y) : Point{};
      }
    }
  }

  SUBTEXEL_DEVICE void write(int done, const Sample (&samples)[Count]) {
    using namespace gpu;
    const auto write_each = [&](const auto& write_one) {
      SUBTEXEL_UNROLL
      for (int i = 0; i < Count; ++i, target_ += params_.target_step)
        write_one(samples[i], exists(done + i));
    };
    if constexpr (kMeets) {
      SUBTEXEL_UNROLL
      for (int i = 0; i < Count;
           ++i, result_ += params_.tiling.pixel_step.y * params_.result_pitch) {
        if constexpr (sizeof(T) == 1) {
          // Samples of bytes are finite and small; see packed().
          SUBTEXEL_UNROLL
          for (int c = 0; c < kChannels; ++c) {
            const float level = samples[i].at[c];
            store_shared(result_ + c, Taps::kTaps <= 2
                                          ? static_cast<std::uint8_t>(bits_of(level + 0x1.8p23F))
                                          : round_to_byte(level));
          }
        } else {
          store_shared(result_, converted<T>(samples[i]));
        }
      }
    } else if (std::is_same_v<T, float> || (!Staged && params_.job.target.type == Type::float32)) {
      write_each([&](const Sample& sample, bool is_pixel) {
        if (is_pixel) store(target_, converted<float>(sample));
      });
    } else if (sizeof(T) == 1 && kChannels == 3 && is_in_whole_quads(done)) {
      write_each([&](const Sample& sample, bool is_pixel) {
        store_rgb_by_quad(target_, packed(sample), is_pixel);
      });
    } else if (sizeof(T) == 1 && kChannels == 4) {
      write_each([&](const Sample& sample, bool is_pixel) {
        if (is_pixel) store(target_, packed(sample));
      });
    } else {
      write_each([&](const Sample& sample, bool is_pixel) {
        if (is_pixel) store(target_, converted<T>(sample));
      });
    }
  }

 private:
  using T = typename Taps::Element;
  static constexpr int kChannels = Taps::kChannels;
  static constexpr int kPixelBytes = kChannels * sizeof(T);
  static constexpr bool kMeets = Staged && results_meet(kPixelBytes);

  [[nodiscard]] SUBTEXEL_DEVICE bool exists(int index) const { return index < existing_; }

  [[nodiscard]] SUBTEXEL_DEVICE Offset pixel(int index) const {
    const Offset step = params_.tiling.pixel_step;
    return {first_.column + (Staged ? 0 : index * step.x), first_.row + index * step.y};
  }

  // Whether 8-bit RGB can be stored as three words for every four lanes, which needs the patch's
  // whole width to be inside the target. All lanes of a warp get the same answer.
  [[nodiscard]] SUBTEXEL_DEVICE bool is_in_whole_quads(int done) const {
    const int last_lane = (1 << params_.tiling.lanes_across_log2) - 1;
    return params_.words_of_rgb &&
           (pixel(done + Count - 1).x | last_lane) < params_.job.target.width;
  }

  // Rounds a sample to bytes, and packs them into a word. Nearest and linear samples stay within
  // 0..255, so adding 1.5 * 2^23 leaves the rounded level in the float's low byte.
  static SUBTEXEL_DEVICE std::uint32_t packed(const Sample& sample) {
    using namespace gpu;
    const auto bits = [&](int c) { return c < kChannels ? bits_of(sample.at[c] + 0x1.8p23F) : 0; };
    if constexpr (Taps::kTaps <= 2) {
      const std::uint32_t upper = kChannels == 4 ? permute_bytes(bits(2), bits(3), 0x40) : bits(2);
      return permute_bytes(permute_bytes(bits(0), bits(1), 0x40), upper, 0x5410);
    }
    // Cubic samples can overshoot. Scaling by 2^-149 rounds a level to a denormal whose bits are
    // that integer. A negative level keeps its sign bit, and so saturates to 0.
    const auto level = [&](int c) {
      return c < kChannels ? static_cast<int>(bits_of(sample.at[c] * 0x1p-149F)) : 0;
    };
    return pack_saturated(level(0), level(1), pack_saturated(level(2), level(3), 0));
  }

  template <class Target>
  static SUBTEXEL_DEVICE gpu::Vector<Target, kChannels> converted(const Sample& sample) {
    gpu::Vector<Target, kChannels> pixel;
    SUBTEXEL_UNROLL
    for (int c = 0; c < kChannels; ++c) pixel.at[c] = from_float<Target>(sample.at[c]);
    return pixel;
  }

  const DirectParams& params_;
  gpu::Tile first_;
  Point next_;            // the next pixel to go through a matrix
  std::uint8_t* target_;  // the next pixel to write
  int result_;            // that pixel's offset in shared memory, if kMeets
  int existing_;
};

}  // namespace subtexel::detail::gather
