// The fast gather kernels. Pixels whose taps cross a border fall back on the definition, at the
// very end: a call anywhere else would spill the registers of the whole kernel.
#include "gather/gpu/readers.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::gather {
namespace {

using namespace gpu;

/// `pixels` has a bit for each of this thread's.
template <class T>
SUBTEXEL_OUT_OF_LINE void gather_border_pixels(const DirectParams& params, unsigned pixels) {
  const Batch& target = params.job.target;
  for (Tile pixel = params.tiling.first_pixel(); pixels != 0; pixels >>= 1) {
    if (pixel.column >= target.width || pixel.row >= target.height) return;
    if ((pixels & 1) != 0) gather_pixel<T>(params.job, pixel);
    pixel.column += params.tiling.pixel_step.x;
    pixel.row += params.tiling.pixel_step.y;
  }
}

template <class Taps>
class DirectGather {
 public:
  static constexpr int kMaxThreads = kThreads;
  static constexpr int kMinBlocks = sizeof(Taps) <= 16 ? 5 : 4;
  using Params = DirectParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    DirectGather thread(params);
    unsigned at_border = 0;  // a bit for each pixel
    SUBTEXEL_NO_UNROLL
    for (int done = 0; done < kPixelsPerThread; done += kInFlight)
      at_border |= thread.run_group(done) << done;
    sync_warp();  // a neighbour's word may hold bytes of these pixels
    if (at_border != 0) gather_border_pixels<T>(params, at_border);
  }

 private:
  using T = typename Taps::Element;
  static constexpr int kChannels = Taps::kChannels;
  // As many as the registers hold.
  static constexpr int kInFlight = sizeof(Taps) <= 24 ? 4 : (sizeof(Taps) <= 48 ? 2 : 1);
  static constexpr unsigned kAll = (1U << kInFlight) - 1;
  using Fixed = Rounding::Fixed;

  SUBTEXEL_DEVICE explicit DirectGather(const Params& params)
      : params_(params),
        first_(params.tiling.first_pixel()),
        next_{static_cast<double>(first_.column), static_cast<double>(first_.row)},
        origin_(params.job.origin(first_.item)) {
    const Batch& target = params.job.target;
    target_ = target.data + first_.item * target.image_stride + first_.row * target.row_stride +
              first_.column * target.pixel_size();
    SUBTEXEL_NO_UNROLL
    for (; existing_ > 0; --existing_) {
      const Offset last = pixel(existing_ - 1);
      if (last.x < target.width && last.y < target.height) break;
    }
  }

  [[nodiscard]] SUBTEXEL_DEVICE Offset pixel(int index) const {
    const Offset step = params_.tiling.pixel_step;
    return {first_.column + index * step.x, first_.row + index * step.y};
  }

  // Returns a bit for each pixel that is left to the definition.
  SUBTEXEL_DEVICE unsigned run_group(int done) {
    const SampleSource& source = params_.job.source;
    Point points[kInFlight];
    find_points(done, points);
    Fixed xs[kInFlight];
    Fixed ys[kInFlight];
    bool all_inside = true;
    SUBTEXEL_UNROLL
    for (int i = 0; i < kInFlight; ++i) {
      xs[i] = source.rounding.fixed(points[i].x);
      ys[i] = source.rounding.fixed(points[i].y);
      xs[i].index -= taps_before(Taps::kTaps);
      ys[i].index -= taps_before(Taps::kTaps);
      all_inside &= is_inside(points[i], xs[i].index, ys[i].index);
    }
    unsigned fills = 0;
    unsigned at_border = 0;
    if (!all_inside) {
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInFlight; ++i) {
        if (source.border == Border::wrap) {
          xs[i].index = wrapped_once(xs[i].index, source.width);
          ys[i].index = wrapped_once(ys[i].index, source.height);
        }
        if (is_inside(points[i], xs[i].index, ys[i].index)) continue;
        const bool is_fill = sees_only_fill(source, Taps::kTaps, xs[i].index, ys[i].index);
        fills |= (is_fill ? 1U : 0U) << i;
        at_border |= (is_fill ? 0U : 1U) << i;
        // It reads a pixel that is inside, so that the loads need no branches.
        xs[i].index = params_.margin;
        ys[i].index = 0;
      }
    }
    Sample samples[kInFlight] = {};
    if (fills != kAll) blend_group(xs, ys, samples);
    if (fills != 0) {
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInFlight; ++i) {
        if ((fills >> i & 1) != 0)
          samples[i] = {{source.fill[0], source.fill[1], source.fill[2], source.fill[3]}};
      }
    }
    write_group(done, samples);
    return at_border;
  }

  [[nodiscard]] SUBTEXEL_DEVICE bool is_inside(Point point, int x, int y) const {
    return (fabs(point.x) < kNear) & (fabs(point.y) < kNear) &
           (unsigned(x) - unsigned(params_.margin) < unsigned(params_.span.x)) &
           (unsigned(y) < unsigned(params_.span.y));
  }

  SUBTEXEL_DEVICE void find_points(int done, Point (&points)[kInFlight]) {
    const Coordinates& from = params_.job.coordinates;
    const auto through_matrix = [&](const auto& transform) {
      SUBTEXEL_UNROLL
      for (Point& point : points) {
        point = transform(from.matrix(first_.item), next_.x, next_.y);
        next_ = {next_.x + params_.pixel_step.x, next_.y + params_.pixel_step.y};
      }
    };
    if (from.kind == Coordinates::Kind::affine) {
      through_matrix([](const Homography& h, double x, double y) { return affine_point(h, x, y); });
    } else if (from.kind == Coordinates::Kind::pairs) {
      const Offset at = pixel(done);
      const std::uint8_t* next = from.points + at.y * from.strides.row + at.x * 8;
      Vector<float, 2> pairs[kInFlight] = {};
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInFlight; ++i, next += params_.points_step) {
        if (done + i < existing_) pairs[i] = load<Vector<float, 2>>(next);
      }
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInFlight; ++i) points[i] = {pairs[i].at[0], pairs[i].at[1]};
    } else if (from.kind == Coordinates::Kind::perspective) {
      through_matrix(
          [](const Homography& h, double x, double y) { return perspective_point(h, x, y); });
    } else {
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInFlight; ++i) {
        const Offset at = pixel(done + i);
        points[i] = done + i < existing_ ? stored_point<GlobalReader>(from, at.x, at.y) : Point{};
      }
    }
  }

  // The bits of an integer below 2^24 are the float32 of that many times 2^-149.
  static SUBTEXEL_DEVICE Position position_of(Fixed fixed) {
    return {fixed.index, float_with_bits(static_cast<unsigned>(fixed.fraction)) * 0x1p125F};
  }

  SUBTEXEL_DEVICE void blend_group(const Fixed (&xs)[kInFlight], const Fixed (&ys)[kInFlight],
                                   Sample (&samples)[kInFlight]) const {
    Taps taps[kInFlight];
    SUBTEXEL_UNROLL
    for (int i = 0; i < kInFlight; ++i)
      taps[i].fetch(params_, origin_, position_of(xs[i]), position_of(ys[i]));
    if (Taps::is_special(params_)) {
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInFlight; ++i) samples[i] = taps[i].template finish<true>();
    } else {
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInFlight; ++i) samples[i] = taps[i].template finish<false>();
    }
  }

  SUBTEXEL_DEVICE void write_group(int done, const Sample (&samples)[kInFlight]) {
    const auto write_each = [&](const auto& write) {
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInFlight; ++i, target_ += params_.target_step)
        write(samples[i], done + i < existing_);
    };
    if (std::is_same_v<T, float> || params_.job.target.type == Type::float32) {
      write_each([&](const Sample& sample, bool exists) {
        if (exists) store(target_, converted<float>(sample));
      });
    } else if (sizeof(T) == 1 && kChannels == 3 && is_in_whole_quads(done)) {
      const int place = first_.column & 3;
      write_each([&](const Sample& sample, bool exists) {
        const std::uint32_t own = packed(sample);
        const std::uint32_t word = funnel_shift(own << 8, from_next_lane(own), 8 * place + 8);
        if (exists && place < 3) store(target_ + place, word);
      });
    } else if (sizeof(T) == 1 && kChannels == 4) {
      write_each([&](const Sample& sample, bool exists) {
        if (exists) store(target_, packed(sample));
      });
    } else {
      write_each([&](const Sample& sample, bool exists) {
        if (exists) store(target_, converted<T>(sample));
      });
    }
  }

  // The same in all lanes of a warp.
  [[nodiscard]] SUBTEXEL_DEVICE bool is_in_whole_quads(int done) const {
    const int last_lane = (1 << params_.tiling.lanes_across_log2) - 1;
    return params_.words_of_rgb &&
           (pixel(done + kInFlight - 1).x | last_lane) < params_.job.target.width;
  }

  // Samples of bytes are finite and small, so a sum with 1.5 * 2^23 holds them in its low bits.
  static SUBTEXEL_DEVICE std::uint32_t packed(const Sample& sample) {
    const auto bits = [&](int c) { return c < kChannels ? bits_of(sample.at[c] + 0x1.8p23F) : 0; };
    if constexpr (Taps::kTaps <= 2) {
      return permute_bytes(permute_bytes(bits(0), bits(1), 0x40),
                           permute_bytes(bits(2), bits(3), 0x40), 0x5410);
    }
    const auto level = [&](int c) { return static_cast<int>(bits(c) - bits_of(0x1.8p23F)); };
    return pack_saturated(level(0), level(1), pack_saturated(level(2), level(3), 0));
  }

  template <class Target>
  static SUBTEXEL_DEVICE Vector<Target, kChannels> converted(const Sample& sample) {
    Vector<Target, kChannels> pixel;
    SUBTEXEL_UNROLL
    for (int c = 0; c < kChannels; ++c) pixel.at[c] = from_float<Target>(sample.at[c]);
    return pixel;
  }

  const Params& params_;
  Tile first_;
  Point next_;  // the next pixel to go through a matrix
  const std::uint8_t* origin_;
  std::uint8_t* target_;             // the next pixel to write
  int existing_ = kPixelsPerThread;  // those of the thread's pixels that are in the target
};

template <class T, int Channels>
void launch_for(Queue& queue, const DirectParams& params) {
  const LaunchShape shape{params.tiling.grid.blocks(params.job.target.count()), kThreads};
  if constexpr (Channels != 3 && !std::is_same_v<T, Half>) {
    if (params.texture != 0)
      return launch<DirectGather<FilteredTexel<T, Channels>>>(queue, shape, params);
  }
  switch (params.job.source.taps) {
    case 1: return launch<DirectGather<LoadedTaps<T, Channels, 1>>>(queue, shape, params);
    case 2: return launch<DirectGather<LoadedTaps<T, Channels, 2>>>(queue, shape, params);
    default: return launch<DirectGather<LoadedTaps<T, Channels, 4>>>(queue, shape, params);
  }
}

}  // namespace

void launch_direct(Queue& queue, const DirectParams& params) {
  with_element(params.job.source.type, [&](auto element) {
    with_channels(params.job.source.channels, [&](auto channels) {
      launch_for<decltype(element), decltype(channels)::value>(queue, params);
    });
  });
}

}  // namespace subtexel::detail::gather
