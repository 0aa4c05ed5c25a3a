// Each band sums the columns above it for itself, so that bands need not wait for each other.
#include "engines/stencil/cpu/rows.hpp"
#include "engines/stencil/kernels.hpp"
#include "engines/stencil/sums.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/stencil/cpu/integral.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

template <class Sum, class Target>
HWY_NOINLINE void sum_across(const Sum* columns, int count, int channels, Target* target) {
  for (int c = 0; c < channels; ++c) {
    Sum sum = 0;
    target[c] = 0;
    for (int i = c; i < count; i += channels) {
      sum += columns[i];
      target[i + channels] = from_sum<Target>(sum);
    }
  }
}

template <class T>
void run_band(const StencilJob& job, const Band& band, Arena& arena) {
  using Sum = WideSum<T>;
  const BandRows rows(job, band, arena);
  const int count = job.row_elements();
  Sum* columns = arena.take<Sum>(count);
  std::fill_n(columns, count, Sum{});
  for (int y = 0; y < band.end; ++y) {
    allow_interrupt();
    if (y > 0) {
      const T* row = rows.source<T>(y - 1, 0);
      for (int i = 0; i < count; ++i) columns[i] += widened<Sum>(row[i]);
    }
    if (y < band.begin) continue;
    with_element<TypeSet::sum>(job.target.type, [&](auto element) {
      sum_across(columns, count, job.source.channels, rows.target<decltype(element)>(y));
    });
  }
}

}  // namespace

void integral_band(const StencilJob& job, const Band& band, Arena& arena) {
  with_element<TypeSet::filter>(
      job.source.type, [&](auto element) { run_band<decltype(element)>(job, band, arena); });
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(integral_band);

void integral_on_cpu(ContextState& state, const StencilJob& job) {
  for_each_stencil_band(state, job, 1, [&](const Band& band, Arena& arena) {
    HWY_DYNAMIC_DISPATCH(integral_band)(job, band, arena);
  });
}

}  // namespace subtexel::detail
#endif
