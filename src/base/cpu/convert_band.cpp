// Format and depth conversion on the CPU, in stretches of a row that stay in the L1 cache.
#include <algorithm>
#include <cstring>

#include "base/cpu/band_io.hpp"
#include "base/cpu/rows.hpp"
#include "base/interrupt.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/cpu/convert_band.cpp"
#include <hwy/foreach_target.h>

#include "base/cpu/shuffle-inl.hpp"
#include "base/simd/elements-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

constexpr int kStretchPixels = 1024;
constexpr int kStretchBytes = kStretchPixels * 4 * sizeof(float);

template <class T>
struct PackedPixel {
  const T* channels;
  T operator()(int channel) const { return channels[channel]; }
};

/// Computes the luma of as many pixels as fill whole vectors, and returns how many it did.
template <class T, int From>
int weigh_pixels(const T* source, int count, bool blue_first, T* target) {
  using Bits = hwy::UnsignedFromSize<sizeof(T)>;
  const hn::ScalableTag<Bits> d;
  constexpr int kStep = kVectorBytes / sizeof(T);
  int x = 0;
  for (; x + kStep <= count; x += kStep) {
    const auto* in = reinterpret_cast<const Bits*>(source + x * From);
    hn::Vec<decltype(d)> v[4];
    if constexpr (From == 3) hn::LoadInterleaved3(d, in, v[0], v[1], v[2]);
    if constexpr (From == 4) hn::LoadInterleaved4(d, in, v[0], v[1], v[2], v[3]);
    if (blue_first) std::swap(v[0], v[2]);
    T planes[3][kStep];
    std::memcpy(planes, v, sizeof planes);
    for (int i = 0; i < kStep; ++i) target[x + i] = luma(planes[0][i], planes[1][i], planes[2][i]);
  }
  return x;
}

/// Changes the format of `count` packed pixels and keeps their type.
template <class T, int From, int To>
HWY_NOINLINE void rearrange(const void* source_pixels, int count, Conversion conversion,
                            void* target_pixels) {
  const T* source = static_cast<const T*>(source_pixels);
  T* target = static_cast<T*>(target_pixels);
  int done = 0;
  if constexpr (To == 1) {
    done = weigh_pixels<T, From>(source, count, conversion.swap, target);
  } else {
    done = ChannelShuffle<sizeof(T), From, To>(conversion)
               .store(static_cast<const std::uint8_t*>(source_pixels), count,
                      static_cast<std::uint8_t*>(target_pixels));
  }
  for (int x = done; x < count; ++x) {
    const PackedPixel<T> pixel{source + x * From};
    for (int c = 0; c < To; ++c)
      target[x * To + c] = convert_channel<T>(conversion, From, To, c, pixel);
  }
}

/// As rearrange(), but with non-temporal stores, which bypass the cache.
template <class T, int From, int To>
void rearrange_streaming(const void* source_pixels, int count, Conversion conversion,
                         void* target_pixels) {
  constexpr std::ptrdiff_t kSize = sizeof(T);
  const auto* source = static_cast<const std::uint8_t*>(source_pixels);
  auto* target = static_cast<std::uint8_t*>(target_pixels);
  int done = units_before_line(target, To * kSize, count);
  rearrange<T, From, To>(source, done, conversion, target);
  done += ChannelShuffle<kSize, From, To>(conversion)
              .stream(source + kSize * From * done, count - done, target + kSize * To * done);
  rearrange<T, From, To>(source + kSize * From * done, count - done, conversion,
                         target + kSize * To * done);
}

/// Changes the type of `count` elements.
template <class From, class To>
void rescale(const void* source_elements, int count, void* target_elements) {
  const auto* source = static_cast<const From*>(source_elements);
  auto* target = static_cast<To*>(target_elements);
  int i = 0;
  for (; kConvertsInVectors<From> && kConvertsInVectors<To> && i + kLanes <= count; i += kLanes) {
    const VF32 unit = hn::Div(load_as_float(source + i), hn::Set(DF32(), kFullScale<From>));
    store_from_float(hn::Mul(unit, hn::Set(DF32(), kFullScale<To>)), target + i);
  }
  for (; i < count; ++i) target[i] = change_depth<To>(source[i]);
}

using Rearrange = void (*)(const void*, int, Conversion, void*);
using Rescale = void (*)(const void*, int, void*);

Rearrange rearrange_for(Type type, int from_channels, int to_channels, bool streams) {
  if (type == Type::int16 && to_channels == 1)
    return from_channels == 3 ? rearrange<std::int16_t, 3, 1> : rearrange<std::int16_t, 4, 1>;
  return with_element(type == Type::int16 ? Type::uint16 : type, [&](auto element) {
    return with_channels(from_channels, [&](auto from) {
      return with_channels(to_channels, [&](auto to) -> Rearrange {
        constexpr int kFrom = decltype(from)::value;
        constexpr int kTo = decltype(to)::value;
        if constexpr (kFrom == 2 || kTo == 2 || kFrom + kTo == 2) {
          return nullptr;
        } else {
          if constexpr (kCanStream && kTo > 1) {
            if (streams) return rearrange_streaming<decltype(element), kFrom, kTo>;
          }
          return rearrange<decltype(element), kFrom, kTo>;
        }
      });
    });
  });
}

Rescale rescale_for(Type from_type, Type to_type) {
  return with_element<TypeSet::filter>(from_type, [&](auto from) {
    return with_element<TypeSet::filter>(
        to_type, [](auto to) -> Rescale { return rescale<decltype(from), decltype(to)>; });
  });
}

}  // namespace

void convert_rows(const Batch& source, const Batch& target, const Conversion& conversion,
                  const Band& band, bool may_stream, Arena& arena) {
  // New channels are added in the target's type; luma is computed in the source's.
  const bool rescale_first = target.channels > source.channels;
  const bool rescales = source.type != target.type;
  const bool rearranges = source.channels != target.channels || conversion.swap;
  const bool buffered = (rescales && rearranges) || !source.packed_rows() || !target.packed_rows();
  const bool streams = may_stream && !buffered && is_worth_streaming(target);
  const Rescale rescale = rescale_for(source.type, target.type);
  const Rearrange rearrange = rearrange_for(rescale_first ? target.type : source.type,
                                            source.channels, target.channels, streams);
  auto* gathered = arena.take<std::uint8_t>(kStretchBytes);
  auto* between = arena.take<std::uint8_t>(kStretchBytes);
  auto* to_scatter = arena.take<std::uint8_t>(kStretchBytes);
  // Rows without gaps are joined into long rows of at most kMaxSide pixels, so that an int can
  // index their elements.
  const bool joined = source.row_stride == source.width * source.pixel_stride &&
                      target.row_stride == target.width * target.pixel_stride;
  const int rows = joined ? kMaxSide / source.width : 1;

  for (int y = band.begin; y < band.end; y += rows) {
    allow_interrupt();
    const int width = std::min(rows, band.end - y) * source.width;
    const int stretch = buffered ? kStretchPixels : width;
    const std::uint8_t* source_row = source.origin(band.item) + y * source.row_stride;
    std::uint8_t* target_row = target.origin(band.item) + y * target.row_stride;
    for (int x = 0; x < width; x += stretch) {
      const int count = std::min(stretch, width - x);
      const std::uint8_t* in =
          packed_pixels(source, source_row + x * source.pixel_stride, count, gathered);
      write_pixels(target, target_row + x * target.pixel_stride, count, to_scatter, [&](void* out) {
        if (rescales && rearranges && rescale_first) {
          rescale(in, count * source.channels, between);
          rearrange(between, count, conversion, out);
        } else if (rescales && rearranges) {
          rearrange(in, count, conversion, between);
          rescale(between, count * target.channels, out);
        } else if (rescales) {
          rescale(in, count * source.channels, out);
        } else if (rearranges) {
          rearrange(in, count, conversion, out);
        } else {
          std::memcpy(out, in, static_cast<std::size_t>(std::int64_t{count} * source.pixel_size()));
        }
      });
    }
  }
  if (streams) hwy::FlushStream();
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(convert_rows);

void convert_band(const Batch& source, const Batch& target, const Conversion& conversion,
                  const Band& band, Arena& arena, Streaming streaming) {
  const bool may_stream = streaming == Streaming::if_large;
  HWY_DYNAMIC_DISPATCH(convert_rows)(source, target, conversion, band, may_stream, arena);
}

}  // namespace subtexel::detail
#endif
