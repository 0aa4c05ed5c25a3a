// YUV and mosaics to pixels on the CPU. A stretch of a row becomes three planes in the L1 cache, in
// loops that the compiler vectorises for each target, and those are then interleaved.
#include <algorithm>

#include "base/cpu/band_io.hpp"
#include "base/cpu/rows.hpp"
#include "base/interrupt.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/cpu/load_band.cpp"
#include <hwy/foreach_target.h>

#include "base/cpu/mosaic_rows-inl.hpp"
#include "base/cpu/yuv_rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

/// Computes the luma of `count` pixels from planes of red, green and blue.
template <class T>
void weigh_planes(const Planes<T>& planes, int count, T* HWY_RESTRICT grey) {
  const T* HWY_RESTRICT red = planes[0];
  const T* HWY_RESTRICT green = planes[1];
  const T* HWY_RESTRICT blue = planes[2];
  int x = 0;
  if constexpr (sizeof(T) == 1) {
    // The weights sum to one, so luma is green plus the weighted differences from it.
    const DU8 d;
    const VI16 weights = hn::BitCast(DI16(), hn::Set(DI32(), kLumaRed16 | kLumaBlue16 << 16));
    for (; x + kVectorBytes <= count; x += kVectorBytes) {
      const VI16 r = hn::BitCast(DI16(), hn::LoadU(d, red + x));
      const VI16 g = hn::BitCast(DI16(), hn::LoadU(d, green + x));
      const VI16 b = hn::BitCast(DI16(), hn::LoadU(d, blue + x));
      const auto weigh = [&](const auto& byte_of) HWY_ATTR {
        const VI16 reds = hn::Sub(byte_of(r), byte_of(g));
        const VI16 blues = hn::Sub(byte_of(b), byte_of(g));
        const auto sum = [&](VI16 pairs) HWY_ATTR {
          return hn::BitCast(DI16(),
                             hn::Add(multiply_pairs(pairs, weights), hn::Set(DI32(), 0x8000)));
        };
        const auto shifted_up = [](VI16 v) HWY_ATTR {
          return hn::BitCast(DI16(), hn::ShiftLeft<16>(hn::BitCast(DI32(), v)));
        };
        const auto shifted_down = [](VI16 v) HWY_ATTR {
          return hn::BitCast(DI16(), hn::ShiftRight<16>(hn::BitCast(DI32(), v)));
        };
        const VI16 even = sum(hn::OddEven(shifted_up(blues), reds));
        const VI16 odd = sum(hn::OddEven(blues, shifted_down(reds)));
        return hn::Add(hn::OddEven(odd, shifted_down(even)), byte_of(g));
      };
      const VI16 low = weigh([](VI16 v) HWY_ATTR { return hn::And(v, hn::Set(DI16(), 0xFF)); });
      const VI16 high = weigh([](VI16 v) HWY_ATTR {
        return hn::BitCast(DI16(), hn::ShiftRight<8>(hn::BitCast(DU16(), v)));
      });
      hn::StoreU(hn::BitCast(d, hn::Or(low, hn::ShiftLeft<8>(high))), d, grey + x);
    }
  }
  for (; x < count; ++x) grey[x] = luma(red[x], green[x], blue[x]);
}

template <class T>
void interleave(const Planes<T>& planes, int count, int channels, const Conversion& conversion,
                std::uint8_t* packed) {
  using Bits = hwy::UnsignedFromSize<sizeof(T)>;
  const hn::ScalableTag<Bits> d;
  constexpr int kStep = kVectorBytes / sizeof(T);
  const auto plane = [&](std::size_t c) {
    return reinterpret_cast<const Bits*>(planes[conversion.swap ? 2 - c : c]);
  };
  const Bits* from[] = {plane(0), plane(1), plane(2)};
  const auto alpha = static_cast<Bits>(conversion.alpha_bits);
  auto* target = reinterpret_cast<Bits*>(packed);
  int x = 0;
  for (; channels > 1 && x + kStep <= count; x += kStep) {
    const auto at = [&](int c) HWY_ATTR { return hn::LoadU(d, from[c] + x); };
    for (int line = 0; line < channels; ++line)
      __builtin_prefetch(target + channels * (x + kStretch) + line * kStep, 1);
    channels == 3
        ? hn::StoreInterleaved3(at(0), at(1), at(2), d, target + 3 * x)
        : hn::StoreInterleaved4(at(0), at(1), at(2), hn::Set(d, alpha), d, target + 4 * x);
  }
  if (channels == 1) return static_cast<void>(std::copy_n(from[0], count, target));
  for (; x < count; ++x) {
    for (int c = 0; c < channels; ++c) target[channels * x + c] = c < 3 ? from[c][x] : alpha;
  }
}

template <class T, class Rows>
void decode_rows(const CodedBatch& source, const Load& load, int left, const Batch& target,
                 const Band& band, Arena& arena) {
  const Rows rows(source, load, band.item, arena);
  const Planes<T> planes{arena.take<T>(kRoom), arena.take<T>(kRoom), arena.take<T>(kRoom)};
  const int skipped = left % 2;
  const Planes<T> wanted{planes[0] + skipped, planes[1] + skipped, planes[2] + skipped};
  Batch decoded = source.main;
  decoded.channels = load.decoded_channels;
  decoded = packed_like(decoded, arena.take<T>(3 * kRoom));
  decoded.row_stride = decoded.image_stride = 0;
  const bool direct =
      target.type == decoded.type && target.packed_rows() && target.channels >= decoded.channels;
  for (int y = band.begin; y < band.end; ++y) {
    allow_interrupt();
    int x = 0;
    if (source.coding == Coding::yuv && direct && skipped == 0) {
      x = decode_in_one_pass(source, load, band.item, left, y, target.width,
                             target.origin(band.item) + y * target.row_stride);
    }
    for (; x < target.width; x += kStretch) {
      decoded.width = std::min(kStretch, target.width - x);
      rows.decode(left + x - skipped, y, decoded.width + skipped, planes);
      const Batch part = cropped(target, {x, y, x + decoded.width, y + 1});
      if (direct) {
        interleave(wanted, part.width, part.channels, load.conversion, part.origin(band.item));
        continue;
      }
      if (target.type == decoded.type && target.packed_rows() && target.channels == 1) {
        weigh_planes(wanted, part.width, reinterpret_cast<T*>(part.origin(band.item)));
        continue;
      }
      interleave(wanted, part.width, decoded.channels, {}, decoded.data);
      const Arena::Scope scope(arena);
      convert_band(decoded, part, load.conversion, {band.item, 0, 1}, arena);
    }
  }
}

}  // namespace

void decode_band(const CodedBatch& source, const Load& load, int left, const Batch& target,
                 const Band& band, Arena& arena) {
  with_element(source.main.type, [&](auto element) {
    using T = decltype(element);
    if constexpr (std::is_integral_v<T>) {
      if (source.coding == Coding::yuv)
        return decode_rows<T, YuvRows<T>>(source, load, left, target, band, arena);
    }
    decode_rows<T, MosaicRows<T>>(source, load, left, target, band, arena);
  });
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(decode_band);

void load_band(const CodedBatch& source, const Load& load, int left, const Batch& target,
               const Band& band, Arena& arena) {
  if (source.coding == Coding::pixels) {
    const Batch columns = cropped(source.main, {left, 0, left + target.width, source.main.height});
    return convert_band(columns, target, load.conversion, band, arena);
  }
  HWY_DYNAMIC_DISPATCH(decode_band)(source, load, left, target, band, arena);
}

}  // namespace subtexel::detail
#endif
