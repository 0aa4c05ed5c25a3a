// The median network on the CPU, a vector of columns at a time, over a strip of padded keys.
#include "stencil/cpu/rows.hpp"
#include "stencil/kernels.hpp"
#include "stencil/median_network.hpp"
#include "stencil/order.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stencil/cpu/small_median.cpp"
#include <hwy/foreach_target.h>

#include "simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

constexpr int kStripRows = 16;

template <class K>
struct KeyColumns {
  using Value = hn::Vec<hn::ScalableTag<K>>;

  static void sort(Value& low, Value& high) {
    const Value least = hn::Min(low, high);
    high = hn::Max(low, high);
    low = least;
  }

  void read(int row, int tap, Value& keys) const {
    keys = hn::LoadU(hn::ScalableTag<K>(), source + row * pitch + tap * channels);
  }

  void write(int row, const Value& keys) const {
    hn::Store(keys, hn::ScalableTag<K>(), target + row * pitch);
  }

  const K* source;
  K* target;
  std::ptrdiff_t pitch;
  int channels;
};

template <class K, int Size>
HWY_NOINLINE HWY_FLATTEN void find_medians(KeyColumns<K> columns, int count, int rows) {
  constexpr int kStep = kVectorBytes / sizeof(K);
  for (; count > 0; count -= kStep, columns.source += kStep, columns.target += kStep)
    MedianColumn<KeyColumns<K>, Size>::run(columns, rows);
}

template <class T>
void run_band(const StencilJob& job, const Band& band, Arena& arena) {
  using K = Key<T>;
  const BandRows rows(job, band, arena);
  const int count = job.row_elements();
  const int halo = job.size.height - 1;
  const std::ptrdiff_t pitch = rows.padded_pitch() | 64;  // rows spread over the cache's sets
  K* keys = arena.take<K>((kStripRows + halo) * pitch);
  K* medians = arena.take<K>(kStripRows * pitch);
  for (int top = band.begin; top < band.end; top += kStripRows) {
    const int height = std::min(kStripRows, band.end - top);
    for (int r = 0; r < height + halo; ++r) {
      const T* row = rows.source<T>(top, r);
      K* own = keys + r * pitch + rows.before();
      for (int i = 0; i < count; ++i) own[i] = key_of(row[i]);
      rows.pad(keys + r * pitch, [&](int c) { return key_of(job.fill_of<T>(c)); });
    }
    with_small_side(job.size.width, [&](auto size) {
      find_medians<K, decltype(size)::value>({keys, medians, pitch, job.source.channels}, count,
                                             round_up(height, 2));
    });
    for (int r = 0; r < height; ++r) {
      T* row = rows.target<T>(top + r);
      const K* own = medians + r * pitch;
      for (int i = 0; i < count; ++i) row[i] = value_of<T>(own[i]);
    }
  }
}

}  // namespace

void small_median_band(const StencilJob& job, const Band& band, Arena& arena) {
  with_filter_element(job.source.type,
                      [&](auto element) { run_band<decltype(element)>(job, band, arena); });
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(small_median_band);

void small_median_on_cpu(ContextState& state, const StencilJob& job) {
  for_each_stencil_band(state, job, job.area() / 8, [&](const Band& band, Arena& arena) {
    HWY_DYNAMIC_DISPATCH(small_median_band)(job, band, arena);
  });
}

}  // namespace subtexel::detail
#endif
