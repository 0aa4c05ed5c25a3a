// The last step of preprocess() on the CPU: a channel of a row at a time, through float32.
#include "base/cpu/bands.hpp"

#include "base/cpu/rows.hpp"
#include "engines/pointwise/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/cpu/store_band.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/elements-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

template <class T, int Step>
void normalise(const std::uint8_t* first, int count, Normalisation normalisation,
               float* HWY_RESTRICT values) {
  const T* HWY_RESTRICT elements = reinterpret_cast<const T*>(first);
  for (int x = 0; x < count; ++x) values[x] = normalisation.of(elements[Step * x]);
}

void narrow(const float* HWY_RESTRICT values, int count, Type type, std::uint8_t* packed) {
  if (type == Type::float16) return store_floats(values, count, reinterpret_cast<Half*>(packed));
  auto* HWY_RESTRICT halves = reinterpret_cast<std::uint16_t*>(packed);
  for (int x = 0; x < count; ++x) halves[x] = round_to_bfloat16(values[x]);
}

}  // namespace

void normalise_band(const Batch& resized, const Ends& ends, const Batch& target, const Band& band,
                    Arena& arena) {
  const auto normalise_row = with_element(resized.type, [&](auto element) {
    const auto step = static_cast<int>(resized.pixel_stride / resized.element_size);
    return with_channels(
        step, [](auto count) { return normalise<decltype(element), decltype(count)::value>; });
  });
  const Batch plane = split_channels(target);
  auto* values = arena.take<float>(target.width);
  auto* staged = arena.take<std::uint8_t>(plane.row_size());
  for (int c = 0; c < target.channels; ++c) {
    const int picked = resized.channels == 1 ? 0 : ends.partner_of(c);
    for (int y = band.begin; y < band.end; ++y) {
      const std::uint8_t* from =
          resized.data + y * resized.row_stride + picked * resized.channel_stride;
      std::uint8_t* to =
          target.origin(band.item) + y * target.row_stride + c * target.channel_stride;
      write_pixels(plane, to, target.width, staged, [&](std::uint8_t* packed) {
        const bool is_final = target.type == Type::float32;
        normalise_row(from, target.width, ends.channels[c],
                      is_final ? reinterpret_cast<float*>(packed) : values);
        if (!is_final) narrow(values, target.width, target.type, packed);
      });
    }
  }
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(normalise_band);

void finish_band(const Batch& resized, const Ends& ends, const Batch& target, const Band& band,
                 Arena& arena) {
  if (target.type == Type::uint8 || target.type == Type::uint16)
    return convert_band_on_cpu(resized, target, ends.decoding.conversion, band, arena);
  HWY_DYNAMIC_DISPATCH(normalise_band)(resized, ends, target, band, arena);
}

}  // namespace subtexel::detail
#endif
