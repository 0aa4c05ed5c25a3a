// Separable and two-dimensional weights on the CPU. Output rows are made four at a time, so that
// each vector that is loaded going down a column serves up to four outputs.
#include "engines/stencil/cpu/rows.hpp"
#include "engines/stencil/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/stencil/cpu/linear.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/elements-inl.hpp"
#include "engines/stencil/cpu/few_weights-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

constexpr int kRows = 4;
constexpr int kVectors = 2;
constexpr int kStep = kVectors * kLanes;
using Block = VF32[kRows][kVectors];

/// Adds a column of weights, `stride` apart, to a block. `rows` has taps + kRows - 1 entries. One
/// source row is held at a time, so that the sums stay in AVX2's 16 registers.
template <bool Centred, class T>
HWY_INLINE void add_column(const T* const* rows, int first, const float* weights, int stride,
                           int taps, const Block& bases, Block& sums) {
  const auto add_row = [&](int row, bool serves_all) HWY_ATTR __attribute__((always_inline)) {
    VF32 values[kVectors];
    for (int v = 0; v < kVectors; ++v) values[v] = load_as_float(rows[row] + first + v * kLanes);
    for (int r = 0; r < kRows; ++r) {
      if (!serves_all && (row < r || row - r >= taps)) continue;
      const VF32 weight = hn::Set(DF32(), weights[(row - r) * stride]);
      for (int v = 0; v < kVectors; ++v) {
        const VF32 value = Centred ? hn::Sub(values[v], bases[r][v]) : values[v];
        sums[r][v] = fused(weight, value, sums[r][v]);
      }
    }
  };
  HWY_UNROLL(3)
  for (int row = 0; row < kRows - 1; ++row) add_row(row, false);
  for (int row = kRows - 1; row < taps; ++row) add_row(row, true);
  HWY_UNROLL(3)
  for (int row = taps; row < taps + kRows - 1; ++row) {
    if (row >= kRows - 1) add_row(row, false);
  }
}

/// The definition of a pass, for one output.
template <class Read>
HWY_INLINE float weighted_sum(std::span<const float> weights, bool centred, const Read& read) {
  const float base = centred ? base_for(read(weights.size() / 2)) : 0;
  float sum = 0;
  for (std::size_t tap = 0; tap < weights.size(); ++tap)
    sum = std::fma(weights[tap], read(tap) - base, sum);
  return centred ? sum + base : sum;
}

template <bool Centred, class T>
void weigh_down(const T* const* rows, int begin, int end, std::span<const float> weights,
                float* results, std::ptrdiff_t pitch) {
  const auto taps = static_cast<int>(weights.size());
  if (end < kStep || !kConvertsInVectors<T>) {
    for (int r = 0; r < kRows; ++r) {
      for (int i = begin; i < end; ++i) {
        results[r * pitch + i] = weighted_sum(
            weights, Centred, [&](std::size_t tap) { return to_float((rows + r)[tap][i]); });
      }
    }
    return;
  }
  for (int next = begin; next < end; next += kStep) {
    const int first = std::min(next, end - kStep);
    Block bases;
    Block sums;
    for (int r = 0; r < kRows; ++r) {
      for (int v = 0; v < kVectors; ++v) {
        sums[r][v] = hn::Zero(DF32());
        bases[r][v] = bases_for(load_as_float(rows[taps / 2 + r] + first + v * kLanes));
      }
    }
    add_column<Centred>(rows, first, weights.data(), 1, taps, bases, sums);
    for (int r = 0; r < kRows; ++r) {
      for (int v = 0; v < kVectors; ++v) {
        hn::StoreU(Centred ? hn::Add(sums[r][v], bases[r][v]) : sums[r][v], DF32(),
                   results + r * pitch + first + v * kLanes);
      }
    }
  }
}

/// Writes whole blocks of vectors.
template <bool Centred>
void weigh_across(const float* padded, int count, int channels, std::span<const float> weights,
                  float* results) {
  constexpr int kWide = kRows * kVectors;
  const std::ptrdiff_t centre = std::ssize(weights) / 2 * channels;
  for (int first = 0; first < count; first += kWide * kLanes) {
    const float* taps = padded + first;
    VF32 bases[kWide];
    VF32 sums[kWide];
    for (int v = 0; v < kWide; ++v) {
      sums[v] = hn::Zero(DF32());
      bases[v] = bases_for(hn::LoadU(DF32(), taps + centre + v * kLanes));
    }
    for (const float weight : weights) {
      for (int v = 0; v < kWide; ++v) {
        const VF32 value = hn::LoadU(DF32(), taps + v * kLanes);
        sums[v] =
            fused(hn::Set(DF32(), weight), Centred ? hn::Sub(value, bases[v]) : value, sums[v]);
      }
      taps += channels;
    }
    for (int v = 0; v < kWide; ++v)
      hn::StoreU(Centred ? hn::Add(sums[v], bases[v]) : sums[v], DF32(),
                 results + first + v * kLanes);
  }
}

void write_row(const StencilJob& job, const BandRows& rows, int y, int first, int count,
               const float* results) {
  with_element<TypeSet::filter>(job.target.type, [&](auto element) HWY_ATTR {
    store_floats(results, count, rows.target<decltype(element)>(y) + first);
  });
}

/// With more taps than this, a row can take so long that it must be interruptible in parts.
constexpr int kLongWork = 1024;

/// Alternates the two passes in short stretches of a row, so that memory traffic overlaps the
/// arithmetic. The ends of a row are filtered horizontally last, since their border can only be
/// filled in once the vertical pass has finished the row.
template <bool Centred, class T>
void weigh_band(const StencilJob& job, const SeparableWeights& weights, const Band& band,
                Arena& arena) {
  constexpr int kStretch = 128;
  const BandRows rows(job, band, arena);
  const int count = job.row_elements();
  const std::ptrdiff_t pitch = rows.padded_pitch();
  const T** lines = arena.take<const T*>(job.size.height + kRows - 1);
  // The offset aligns the image's own elements, and so the vertical pass's stores, to cache lines.
  float* middle = arena.take<float>(kRows * pitch + 16) + (-rows.before() & 15);
  constexpr bool kMayBeFew = Centred && std::is_same_v<T, float> && HWY_TARGET != HWY_EMU128;
  const bool few = is_small_side(job.size.height) && is_small_side(job.size.width) &&
                   count >= kLanes && job.target.type == Type::float32;
  float fills[4] = {};
  for (int c = 0; c < job.source.channels; ++c) {
    fills[c] = weighted_sum(weights.down, Centred,
                            [&](std::size_t) { return to_float(job.fill_of<T>(c)); });
  }
  for (int top = band.begin; top < band.end; top += kRows) {
    allow_interrupt();
    for (int i = 0; i < job.size.height + kRows - 1; ++i) lines[i] = rows.source<T>(top, i);
    const auto go_across = [&](int first) HWY_ATTR {
      alignas(64) float results[kStretch];
      const int length = std::min(kStretch, count - first);
      for (int y = top; y < std::min(top + kRows, band.end); ++y) {
        const float* padded = middle + (y - top) * pitch + first;
        if constexpr (kMayBeFew) {
          if (few && length == kStretch) {
            with_small_side(job.size.width, [&](auto taps) HWY_ATTR {
              FewWeights<decltype(taps)::value, kRows>(weights.across.data())
                  .across(padded, kStretch, job.source.channels, rows.target<float>(y) + first);
            });
            continue;
          }
        }
        for (int i = first; i < first + length; i += 64 / int{sizeof(T)}) {
          rows.prefetch_source(y, job.size.height - 1, (i + 4 * kStretch) * int{sizeof(T)});
          rows.prefetch_target(y, (i + 2 * kStretch) * job.target.element_size);
        }
        weigh_across<Centred>(padded, length, job.source.channels, weights.across, results);
        write_row(job, rows, y, first, length, results);
      }
    };
    const auto go_down = [&](int first, int end) HWY_ATTR {
      float* results = middle + rows.before();
      if constexpr (kMayBeFew) {
        if (few) {
          return with_small_side(job.size.height, [&](auto taps) HWY_ATTR {
            FewWeights<decltype(taps)::value, kRows>(weights.down.data())
                .down(lines, first, end, results, pitch);
          });
        }
      }
      weigh_down<Centred>(lines, first, end, weights.down, results, pitch);
    };
    const int inner = round_up(rows.before(), kStretch);
    int next = inner;
    for (int first = 0; first < count; first += kStretch) {
      if (job.size.width + job.size.height > kLongWork) allow_interrupt();
      go_down(first, std::min(first + kStretch, count));
      for (; next + kStretch + rows.before() <= first; next += kStretch) go_across(next);
    }
    for (int r = 0; r < kRows; ++r) rows.pad(middle + r * pitch, [&](int c) { return fills[c]; });
    for (; next < count; next += kStretch) go_across(next);
    for (int first = 0; first < std::min(inner, count); first += kStretch) go_across(first);
  }
}

/// Computes kRows output rows from `top` on into `results`. Meanwhile it prefetches their target
/// rows, and the source rows that the next call adds.
template <class Height>
void correlate_rows(const StencilJob& job, const BandRows& rows, int top, Height height,
                    const float* const* lines, const float* weights, float* results,
                    std::ptrdiff_t pitch) {
  const Window size = job.size;
  const int channels = job.source.channels;
  for (int first = 0, count = job.row_elements(); first < count; first += kStep) {
    for (int r = 0; r < kRows; ++r) {
      rows.prefetch_source(top + kRows + r, height - 1, first * job.source.element_size);
      rows.prefetch_target(top + r, first * job.target.element_size);
    }
    if (job.area() > kLongWork) allow_interrupt();
    Block sums;
    for (auto& row : sums) {
      for (VF32& sum : row) sum = hn::Zero(DF32());
    }
    for (int x = 0; x < size.width; ++x)
      add_column<false>(lines, first + x * channels, weights + x, size.width, height, sums, sums);
    for (int r = 0; r < kRows; ++r) {
      for (int v = 0; v < kVectors; ++v)
        hn::Store(sums[r][v], DF32(), results + r * pitch + first + v * kLanes);
    }
  }
}

}  // namespace

void weigh_separably(const StencilJob& job, const SeparableWeights& weights, const Band& band,
                     Arena& arena) {
  with_element<TypeSet::filter>(job.source.type, [&](auto element) HWY_ATTR {
    using T = decltype(element);
    (weights.centred ? weigh_band<true, T> : weigh_band<false, T>)(job, weights, band, arena);
  });
}

// Two-dimensional weights. Source rows are converted to float32 and padded once, into a ring.
void correlate_band(const StencilJob& job, std::span<const float> weights, const Band& band,
                    Arena& arena) {
  const BandRows rows(job, band, arena);
  const std::ptrdiff_t pitch = rows.padded_pitch();
  const int held = job.size.height + kRows - 1;
  float* ring = arena.take<float>(held * pitch);
  const float** lines = arena.take<const float*>(held);
  float* results = arena.take<float>(kRows * pitch);
  for (int done = 0, loaded = 0; done < band.end - band.begin; done += kRows) {
    allow_interrupt();
    for (; loaded < done + held; ++loaded) {
      float* padded = ring + loaded % held * pitch;
      with_element<TypeSet::filter>(job.source.type, [&](auto element) HWY_ATTR {
        using T = decltype(element);
        load_floats(rows.source<T>(band.begin, loaded), job.row_elements(), padded + rows.before());
        rows.pad(padded, [&](int c) { return to_float(job.fill_of<T>(c)); });
      });
    }
    for (int i = 0; i < held; ++i) lines[i] = ring + (done + i) % held * pitch;
    const auto correlate = [&](auto height) HWY_ATTR {
      correlate_rows(job, rows, band.begin + done, height, lines, weights.data(), results, pitch);
    };
    if (is_small_side(job.size.height)) {
      with_small_side(job.size.height, correlate);
    } else {
      correlate(job.size.height);
    }
    for (int r = 0; r < std::min(kRows, band.end - band.begin - done); ++r)
      write_row(job, rows, band.begin + done + r, 0, job.row_elements(), results + r * pitch);
  }
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(weigh_separably);
HWY_EXPORT(correlate_band);

void weigh_separably_on_cpu(ContextState& state, const StencilJob& job,
                            const SeparableWeights& weights) {
  for_each_stencil_band(state, job, 1 + (job.size.width + job.size.height) / 8,
                        [&](const Band& band, Arena& arena) {
                          HWY_DYNAMIC_DISPATCH(weigh_separably)(job, weights, band, arena);
                        });
}

void correlate_on_cpu(ContextState& state, const StencilJob& job, std::span<const float> weights) {
  for_each_stencil_band(state, job, 1 + job.area() / 8, [&](const Band& band, Arena& arena) {
    HWY_DYNAMIC_DISPATCH(correlate_band)(job, weights, band, arena);
  });
}

}  // namespace subtexel::detail
#endif
