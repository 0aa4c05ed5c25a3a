// Format and depth conversion on the CPU, in stretches of a row that stay in the L1 cache.
#include <algorithm>
#include <cstring>

#include "core/context_state.hpp"
#include "core/rows.hpp"
#include "pointwise/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pointwise/cpu_convert.cpp"
#include <hwy/foreach_target.h>

#include "simd/elements-inl.hpp"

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

/// The hardware's prefetcher stops at the end of each page.
template <int ForWriting>
HWY_INLINE void prefetch_ahead(const std::uint8_t* position) {
  __builtin_prefetch(position + 2048, ForWriting);
}

/// Moves the channels of as many pixels as it can without touching bytes past the last, and
/// returns their number. A block holds the pixels that fill it at four channels.
template <class T, int From, int To>
int shuffle_pixels(const T* source, int count, Conversion conversion, T* target) {
  constexpr int kSize = sizeof(T);
  constexpr int kBlockPixels = 4 / kSize;
  constexpr int kStep = kLanes / kSize;
  alignas(16) std::uint8_t order[16] = {};
  alignas(16) std::uint8_t added[16] = {};
  for (int byte = 0; byte < kBlockPixels * To * kSize; ++byte) {
    const int channel = byte / kSize % To;
    const int origin = From == 1 ? 0 : (conversion.swap && channel < 3 ? 2 - channel : channel);
    const bool is_new = channel == 3 && From != 4;
    order[byte] = static_cast<std::uint8_t>(
        is_new ? 0x80 : (byte / kSize / To * From + origin) * kSize + byte % kSize);
    added[byte] = static_cast<std::uint8_t>(is_new ? conversion.alpha_bits >> byte % kSize * 8 : 0);
  }
  const VU8 indices = hn::LoadDup128(DU8(), order);
  const VU8 alpha = hn::LoadDup128(DU8(), added);
  int x = 0;
  for (; x + kStep + 16 / kSize / lesser(From, To) <= count; x += kStep) {
    const auto* in = reinterpret_cast<const std::uint8_t*>(source + x * From);
    auto* out = reinterpret_cast<std::uint8_t*>(target + x * To);
    prefetch_ahead<0>(in);
    prefetch_ahead<1>(out);
    const VU8 pixels = From == 4 ? hn::LoadU(DU8(), in) : load_blocks(DU8(), in, 4 * From);
    const VU8 moved = hn::Or(hn::TableLookupBytesOr0(pixels, indices), alpha);
    // A block of three channels ends in 4 spare bytes, which the next one overwrites.
    To == 4 ? hn::StoreU(moved, DU8(), out) : store_blocks(moved, DU8(), out, 4 * To);
  }
  return x;
}

/// The same for making grey.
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
void rearrange(const void* source_pixels, int count, Conversion conversion, void* target_pixels) {
  const T* source = static_cast<const T*>(source_pixels);
  T* target = static_cast<T*>(target_pixels);
  int done = 0;
  if constexpr (To == 1) {
    done = weigh_pixels<T, From>(source, count, conversion.swap, target);
  } else {
    done = shuffle_pixels<T, From, To>(source, count, conversion, target);
  }
  for (int x = done; x < count; ++x) {
    const PackedPixel<T> pixel{source + x * From};
    for (int c = 0; c < To; ++c)
      target[x * To + c] = convert_channel<T>(conversion, From, To, c, pixel);
  }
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

Rearrange rearrange_for(Type type, int from_channels, int to_channels) {
  return with_element(type, [&](auto element) {
    return with_channels(from_channels, [&](auto from) {
      return with_channels(to_channels, [&](auto to) -> Rearrange {
        constexpr int kFrom = decltype(from)::value;
        constexpr int kTo = decltype(to)::value;
        if constexpr (kFrom == 2 || kTo == 2 || kFrom + kTo == 2) {
          return nullptr;
        } else {
          return rearrange<decltype(element), kFrom, kTo>;
        }
      });
    });
  });
}

Rescale rescale_for(Type from_type, Type to_type) {
  return with_element(from_type, [&](auto from) {
    return with_element(to_type,
                        [](auto to) -> Rescale { return rescale<decltype(from), decltype(to)>; });
  });
}

}  // namespace

void convert_band(const Batch& source, const Batch& target, const Conversion& conversion,
                  const Band& band, Arena& arena) {
  // New channels are added in the target's type; luma is computed in the source's.
  const bool rescale_first = target.channels > source.channels;
  const bool rescales = source.type != target.type;
  const bool rearranges = source.channels != target.channels || conversion.swap;
  const Rescale rescale = rescale_for(source.type, target.type);
  const Rearrange rearrange =
      rearrange_for(rescale_first ? target.type : source.type, source.channels, target.channels);
  auto* gathered = arena.take<std::uint8_t>(kStretchBytes);
  auto* between = arena.take<std::uint8_t>(kStretchBytes);
  auto* to_scatter = arena.take<std::uint8_t>(kStretchBytes);
  const bool buffered = (rescales && rearranges) || !source.packed_rows() || !target.packed_rows();
  const int stretch = buffered ? kStretchPixels : source.width;

  for (int y = band.begin; y < band.end; ++y) {
    const std::uint8_t* source_row = source.origin(band.item) + y * source.row_stride;
    std::uint8_t* target_row = target.origin(band.item) + y * target.row_stride;
    for (int x = 0; x < source.width; x += stretch) {
      const int count = std::min(stretch, source.width - x);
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
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(convert_band);

void convert_band_on_cpu(const Batch& source, const Batch& target, const Conversion& conversion,
                         const Band& band, Arena& arena) {
  HWY_DYNAMIC_DISPATCH(convert_band)(source, target, conversion, band, arena);
}

void convert_on_cpu(ContextState& state, const Batch& source, const Batch& target,
                    const Conversion& conversion) {
  const std::int64_t work = (source.row_size() + target.row_size()) * source.height;
  state.for_each_band(target.count(), target.height, 1, work, [&](const Band& band, Arena& arena) {
    convert_band_on_cpu(source, target, conversion, band, arena);
  });
}

}  // namespace subtexel::detail
#endif
