// The general gather kernel, which takes any strides, filter and alpha, antialiasing, and lists of
// jobs. Each thread computes one output pixel from global memory.
#include "engines/gather/footprint.hpp"
#include "engines/gather/gpu/definition.hpp"
#include "engines/gather/gpu/kernels.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::gather {
namespace {

using namespace gpu;

/// Gives the same result as the definition, which reads its taps one after the other. For a plain
/// linear or nearest sample, this issues all loads before it uses any, so their latencies overlap.
template <class T>
SUBTEXEL_DEVICE Sample sample_quickly(const SampleSource& source, const std::uint8_t* origin,
                                      Point point) {
  const Position x = source.rounding(point.x);
  const Position y = source.rounding(point.y);
  const int taps = source.taps;
  const bool is_near = fabs(point.x) < kNear && fabs(point.y) < kNear;
  if (is_near &&
      sees_only_fill(source, taps, x.index - taps_before(taps), y.index - taps_before(taps)))
    return {{source.fill[0], source.fill[1], source.fill[2], source.fill[3]}};
  if (!is_near || taps > 2 || source.texture_weights || source.premultiply)
    return sample_anywhere<T>(source, origin, point);
  // Nearest reads its one tap four times, and its fractions are 0.
  const Strides strides = source.strides;
  const int columns[] = {bordered(x.index, source.width, source.border),
                         bordered(x.index + taps - 1, source.width, source.border)};
  const int rows[] = {bordered(y.index, source.height, source.border),
                      bordered(y.index + taps - 1, source.height, source.border)};
  const auto is_fill = [&](int tap) { return (rows[tap / 2] | columns[tap % 2]) < 0; };
  T values[4][4] = {};
  SUBTEXEL_UNROLL
  for (int tap = 0; tap < 4; ++tap) {
    const std::uint8_t* pixel =
        origin + rows[tap / 2] * strides.row + columns[tap % 2] * strides.pixel;
    SUBTEXEL_UNROLL
    for (int c = 0; c < 4; ++c) {
      if (c < source.channels && !is_fill(tap))
        values[c][tap] = load<T>(pixel + c * strides.channel);
    }
  }
  float across[2];
  float downwards[2];
  tap_weights(x.fraction, across);
  tap_weights(y.fraction, downwards);
  Sample sample{};
  SUBTEXEL_UNROLL
  for (int c = 0; c < 4; ++c) {
    if (c >= source.channels) break;
    const auto value = [&](int tap) {
      return is_fill(tap) ? source.fill[c] : to_float(values[c][tap]);
    };
    // Blends by the rules for floats, since the fill of an integer image may be NaN.
    const auto row = [&](int tap) {
      return blend<float>(across, {value(tap), value(tap + 1)}, x.fraction);
    };
    sample.at[c] = blend<float>(downwards, {row(0), row(2)}, y.fraction);
  }
  return sample;
}

/// A faster linear sampler for antialiasing, with no tests for a border. covers() says whether it
/// applies: the rows must be packed, and all taps of the footprint inside the source.
template <class T>
class InnerSampler {
 public:
  static SUBTEXEL_DEVICE bool covers(const SampleSource& source, const Footprint& footprint) {
    const auto is_inside = [&](double centre, double across, double down, int size) {
      const double reach =
          fabs(across) * footprint.across.reach + fabs(down) * footprint.down.reach;
      return centre - reach > 0.01 && centre + reach < size - 1.01;
    };
    return source.taps == 2 && !source.texture_weights && !source.premultiply &&
           source.channels != 2 && source.strides.channel == int{sizeof(T)} &&
           source.strides.pixel == source.channels * int{sizeof(T)} &&
           source.strides.row == static_cast<int>(source.strides.row) &&
           is_inside(footprint.centre.x, footprint.across.step.x, footprint.down.step.x,
                     source.width) &&
           is_inside(footprint.centre.y, footprint.across.step.y, footprint.down.step.y,
                     source.height);
  }

  SUBTEXEL_DEVICE InnerSampler(const SampleSource& source, const std::uint8_t* origin)
      : origin_(in_registers(origin)),
        rounding_(source.rounding),
        pitch_(static_cast<int>(source.strides.row)) {}

  template <int Channels>
  [[nodiscard]] SUBTEXEL_DEVICE Sample sample(Point point) const {
    constexpr int kSize = sizeof(T);
    const Position x = rounding_(point.x);
    const Position y = rounding_(point.y);
    const std::uint8_t* above =
        origin_ + (std::int64_t{y.index} * pitch_ + x.index * Channels * kSize);
    float across[2];
    float down[2];
    tap_weights(x.fraction, across);
    tap_weights(y.fraction, down);
    SUBTEXEL_UNROLL
    for (float& weight : across) weight *= kDenormal ? 0x1p126F : 1;
    Sample result{};
    SUBTEXEL_UNROLL
    for (int c = 0; c < Channels; ++c) {
      const auto row = [&](const std::uint8_t* first) {
        return blend<T>(across,
                        {value_at(first + c * kSize), value_at(first + (Channels + c) * kSize)},
                        x.fraction);
      };
      result.at[c] =
          blend<T>(down, {row(above), row(above + pitch_)}, y.fraction) * (kDenormal ? 0x1p23F : 1);
    }
    return result;
  }

 private:
  // See LoadedTaps::kDenormal.
  static constexpr bool kDenormal = std::is_unsigned_v<T>;

  static SUBTEXEL_DEVICE float value_at(const std::uint8_t* address) {
    if constexpr (kDenormal) {
      return float_with_bits(load<T>(address));
    } else {
      return to_float(load<T>(address));
    }
  }

  const std::uint8_t* origin_;
  Rounding rounding_;
  int pitch_;
};

template <class T, bool Averages>
struct GeneralGather {
  static constexpr int kMaxThreads = PixelGrid::kThreads;
  static constexpr int kMinBlocks = Averages ? 2 : 3;
  struct Params {
    ImageList<GatherJob> jobs;  ///< one job for a batch, or one for each image of a list
    PixelGrid grid;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    Tile pixel;
    if (!params.grid.find(pixel)) return;
    const GatherJob& job = params.jobs[pixel.item];
    pixel.item = params.jobs.index_in_entry(pixel.item);
    if (pixel.column >= job.target.width || pixel.row >= job.target.height) return;
    if constexpr (Averages) {
      store_sample<T>(job, pixel, average(job, pixel));
    } else {
      const Point point =
          point_of<GlobalReader>(job.coordinates, pixel.item, pixel.column, pixel.row);
      store_sample<T>(job, pixel, sample_quickly<T>(job.source, job.origin(pixel.item), point));
    }
  }

  static SUBTEXEL_DEVICE Sample average(const GatherJob& job, const Tile& pixel) {
    const Footprint footprint =
        footprint_of<GlobalReader>(job, pixel.item, pixel.column, pixel.row);
    const SampleSource& source = footprint.is_coarse ? job.coarse.source : job.source;
    const std::uint8_t* origin =
        (footprint.is_coarse ? job.coarse.images : job.images).origin(pixel.item);
    if (!InnerSampler<T>::covers(source, footprint)) {
      return sum_over(footprint,
                      [&](Point point) { return sample_quickly<T>(source, origin, point); });
    }
    const InnerSampler<T> sampler(source, origin);
    switch (source.channels) {
      case 1: return sum_over(footprint, [&](Point at) { return sampler.template sample<1>(at); });
      case 3: return sum_over(footprint, [&](Point at) { return sampler.template sample<3>(at); });
      default: return sum_over(footprint, [&](Point at) { return sampler.template sample<4>(at); });
    }
  }

  template <class Take>
  static SUBTEXEL_DEVICE Sample sum_over(const Footprint footprint, const Take& take) {
    // All samples but the outermost have one weight.
    const int reach = footprint.across.reach;
    const float inner = in_registers(footprint.across.weight(0));
    const float outer = in_registers(footprint.across.weight(reach));
    Sample total{};
    SUBTEXEL_NO_UNROLL
    for (int j = -footprint.down.reach; j <= footprint.down.reach; ++j) {
      Sample line{};
      SUBTEXEL_NO_UNROLL
      for (int i = -reach; i <= reach; ++i)
        add(i == reach || i == -reach ? outer : inner, take(footprint.point(i, j)), line);
      add(footprint.down.weight(j), line, total);
    }
    return total;
  }

  static SUBTEXEL_DEVICE void add(float weight, const Sample& sample, Sample& sum) {
    SUBTEXEL_UNROLL
    for (int c = 0; c < 4; ++c) sum.at[c] = fmaf(weight, sample.at[c], sum.at[c]);
  }
};

}  // namespace

void launch_general(Queue& queue, const ImageList<GatherJob>& jobs, const Batch& largest) {
  const PixelGrid grid(largest);
  with_element<TypeSet::filter>(jobs.first.source.type, [&](auto element) {
    using T = decltype(element);
    if (jobs.first.max_reach > 0)
      return launch<GeneralGather<T, true>>(queue, grid.shape(), {jobs, grid});
    launch<GeneralGather<T, false>>(queue, grid.shape(), {jobs, grid});
  });
}

}  // namespace subtexel::detail::gather
