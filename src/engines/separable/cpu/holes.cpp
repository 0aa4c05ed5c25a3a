// Images with holes on the CPU, one channel of one row at a time.
#include "engines/separable/holes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/separable/cpu/holes.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

template <class T>
HWY_NOINLINE HWY_FLATTEN void add_row(const T* row, std::ptrdiff_t step, double weight, Hole hole,
                                      int count, ValidSum* HWY_RESTRICT sums) {
  if (step == 1) {
    for (int x = 0; x < count; ++x) sums[x].add(weight, to_float(row[x]), hole);
  } else {
    for (int x = 0; x < count; ++x) sums[x].add(weight, to_float(row[x * step]), hole);
  }
}

template <class T>
// NOLINTNEXTLINE(performance-unnecessary-value-param): a copy, which no store can change.
HWY_FLATTEN void filter_row(const HolePasses passes, int item, int y, int c, ValidSum* columns) {
  const Batch& source = passes.source;
  std::fill_n(columns, source.width, ValidSum{});
  passes.down.for_each_tap(y, [&](double weight, int row) {
    allow_interrupt();
    add_row(&element_at<T>(source, {0, row, item}, c), source.pixel_stride / int{sizeof(T)}, weight,
            passes.hole, source.width, columns);
  });
  for (int x = 0; x < passes.target.width; ++x) {
    ValidSum sum;
    passes.across.for_each_tap(
        x, [&](double weight, int column) { sum.add(weight, columns[column]); });
    element_at<T>(passes.target, {x, y, item}, c) = sum.mean<T>(passes.hole);
  }
}

}  // namespace

void filter_band_with_holes(const HolePasses& passes, const Band& band, Arena& arena) {
  auto* columns = arena.take<ValidSum>(passes.source.width);
  with_element<TypeSet::filter>(passes.source.type, [&]<class T>(T) {
    for (int y = band.begin; y < band.end; ++y) {
      for (int c = 0; c < passes.source.channels; ++c)
        filter_row<T>(passes, static_cast<int>(band.item), y, c, columns);
    }
  });
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(filter_band_with_holes);

void filter_holes_on_cpu(ContextState& state, const HolePasses& passes) {
  const Batch& target = passes.target;
  const std::int64_t work =
      (passes.source.row_size() * passes.down.taps + target.row_size() * passes.across.taps) * 4;
  state.for_each_band(target.count(), target.height, 1, work * target.height,
                      [&](const Band& band, Arena& arena) {
                        HWY_DYNAMIC_DISPATCH(filter_band_with_holes)(passes, band, arena);
                      });
}

}  // namespace subtexel::detail
#endif
