// The two ends of the direct kernels: a thread's points, and its stores.
#pragma once

#include "engines/gather/gpu/definition.hpp"
#include "engines/gather/gpu/kernels.hpp"

namespace subtexel::detail::gather {

/// Goes through a thread's pixels, `Count` at a time. With `Whole`, the tile is inside the target.
template <class Taps, int Count, bool Whole>
class ThreadPixels {
 public:
  SUBTEXEL_DEVICE explicit ThreadPixels(const DirectParams& params)
      : params_(params),
        first_(params.tiling.first_pixel()),
        next_{static_cast<double>(first_.column), static_cast<double>(first_.row)} {
    const Batch& target = params.job.target;
    target_ = target.data + first_.item * target.image_stride + first_.row * target.row_stride +
              first_.column * target.pixel_size();
    SUBTEXEL_NO_UNROLL
    for (; !Whole && existing_ > 0; --existing_) {
      const Offset last = pixel(existing_ - 1);
      if (last.x < target.width && last.y < target.height) break;
    }
  }

  [[nodiscard]] SUBTEXEL_DEVICE int item() const { return first_.item; }

  SUBTEXEL_DEVICE void find_points(int done, Point (&points)[Count]) {
    const Coordinates& from = params_.job.coordinates;
    const auto through_matrix = [&](const auto& transform) {
      from.matrices.visit(first_.item, [&](const Homography& matrix) {
        SUBTEXEL_UNROLL
        for (Point& point : points) {
          point = transform(matrix, next_.x, next_.y);
          if (!Whole) next_.x += params_.pixel_step.x;
          next_.y += params_.pixel_step.y;
        }
      });
    };
    if (from.kind == Coordinates::Kind::affine) {
      through_matrix([](const Homography& h, double x, double y) { return affine_point(h, x, y); });
    } else if (from.kind == Coordinates::Kind::perspective) {
      through_matrix(
          [](const Homography& h, double x, double y) { return perspective_point(h, x, y); });
    } else if (Whole || from.kind == Coordinates::Kind::pairs) {
      const Offset at = pixel(done);
      const std::uint8_t* next = from.points + at.y * from.strides.row + at.x * 8;
      gpu::Vector<float, 2> pairs[Count] = {};
      SUBTEXEL_UNROLL
      for (int i = 0; i < Count; ++i, next += params_.points_step) {
        if (Whole && params_.pairs_offset > 0) {
          pairs[i] = gpu::load_shared<gpu::Vector<float, 2>>(params_.offset_of_pair(done + i));
        } else if (exists(done + i)) {
          pairs[i] = gpu::load<gpu::Vector<float, 2>>(next);
        }
      }
      SUBTEXEL_UNROLL
      for (int i = 0; i < Count; ++i) points[i] = {pairs[i].at[0], pairs[i].at[1]};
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
    if (std::is_same_v<T, float> || (!Whole && params_.job.target.type == Type::float32)) {
      write_each([&](const Sample& sample, bool is_pixel) {
        if (is_pixel) store(target_, converted<float>(sample));
      });
    } else if (sizeof(T) == 1 && kChannels == 3 && is_in_whole_quads(done)) {
      const int place = first_.column & 3;
      write_each([&](const Sample& sample, bool is_pixel) {
        const std::uint32_t own = packed(sample);
        const std::uint32_t word = funnel_shift(own << 8, from_next_lane(own), 8 * place + 8);
        if (is_pixel && place < 3) store(target_ + place, word);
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

  [[nodiscard]] SUBTEXEL_DEVICE bool exists(int index) const { return Whole || index < existing_; }

  [[nodiscard]] SUBTEXEL_DEVICE Offset pixel(int index) const {
    const Offset step = params_.tiling.pixel_step;
    return {first_.column + (Whole ? 0 : index * step.x), first_.row + index * step.y};
  }

  // The same in all lanes of a warp.
  [[nodiscard]] SUBTEXEL_DEVICE bool is_in_whole_quads(int done) const {
    const int last_lane = (1 << params_.tiling.lanes_across_log2) - 1;
    return params_.words_of_rgb &&
           (Whole || (pixel(done + Count - 1).x | last_lane) < params_.job.target.width);
  }

  // Samples of bytes are finite and small, so a sum with 1.5 * 2^23 holds them in its low bits.
  static SUBTEXEL_DEVICE std::uint32_t packed(const Sample& sample) {
    using namespace gpu;
    const auto bits = [&](int c) { return c < kChannels ? bits_of(sample.at[c] + 0x1.8p23F) : 0; };
    if constexpr (Taps::kTaps <= 2) {
      const std::uint32_t upper = kChannels == 4 ? permute_bytes(bits(2), bits(3), 0x40) : bits(2);
      return permute_bytes(permute_bytes(bits(0), bits(1), 0x40), upper, 0x5410);
    }
    const auto level = [&](int c) { return static_cast<int>(bits(c) - bits_of(0x1.8p23F)); };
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
  Point next_;                       // the next pixel to go through a matrix
  std::uint8_t* target_;             // the next pixel to write
  int existing_ = kPixelsPerThread;  // those of the thread's pixels that are in the target
};

}  // namespace subtexel::detail::gather
