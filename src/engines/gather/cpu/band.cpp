// The gather engine on the CPU. For each stretch of an output row, it finds the source points,
// samples them into planes of floats, and converts and stores those. A band is walked in tiles one
// stretch wide, so that the source rows under a slanted stretch are still cached for the stretch
// below it.
#include <optional>

#include "base/cpu/rows.hpp"
#include "engines/gather/cpu/stretch.hpp"
#include "engines/gather/footprint.hpp"
#include "engines/gather/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/gather/cpu/band.cpp"
#include <hwy/foreach_target.h>

#include "engines/gather/cpu/picker-inl.hpp"
#include "engines/gather/cpu/sampler-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

/// Converts and interleaves whole vectors of pixels.
template <class T>
void pack_planes(const Planes& planes, int channels, int count, void* pixels) {
  using Bits = hwy::UnsignedFromSize<sizeof(T)>;
  const hn::ScalableTag<Bits> d;
  constexpr int kStep = kVectorBytes / sizeof(T);
  alignas(64) T elements[4][kStretch];
  for (int c = 0; c < channels; ++c)
    store_floats(planes.at[c], round_up(count, kStep), elements[c]);
  for (int i = 0; i < count; i += kStep) {
    const auto plane = [&](int c) HWY_ATTR {
      return hn::Load(d, reinterpret_cast<const Bits*>(elements[c] + i));
    };
    Bits* out = static_cast<Bits*>(pixels) + i * channels;
    switch (channels) {
      case 1: hn::StoreU(plane(0), d, out); break;
      case 2: hn::StoreInterleaved2(plane(0), plane(1), d, out); break;
      case 3: hn::StoreInterleaved3(plane(0), plane(1), plane(2), d, out); break;
      default: hn::StoreInterleaved4(plane(0), plane(1), plane(2), plane(3), d, out);
    }
  }
}

class GatherBand {
 public:
  GatherBand(const GatherJob& job, const Band& band)
      : job_(job),
        band_(band),
        item_(static_cast<int>(band.item)),
        picker_(job, item_),
        sampler_(job.images, job.source, item_),
        pack_(with_element<TypeSet::filter>(
            job.target.type, [](auto element) { return pack_planes<decltype(element)>; })) {
    if (job.coarse.images.data != nullptr)
      coarse_sampler_.emplace(job.coarse.images, job.coarse.source, item_);
  }

  void run() {
    constexpr int kTileRows = 128;
    for (int top = band_.begin; top < band_.end; top += kTileRows) {
      for (int left = 0; left < job_.target.width; left += kStretch) {
        allow_interrupt();
        const int count = std::min(kStretch, job_.target.width - left);
        for (int y = top; y < std::min(top + kTileRows, band_.end); ++y) {
          if (picker_.suits() && pick(left, y, count)) continue;
          if (job_.max_reach > 0) {
            average(left, y, count);
          } else {
            find_points(left, y, count);
            sampler_.sample(points_, count, planes_);
            sampler_.prefetch_below(count);
          }
          write(left, y, count);
        }
      }
    }
  }

 private:
  bool pick(int left, int y, int count) {
    if (job_.coordinates.kind == Coordinates::Kind::affine)
      return picker_.pick(job_.coordinates.matrices[item_], left, y, count, pixel_at(left, y));
    find_points(left, y, count);
    return picker_.pick(points_, count, pixel_at(left, y));
  }

  [[nodiscard]] std::uint8_t* pixel_at(int x, int y) const {
    return job_.target.origin(band_.item) + y * job_.target.row_stride +
           x * job_.target.pixel_stride;
  }

  void find_points(int left, int y, int count) {
    const Coordinates& from = job_.coordinates;
    const auto set_all = [&](const auto& point_at) HWY_ATTR {
      double* HWY_RESTRICT xs = points_.x;
      double* HWY_RESTRICT ys = points_.y;
      for (int i = 0; i < count; ++i) {
        const Point point = point_at(left + i);
        xs[i] = point.x;
        ys[i] = point.y;
      }
    };
    const Homography matrix = from.matrices[item_];
    if (from.kind == Coordinates::Kind::affine) {
      set_all([&](int x) HWY_ATTR { return affine_point(matrix, x, y); });
    } else if (from.kind == Coordinates::Kind::perspective) {
      set_all([&](int x) HWY_ATTR { return perspective_point(matrix, x, y); });
    } else if (from.kind == Coordinates::Kind::pairs) {
      const auto* pairs = reinterpret_cast<const float*>(from.points + y * from.strides.row);
      for (int i = 0; i < 2 * count; i += 16)
        __builtin_prefetch(from.points + (y + 2) * from.strides.row + 8 * left + 4 * i);
      set_all([&](std::ptrdiff_t x) HWY_ATTR { return Point{pairs[2 * x], pairs[2 * x + 1]}; });
    } else {
      set_all([&](int x) HWY_ATTR { return stored_point<PlainReader>(from, x, y); });
    }
  }

  HWY_NOINLINE void average(int left, int y, int count) {
    for (int first = 0; first < count; first += kLanes) {
      const int lanes = std::min(kLanes, count - first);
      Footprint footprints[kLanes];
      for (int lane = 0; lane < kLanes; ++lane) {
        footprints[lane] =
            footprint_of<PlainReader>(job_, item_, left + first + std::min(lane, lanes - 1), y);
      }
      average_from(sampler_, false, footprints, first);
      if (coarse_sampler_) average_from(*coarse_sampler_, true, footprints, first);
    }
  }

  // Averages a vector of footprints, with one in each lane, and keeps the results of those that lie
  // in this sampler's image. All lanes step through the samples of the largest footprint, and add()
  // masks out the samples that are beyond a lane's own.
  void average_from(StretchSampler& sampler, bool is_coarse, const Footprint (&footprints)[kLanes],
                    int first) {
    int across = -1;
    int down = -1;
    for (const Footprint& footprint : footprints) {
      if (footprint.is_coarse != is_coarse) continue;
      across = std::max(across, footprint.across.reach);
      down = std::max(down, footprint.down.reach);
    }
    const VF32 zero = hn::Zero(DF32());  // on NEON, {} leaves a vector undefined
    VF32 totals[4] = {zero, zero, zero, zero};
    for (int j = -down; j <= down; ++j) {
      if (across > 0) allow_interrupt();
      VF32 line[4] = {zero, zero, zero, zero};
      for (int i = -across; i <= across; ++i) {
        for (int lane = 0; lane < kLanes; ++lane) {
          const Point point = footprints[lane].point(i, j);
          points_.x[lane] = point.x;
          points_.y[lane] = point.y;
        }
        sampler.sample(points_, kLanes, samples_);
        VF32 values[4];
        for (int c = 0; c < 4; ++c) values[c] = hn::Load(DF32(), samples_.at[c]);
        add(footprints, &Footprint::across, i, values, line);
      }
      add(footprints, &Footprint::down, j, line, totals);
    }
    for (int c = 0; c < 4; ++c) {
      hn::Store(totals[c], DF32(), samples_.at[c]);
      for (int lane = 0; lane < kLanes; ++lane) {
        if (footprints[lane].is_coarse == is_coarse)
          planes_.at[c][first + lane] = samples_.at[c][lane];
      }
    }
  }

  static HWY_INLINE void add(const Footprint* footprints, FootprintSide Footprint::*side,
                             int sample, const VF32 (&values)[4], VF32 (&sums)[4]) {
    float weights[kLanes];
    for (int lane = 0; lane < kLanes; ++lane)
      weights[lane] = (footprints[lane].*side).weight(sample);
    const VF32 weight = hn::LoadU(DF32(), weights);
    const auto within = hn::Gt(weight, hn::Zero(DF32()));
    for (int c = 0; c < 4; ++c)
      sums[c] = hn::IfThenElse(within, fused(weight, values[c], sums[c]), sums[c]);
  }

  void write(int left, int y, int count) {
    const Batch& target = job_.target;
    const int last = target.channels - 1;
    for (int c = 0; job_.source.premultiply && c < last; ++c) {
      for (int i = 0; i < count; ++i)
        planes_.at[c][i] = unpremultiply(planes_.at[c][i], planes_.at[last][i]);
    }
    std::uint8_t* first = pixel_at(left, y);
    if (count == kStretch && target.packed_rows()) {
      for (int byte = 0; byte < kStretch * target.pixel_size(); byte += 64) {
        __builtin_prefetch(first + 4 * target.row_stride + byte, 1);
      }
      return pack_(planes_, target.channels, count, first);
    }
    float packed[4 * kStretch];
    pack_(planes_, target.channels, count, packed);
    scatter_pixels(packed, count, target, first);
  }

  const GatherJob& job_;
  Band band_;
  int item_;
  StretchPicker picker_;
  StretchSampler sampler_;
  std::optional<StretchSampler> coarse_sampler_;
  decltype(&pack_planes<float>) pack_;
  StretchPoints points_{};
  Planes planes_{};
  Planes samples_{};
};

}  // namespace

void gather_band(const GatherJob& job, const Band& band) { GatherBand(job, band).run(); }

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(gather_band);

void sample_by_definition(const SampleSource& source, const std::uint8_t* origin, Point point,
                          float (&texel)[4]) {
  sample_any<PlainReader>(source, origin, point.x, point.y, texel);
}

void gather_on_cpu(ContextState& state, const GatherJob& job) {
  const Batch& target = job.target;
  const std::int64_t work =
      target.row_size() * target.height * (job.max_reach > 0 ? 16 : 2) * job.source.taps;
  state.for_each_band(target.count(), target.height, 1, work,
                      [&](const Band& band, Arena& /*arena*/) {
                        HWY_DYNAMIC_DISPATCH(gather_band)(job, band);
                      });
}

}  // namespace subtexel::detail
#endif
