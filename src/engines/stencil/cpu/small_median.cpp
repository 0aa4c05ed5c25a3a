// The median network on the CPU, a vector of columns at a time, over a strip of padded keys.
// Unsigned integers are their own keys, so only the ends of their rows are copied.
#include "engines/stencil/cpu/rows.hpp"
#include "engines/stencil/kernels.hpp"
#include "engines/stencil/median_network.hpp"
#include "engines/stencil/order.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/stencil/cpu/small_median.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

// Each row of a strip is one stream for the hardware prefetcher. With 16 rows, a 3x3 median takes a
// third longer.
constexpr int kStripRows = 8;
constexpr int kMostSourceRows = kStripRows + 6;

template <class K>
struct KeyColumns {
  // This is the compiler's vector type, because the network is compiled for no particular Highway
  // target, and so may not call a target's functions.
  using Value [[gnu::vector_size(kVectorBytes)]] = K;

  static void sort(Value& low, Value& high) {
    const Value a = low;
    const Value b = high;
    low = a < b ? a : b;
    high = a < b ? b : a;
  }

  void read(int row, int tap, Value& keys) const {
    std::memcpy(&keys, sources[row] + first + tap * channels, sizeof keys);
  }

  void write(int row, const Value& keys) const {
    std::memcpy(targets[row] + first, &keys, sizeof keys);
  }

  const K* const* sources;  ///< sources[r][i] is the leftmost tap for targets[r][i]
  K* const* targets;
  int channels;
  int first;
};

/// `count` must be at least one vector of keys, since the last vector overlaps the one before it.
template <class K, int Size>
HWY_NOINLINE HWY_FLATTEN void find_medians(KeyColumns<K> columns, int count, int rows) {
  constexpr int kStep = kVectorBytes / sizeof(K);
  const int last = columns.first + count - kStep;
  for (int next = columns.first; next < last + kStep; next += kStep) {
    columns.first = std::min(next, last);
    for (int row = 0; row < rows; ++row) {
      __builtin_prefetch(columns.sources[row + Size - 1] + next + 4 * kStep);
      __builtin_prefetch(columns.targets[row] + next + 4 * kStep);
    }
    MedianColumn<KeyColumns<K>, Size>::run(columns, rows);
  }
}

template <class T>
class MedianBand {
 public:
  MedianBand(const StencilJob& job, const Band& band, Arena& arena)
      : job_(job), rows_(job, band, arena) {
    const std::ptrdiff_t pitch = rows_.padded_pitch() | 64;  // rows spread over the cache's sets
    K* memory = arena.take<K>((kMostSourceRows + kStripRows) * pitch);
    for (int r = 0; r < kMostSourceRows; ++r) keys_[r] = memory + r * pitch;
    for (int r = 0; r < kStripRows; ++r) medians_[r] = memory + (kMostSourceRows + r) * pitch;
  }

  void run_strip(int top, int height) const {
    allow_interrupt();
    const int count = job_.row_elements();
    const int edge = rows_.before();
    if constexpr (std::is_unsigned_v<T>) {
      if (height % 2 == 0 && count >= 2 * (kStep + edge)) {
        run_inside(top, height);
        return run_padded(top, height, {{0, edge}, {count - edge, count}});
      }
    }
    run_padded(top, height, {{0, count}});
  }

 private:
  using K = Key<T>;
  static constexpr int kStep = kVectorBytes / sizeof(K);

  void find(const KeyColumns<K>& columns, int count, int height) const {
    with_small_side(job_.size.width, [&](auto size) {
      find_medians<K, decltype(size)::value>(columns, std::max(count, kStep), round_up(height, 2));
    });
  }

  void run_inside(int top, int height) const {
    const K* sources[kMostSourceRows];
    K* targets[kStripRows];
    for (int r = 0; r < height + job_.size.height - 1; ++r) sources[r] = rows_.source<K>(top, r);
    for (int r = 0; r < height; ++r) targets[r] = rows_.target<K>(top + r) + rows_.before();
    find({sources, targets, job_.source.channels, 0}, job_.row_elements() - 2 * rows_.before(),
         height);
  }

  void run_padded(int top, int height, std::initializer_list<std::pair<int, int>> ranges) const {
    const int edge = rows_.before();
    for (int r = 0; r < height + job_.size.height - 1; ++r) {
      const T* row = rows_.source<T>(top, r);
      K* own = keys_[r] + edge;
      for (const auto& [begin, end] : ranges) {
        const int stop = std::min(end + edge, job_.row_elements());
        for (int i = std::max(begin - edge, 0); i < stop; ++i) own[i] = key_of(row[i]);
      }
      rows_.pad(keys_[r], [&](int c) { return key_of(job_.fill_of<T>(c)); });
    }
    for (const auto& [begin, end] : ranges) {
      find({keys_, medians_, job_.source.channels, begin}, end - begin, height);
      for (int r = 0; r < height; ++r) {
        T* row = rows_.target<T>(top + r);
        const K* own = medians_[r];
        for (int i = begin; i < end; ++i) row[i] = value_of<T>(own[i]);
      }
    }
  }

  const StencilJob& job_;
  BandRows rows_;
  K* keys_[kMostSourceRows] = {};
  K* medians_[kStripRows] = {};
};

}  // namespace

void small_median_band(const StencilJob& job, const Band& band, Arena& arena) {
  with_element<TypeSet::filter>(job.source.type, [&](auto element) {
    const MedianBand<decltype(element)> strips(job, band, arena);
    // On Zen 3, a 3x3 median gains more from fewer memory streams than from sharing more rows.
    const int rows = HWY_TARGET == HWY_AVX2 && job.size.width == 3 ? kStripRows / 2 : kStripRows;
    for (int top = band.begin; top < band.end; top += rows)
      strips.run_strip(top, std::min(rows, band.end - top));
  });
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
