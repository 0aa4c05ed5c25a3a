// The bilateral filter on the CPU. A band keeps a ring of padded rows of floats for each channel.
// For a stretch of pixels, each tap is one loop that finds the weights and one that adds them, and
// the compiler vectorises both. Weights are computed, since that is quicker than to gather them.
#include "engines/stencil/bilateral.hpp"

#include "engines/stencil/cpu/rows.hpp"
#include "engines/stencil/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/stencil/cpu/bilateral.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

constexpr int kStretch = 64;

class FloatRing {
 public:
  FloatRing(const Batch& images, std::int64_t item, int radius, Arena& arena)
      : images_(images),
        item_(item),
        radius_(radius),
        pitch_(round_up(images.width + 2 * radius + kStretch, kStretch) + kLanes),
        rows_(arena.take<float*>(2 * radius + 1)) {
    float* memory = arena.take<float>((2 * radius + 1) * images.channels * pitch_);
    for (int row = 0; row <= 2 * radius; ++row)
      rows_[row] = memory + row * images.channels * pitch_ + radius;
  }

  /// Row `y` becomes the lowest of the ring.
  void push(int y) const {
    std::rotate(rows_, rows_ + 1, rows_ + 2 * radius_ + 1);
    const int width = images_.width;
    for (int c = 0; c < images_.channels; ++c) {
      float* HWY_RESTRICT plane = rows_[2 * radius_] + c * pitch_;
      with_element<TypeSet::filter>(images_.type, [&]<class T>(T) HWY_ATTR {
        const T* row = row_of<T>(images_, item_, bordered(y, images_.height, Border::reflect101));
        with_channels(images_.channels, [&](auto step) HWY_ATTR {
          for (int x = 0; x < width; ++x) plane[x] = to_float(row[x * step + c]);
        });
      });
      for (int x = 1; x <= radius_; ++x) {
        plane[-x] = plane[bordered(-x, width, Border::reflect101)];
        plane[width - 1 + x] = plane[bordered(width - 1 + x, width, Border::reflect101)];
      }
      std::fill_n(plane + width + radius_, kStretch, 0.0F);
    }
  }

  /// The first channel at column `x`, `dy` rows from the middle one.
  [[nodiscard]] const float* at(int x, int dy) const { return rows_[radius_ + dy] + x; }
  /// The floats from one channel's plane to the next.
  [[nodiscard]] std::ptrdiff_t pitch() const { return pitch_; }
  [[nodiscard]] int channels() const { return images_.channels; }

 private:
  const Batch& images_;
  std::int64_t item_;
  int radius_;
  std::ptrdiff_t pitch_;
  float** rows_;
};

// Each weight is a long chain of dependent instructions, which fills a core's out-of-order queues.
// These options make g++ interleave the chains of several vectors.
#if !defined(__clang__)
#pragma GCC push_options
#pragma GCC optimize("schedule-insns", "sched-pressure")
#endif
template <int Channels>
HWY_NOINLINE HWY_FLATTEN void weigh_tap(const float* centres, const float* taps,
                                        std::ptrdiff_t pitch, Falloff colour, float spatial,
                                        float* HWY_RESTRICT weights) {
  for (int i = 0; i < kStretch; ++i) {
    float distance = fabsf(taps[i] - centres[i]);
    for (int c = 1; c < Channels; ++c)
      distance += fabsf(taps[c * pitch + i] - centres[c * pitch + i]);
    weights[i] = spatial * colour(distance * distance);
  }
}
#if !defined(__clang__)
#pragma GCC pop_options
#endif

struct DiscTap {
  int dx;
  int dy;
  float spatial;
};

class BilateralBand {
 public:
  BilateralBand(const StencilJob& job, const Bilateral& filter, const Band& band, Arena& arena)
      : job_(job),
        filter_(filter),
        colour_(filter.sigma_colour),
        radius_(job.size.width / 2),
        values_(job.source, band.item, radius_, arena),
        guide_(filter.is_guided() ? FloatRing(filter.guide, band.item, radius_, arena) : values_),
        weigh_(with_channels(guide_.channels(), [](auto count) { return weigh_tap<count()>; })) {
    const Falloff space(filter.sigma_space);
    for (int dx = -radius_; dx <= radius_; ++dx) {
      for (int dy = -disc_reach(radius_, dx); dy <= disc_reach(radius_, dx); ++dy)
        taps_.push_back({dx, dy, space(static_cast<float>(dx * dx + dy * dy))});
    }
  }

  template <class T>
  void run(const Band& band) const {
    const int channels = job_.source.channels;
    for (int y = band.begin - 2 * radius_; y < band.end; ++y) {
      values_.push(y + radius_);
      if (filter_.is_guided()) guide_.push(y + radius_);
      for (int x = 0; y >= band.begin && x < job_.source.width; x += kStretch) {
        allow_interrupt();
        T* target = row_of<T>(job_.target, band.item, y) + x * channels;
        const int count = std::min(kStretch, job_.source.width - x);
        if (filter_.has_holes) {
          filter_with_holes(x, count, target);
        } else {
          with_channels(channels, [&](auto known) { filter<T, known()>(x, count, target); });
        }
      }
    }
  }

 private:
  void weigh(int x, const DiscTap& tap, float* weights) const {
    weigh_(guide_.at(x, 0), guide_.at(x + tap.dx, tap.dy), guide_.pitch(), colour_, tap.spatial,
           weights);
  }

  template <class T, int Channels>
  HWY_NOINLINE HWY_FLATTEN void filter(int x, int count, T* target) const {
    HWY_ALIGN float weights[kStretch];
    HWY_ALIGN float totals[kStretch] = {};
    HWY_ALIGN float sums[Channels][kStretch] = {};
    const float* centres = values_.at(x, 0);
    const std::ptrdiff_t pitch = values_.pitch();
    for (const DiscTap& tap : taps_) {
      weigh(x, tap, weights);
      const float* values = values_.at(x + tap.dx, tap.dy);
      for (int i = 0; i < kStretch; ++i) {
        totals[i] += weights[i];
        for (int c = 0; c < Channels; ++c) {
          sums[c][i] = add_bilateral_tap<T>(sums[c][i], weights[i], values[c * pitch + i],
                                            bilateral_base<T>(centres[c * pitch + i]));
        }
      }
    }
    T means[kStretch * Channels];
    for (int i = 0; i < kStretch; ++i) {
      for (int c = 0; c < Channels; ++c)
        means[i * Channels + c] = bilateral_mean<T>(sums[c][i], totals[i], centres[c * pitch + i]);
    }
    std::copy_n(means, count * Channels, target);
  }

  template <class T>
  HWY_NOINLINE HWY_FLATTEN void filter_with_holes(int x, int count, T* target) const {
    HWY_ALIGN float weights[kStretch];
    BilateralHoleSum sums[kStretch];
    const Hole hole = filter_.hole;
    const bool is_guided = filter_.is_guided();
    for (const DiscTap& tap : taps_) {
      weigh(x, tap, weights);
      const float* values = values_.at(x + tap.dx, tap.dy);
      const float spatial = tap.spatial;
      for (int i = 0; i < kStretch; ++i)
        sums[i].add(weights[i], is_guided ? weights[i] : spatial, values[i], hole);
    }
    for (int i = 0; i < count; ++i)
      target[i] = sums[i].mean<T>(values_.at(x, 0)[i], is_guided, hole);
  }

  const StencilJob& job_;
  const Bilateral& filter_;
  Falloff colour_;
  int radius_;
  FloatRing values_;
  FloatRing guide_;
  decltype(&weigh_tap<1>) weigh_;
  std::vector<DiscTap> taps_;
};

}  // namespace

void bilateral_band(const StencilJob& job, const Bilateral& filter, const Band& band,
                    Arena& arena) {
  const BilateralBand rows(job, filter, band, arena);
  with_element<TypeSet::filter>(job.source.type, [&]<class T>(T) { rows.run<T>(band); });
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(bilateral_band);

void bilateral_on_cpu(ContextState& state, const StencilJob& job, const Bilateral& filter) {
  for_each_stencil_band(state, job, job.area(), [&](const Band& band, Arena& arena) {
    HWY_DYNAMIC_DISPATCH(bilateral_band)(job, filter, band, arena);
  });
}

}  // namespace subtexel::detail
#endif
