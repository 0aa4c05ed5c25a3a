// A pyramid step on the CPU. For each output row, five source rows are summed vertically, the sums
// are filtered horizontally at every pixel, and the even pixels are kept.
#include "engines/stencil/pyramid.hpp"

#include <bit>

#include "engines/stencil/cpu/rows.hpp"
#include "engines/stencil/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/stencil/cpu/pyramid.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

template <class T>
HWY_NOINLINE void go_down(const T* const (&rows)[5], int count, PyramidSum<T>* HWY_RESTRICT sums) {
  for (int i = 0; i < count; ++i) {
    PyramidSum<T> taps[5];
    for (int tap = 0; tap < 5; ++tap) taps[tap] = widened<PyramidSum<T>>(rows[tap][i]);
    sums[i] = smoothed(taps);
  }
}

// Filters at every pixel, since contiguous vectors are quicker than computing only the even ones.
template <class T>
HWY_NOINLINE void go_across(const PyramidSum<T>* sums, int count, std::ptrdiff_t step,
                            T* HWY_RESTRICT means) {
  for (int i = 0; i < count; ++i) {
    means[i] = pyramid_mean<T>(
        {sums[i], sums[i + step], sums[i + 2 * step], sums[i + 3 * step], sums[i + 4 * step]});
  }
}

// Each pixel is copied as a power of two of bytes, and the next pixel overwrites the excess. The
// last is copied exactly, so that nothing is written past the row.
template <int Bytes>
HWY_NOINLINE void keep_even_pixels(const std::uint8_t* pixels, int count,
                                   std::uint8_t* HWY_RESTRICT target) {
  constexpr std::size_t kWord = std::bit_ceil(unsigned{Bytes});
  for (int x = 0; x + 1 < count; ++x)
    std::memcpy(target + x * Bytes, pixels + 2 * x * Bytes, kWord);
  std::memcpy(target + (count - 1) * Bytes, pixels + 2 * (count - 1) * Bytes, Bytes);
}

template <class T>
void halve_band(const StencilJob& job, const Band& band, Arena& arena) {
  const BandRows rows(job, band, arena);
  auto* sums = arena.take<PyramidSum<T>>(rows.padded_pitch());
  T* means = arena.take<T>(rows.padded_pitch());
  const auto keep = with_channels(
      job.source.channels, [](auto count) { return keep_even_pixels<count() * int{sizeof(T)}>; });
  for (int y = band.begin; y < band.end; ++y) {
    allow_interrupt();
    const T* taps[5];
    for (int tap = 0; tap < 5; ++tap) taps[tap] = rows.source<T>(2 * y, tap);
    go_down(taps, job.row_elements(), sums + rows.before());
    rows.pad(sums, [](int /*channel*/) { return PyramidSum<T>{}; });
    go_across(sums, job.row_elements(), job.source.channels, means);
    keep(reinterpret_cast<const std::uint8_t*>(means), job.target.width,
         rows.target<std::uint8_t>(y));
  }
}

}  // namespace

void pyramid_band(const StencilJob& job, const Band& band, Arena& arena) {
  with_element<TypeSet::filter>(job.source.type,
                                [&]<class T>(T) { halve_band<T>(job, band, arena); });
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(pyramid_band);

void pyramid_step_on_cpu(ContextState& state, const StencilJob& job) {
  for_each_stencil_band(state, job, 6, [&](const Band& band, Arena& arena) {
    HWY_DYNAMIC_DISPATCH(pyramid_band)(job, band, arena);
  });
}

}  // namespace subtexel::detail
#endif
