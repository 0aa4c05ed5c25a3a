// Maps of single elements and pixels on the CPU, as loops that the compiler vectorises.
#include "engines/pointwise/colour_spaces.hpp"
#include "engines/pointwise/comparison.hpp"
#include "engines/pointwise/kernels.hpp"
#include "engines/pointwise/sensor_bits.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/pointwise/cpu/maps.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/planes-inl.hpp"
#include "runtime/pixel_stages-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

template <class Task>
void for_each_row(ContextState& state, const Batch& target, int work_for_byte, const Task& task) {
  state.for_each_row(target.count(), target.height,
                     work_for_byte * target.row_size() * target.height, task);
}

template <class T>
HWY_NOINLINE void compare_row(Comparison<T> compare, const T* HWY_RESTRICT row,
                              const T* HWY_RESTRICT base, int count,
                              std::uint8_t* HWY_RESTRICT target) {
  if (base == nullptr) {
    for (int i = 0; i < count; ++i) target[i] = compare(row[i]);
  } else {
    for (int i = 0; i < count; ++i) target[i] = compare(row[i], base[i]);
  }
}

template <class From, class To>
HWY_NOINLINE void stretch_row(const From* HWY_RESTRICT row, float white, int count,
                              To* HWY_RESTRICT target) {
  for (int i = 0; i < count; ++i) target[i] = stretched<To>(row[i], white);
}

constexpr int kStretch = 256;

/// Maps kStretch pixels, which are split into three planes so that the map vectorises. `read_first`
/// and `written_first` are 2 to swap red and blue on that side, and otherwise 0.
template <class T, class Map>
HWY_NOINLINE HWY_FLATTEN void map_stretch(const T* source, int read_first, int written_first,
                                          T* target) {
  using Bits = hwy::UnsignedFromSize<sizeof(T)>;
  const hn::ScalableTag<Bits> d;
  constexpr int kStep = kVectorBytes / sizeof(T);
  HWY_ALIGN Bits planes[3][kStretch];
  hn::Vec<decltype(d)> v[3];
  for (int x = 0; x < kStretch; x += kStep) {
    __builtin_prefetch(source + 3 * (x + 2 * kStretch));
    load_planes(d, reinterpret_cast<const Bits*>(source) + 3 * x, v);
    for (int c = 0; c < 3; ++c) hn::Store(v[c], d, planes[c == 1 ? 1 : c ^ read_first] + x);
  }
  for (int x = 0; x < kStretch; ++x) {
    T pixel[] = {std::bit_cast<T>(planes[0][x]), std::bit_cast<T>(planes[1][x]),
                 std::bit_cast<T>(planes[2][x])};
    Map{}(pixel);
    for (int c = 0; c < 3; ++c) planes[c][x] = std::bit_cast<Bits>(pixel[c]);
  }
  for (int x = 0; x < kStretch; x += kStep) {
    for (int c = 0; c < 3; ++c) v[c] = hn::Load(d, planes[c == 1 ? 1 : c ^ written_first] + x);
    store_planes(v, d, reinterpret_cast<Bits*>(target) + 3 * x);
  }
}

void compare(ContextState& state, const ThresholdJob& job) {
  with_element<TypeSet::filter>(job.source.type, [&]<class T>(T) {
    for_each_row(state, job.target, 2, [&](std::int64_t item, int y) {
      compare_row(Comparison<T>(job, item), row_of<T>(job.source, item, y),
                  job.base.data == nullptr ? nullptr : row_of<T>(job.base, item, y),
                  job.target.width, row_of<std::uint8_t>(job.target, item, y));
    });
  });
}

void stretch(ContextState& state, const StretchJob& job) {
  with_stretched_types(job, [&]<class From, class To>(From, To) {
    for_each_row(state, job.target, 2, [&](std::int64_t item, int y) {
      stretch_row(row_of<From>(job.source, item, y), job.white, job.target.width,
                  row_of<To>(job.target, item, y));
    });
  });
}

void unpack(ContextState& state, const UnpackJob& job) {
  with_unpacking(job, [&](const Batch& groups, const auto& stage) {
    run_for_each_pixel(state, groups, 16, stage);
  });
}

void change_colour_space(ContextState& state, const ColourSpaceJob& job) {
  const int read_first = job.blue_first && job.from_rgb ? 2 : 0;
  const int written_first = job.blue_first && !job.from_rgb ? 2 : 0;
  const int width = job.target.width;
  with_colour_map(job, [&]<class Map, class T>(Map, T) {
    for_each_row(state, job.target, 8, [&](std::int64_t item, int y) {
      const T* source = row_of<T>(job.source, item, y);
      T* target = row_of<T>(job.target, item, y);
      int x = 0;
      for (; x + kStretch <= width; x += kStretch)
        map_stretch<T, Map>(source + 3 * x, read_first, written_first, target + 3 * x);
      if (x == width) return;
      T rest[3 * kStretch] = {};
      std::copy_n(source + 3 * x, 3 * (width - x), rest);
      map_stretch<T, Map>(rest, read_first, written_first, rest);
      std::copy_n(rest, 3 * (width - x), target + 3 * x);
    });
  });
}

}  // namespace
}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(compare);
void threshold_on_cpu(ContextState& state, const ThresholdJob& job) {
  HWY_DYNAMIC_DISPATCH(compare)(state, job);
}

HWY_EXPORT(stretch);
void stretch_on_cpu(ContextState& state, const StretchJob& job) {
  HWY_DYNAMIC_DISPATCH(stretch)(state, job);
}

HWY_EXPORT(unpack);
void unpack_on_cpu(ContextState& state, const UnpackJob& job) {
  HWY_DYNAMIC_DISPATCH(unpack)(state, job);
}

HWY_EXPORT(change_colour_space);
void change_colour_space_on_cpu(ContextState& state, const ColourSpaceJob& job) {
  HWY_DYNAMIC_DISPATCH(change_colour_space)(state, job);
}

}  // namespace subtexel::detail
#endif
