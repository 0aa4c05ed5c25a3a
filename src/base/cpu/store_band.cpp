// A Store on the CPU: a channel of a row at a time, through float32.

#include "base/cpu/band_io.hpp"
#include "base/cpu/rows.hpp"
#include "base/interrupt.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/cpu/store_band.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/elements-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

template <class T, int Step>
void normalise(const std::uint8_t* first, int count, Store::Channel channel,
               float* HWY_RESTRICT values) {
  const T* HWY_RESTRICT elements = reinterpret_cast<const T*>(first);
  for (int x = 0; x < count; ++x) values[x] = channel.normalised(elements[Step * x]);
}

void narrow(const float* HWY_RESTRICT values, int count, Type type, std::uint8_t* packed) {
  if (type == Type::float16) return store_floats(values, count, reinterpret_cast<Half*>(packed));
  auto* HWY_RESTRICT halves = reinterpret_cast<BFloat16*>(packed);
  for (int x = 0; x < count; ++x) halves[x] = from_float<BFloat16>(values[x]);
}

}  // namespace

void normalise_band(const Batch& source, const Load& picking, const Store& store,
                    const Batch& target, const Band& band, Arena& arena) {
  const auto normalise_row = with_element(source.type, [&](auto element) {
    const auto step = static_cast<int>(source.pixel_stride / source.element_size);
    return with_channels(
        step, [](auto count) { return normalise<decltype(element), decltype(count)::value>; });
  });
  const Batch plane = split_channels(target);
  auto* values = arena.take<float>(target.width);
  auto* staged = arena.take<std::uint8_t>(plane.row_size());
  for (int c = 0; c < target.channels; ++c) {
    const int picked = source.channels == 1 ? 0 : picking.partner_of(c);
    for (int y = band.begin; y < band.end; ++y) {
      allow_interrupt();
      const std::uint8_t* from =
          source.data + y * source.row_stride + picked * source.channel_stride;
      std::uint8_t* to =
          target.origin(band.item) + y * target.row_stride + c * target.channel_stride;
      write_pixels(plane, to, target.width, staged, [&](std::uint8_t* packed) {
        const bool is_final = target.type == Type::float32;
        normalise_row(from, target.width, store.channels[c],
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

void store_band(const Batch& source, const Load& picking, const Store& store, const Batch& target,
                const Band& band, Arena& arena) {
  if (traits_of(target.type).is_integer)
    return convert_band(source, target, picking.conversion, band, arena);
  HWY_DYNAMIC_DISPATCH(normalise_band)(source, picking, store, target, band, arena);
}

}  // namespace subtexel::detail
#endif
