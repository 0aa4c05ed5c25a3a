// YUV and mosaics to pixels on the CPU. A stretch of a row becomes three planes in the L1 cache, in
// loops that the compiler vectorises for each target, and those are then interleaved.
#include <algorithm>
#include <array>

#include "base/cpu/band_io.hpp"
#include "base/cpu/rows.hpp"
#include "base/interrupt.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/cpu/load_band.cpp"
#include <hwy/foreach_target.h>

#include "base/cpu/yuv-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

constexpr int kStretch = 512;
// A stretch is decoded from an even column to an even column, with a neighbour on each side.
constexpr int kRoom = kStretch + 64;

template <class T>
using Planes = std::array<T*, 3>;

template <int Stride, class T>
void pick(const T* HWY_RESTRICT samples, int count, T* HWY_RESTRICT picked) {
  for (int i = 0; i < count; ++i) picked[i] = samples[Stride * i];
}

/// The samples themselves if they are neighbours, or else a copy in `buffer`.
template <class T>
const T* packed_samples(const std::uint8_t* first, std::int64_t stride, int count, T* buffer) {
  const auto* samples = reinterpret_cast<const T*>(first);
  const std::int64_t step = stride / int{sizeof(T)};
  if (step == 1) return samples;
  if (step == 2 || step == 4) {
    (step == 2 ? pick<2, T> : pick<4, T>)(samples, count, buffer);
  } else {
    for (int i = 0; i < count; ++i) buffer[i] = samples[step * i];
  }
  return buffer;
}

template <int Stride>
void repeat_samples(const std::uint8_t* HWY_RESTRICT samples, int count,
                    std::uint16_t* HWY_RESTRICT pairs) {
  for (int i = 0; i < count; ++i)
    pairs[i] = static_cast<std::uint16_t>(samples[Stride * i] * 0x101);
}

void blend_samples(const std::uint16_t* HWY_RESTRICT sums, int count,
                   std::uint16_t* HWY_RESTRICT pairs) {
  for (int i = 0; i < count; ++i) {
    const auto left = static_cast<std::uint16_t>(blend_chroma(sums[i], sums[i - 1]) + 8);
    const auto right = static_cast<std::uint16_t>(blend_chroma(sums[i], sums[i + 1]) + 8);
    pairs[i] = static_cast<std::uint16_t>(left >> 4 | (right >> 4) << 8);
  }
}

/// Reads whole vectors of chroma, and writes whole vectors. If `Paired`, neighbours share their
/// chroma.
template <bool Paired>
void to_rgb(YuvToRgb yuv, const std::uint8_t* luma, const std::uint8_t* u, const std::uint8_t* v,
            int count, Planes<std::uint8_t> planes) {
  const DU8 d;
  for (int x = 0; x < count; x += kVectorBytes) {
    __builtin_prefetch(luma + x + 2 * kStretch);
    VU8 rgb[3];
    rgb_vectors<Paired>(yuv, hn::LoadU(d, luma + x), hn::LoadU(d, u + x), hn::LoadU(d, v + x), rgb);
    for (std::size_t c = 0; c < 3; ++c) hn::StoreU(rgb[c], d, planes[c] + x);
  }
}

class YuvRows {
 public:
  YuvRows(const CodedBatch& image, const Load& load, std::int64_t item, Arena& arena)
      : image_(image),
        load_(load),
        item_(item),
        picked_{arena.take<std::uint8_t>(kRoom), arena.take<std::uint8_t>(kRoom)},
        sums_(arena.take<std::uint16_t>(kRoom)),
        chroma_{arena.take<std::uint16_t>(kRoom), arena.take<std::uint16_t>(kRoom)} {}

  /// `left` is even.
  void decode(int left, int y, int count, const Planes<std::uint8_t>& planes) const {
    for (int plane = 0; plane < 2; ++plane) spread(plane, left / 2, y, divide_up(count, 2));
    const Batch& luma = image_.main;
    const std::uint8_t* row =
        packed_samples(luma.origin(item_) + y * luma.row_stride + left * luma.pixel_stride,
                       luma.pixel_stride, count, picked_[0]);
    if (count % kVectorBytes != 0 && row != picked_[0]) {
      std::copy_n(row, count, picked_[0]);
      row = picked_[0];
    }
    (load_.linear_chroma
         ? to_rgb<false>
         : to_rgb<true>)(load_.yuv, row, reinterpret_cast<const std::uint8_t*>(chroma_[0]),
                         reinterpret_cast<const std::uint8_t*>(chroma_[1]), count, planes);
  }

 private:
  // Gives each pixel a chroma value of its own.
  void spread(int plane, int first, int y, int count) const {
    std::uint16_t* pairs = chroma_[plane];
    const ChromaPlane& chroma = image_.chroma[plane];
    const auto samples = [&](int row, int begin, int length, std::uint8_t* buffer) {
      return packed_samples(chroma.row(item_, row) + begin * chroma.sample_stride,
                            chroma.sample_stride, length, buffer);
    };
    const ChromaTaps rows = chroma_taps(y, image_.chroma_rows_log2, image_.chroma_height());
    if (load_.decoded_channels == 1) {
      std::fill_n(pairs, count, 0x8080);
    } else if (!load_.linear_chroma && chroma.sample_stride == 2) {
      repeat_samples<2>(chroma.row(item_, rows.near) + 2 * first, count, pairs);
    } else if (!load_.linear_chroma) {
      repeat_samples<1>(samples(rows.near, first, count, picked_[0]), count, pairs);
    } else {
      const int begin = std::max(first - 1, 0);
      const int length = std::min(first + count + 1, image_.chroma_width()) - begin;
      const std::uint8_t* near = samples(rows.near, begin, length, picked_[0]);
      const std::uint8_t* far = samples(rows.far, begin, length, picked_[1]);
      std::uint16_t* HWY_RESTRICT sums = sums_ + 1;
      for (int i = 0; i < length; ++i)
        sums[i] = static_cast<std::uint16_t>(blend_chroma(near[i], far[i]));
      sums[-1] = sums[0];
      sums[length] = sums[length - 1];
      blend_samples(sums + (first - begin), count, pairs);
    }
  }

  const CodedBatch& image_;
  const Load& load_;
  std::int64_t item_;
  std::uint8_t* picked_[2];
  std::uint16_t* sums_;
  std::uint16_t* chroma_[2];  // two pixels in each
};

template <class T, bool GreenFirst>
void demosaic_pairs(const T* HWY_RESTRICT rows, int pairs, T* HWY_RESTRICT own,
                    T* HWY_RESTRICT green, T* HWY_RESTRICT other) {
  for (int pair = 0; pair < pairs; ++pair) {
    for (int odd = 0; odd < 2; ++odd) {
      const int x = 2 * pair + odd;
      const Demosaiced<T> pixel = demosaic<T>(
          GreenFirst == (odd == 0), [&](int dx, int dy) { return rows[dy * kRoom + x + dx]; });
      own[x] = pixel.of_this_row;
      green[x] = pixel.green;
      other[x] = pixel.of_other_rows;
    }
  }
}

/// demosaic_pairs() for integers, in whole vectors.
template <class T>
void demosaic_vectors(const T* rows, int count, bool green_first, T* own, T* green, T* other) {
  const hn::ScalableTag<T> d;
  const auto one = hn::Set(d, 1);
  const auto is_green = hn::Eq(hn::And(hn::Iota(d, green_first ? 1 : 0), one), one);
  using V = decltype(hn::Zero(d));
  // The mean of two means is one too high if it and either of them were rounded up.
  const auto mean_of_four = [one](V a, V b, V c, V e) HWY_ATTR {
    const V first = hn::AverageRound(a, b);
    const V second = hn::AverageRound(c, e);
    const V excess = hn::And(hn::Or(hn::Xor(a, b), hn::Xor(c, e)), hn::Xor(first, second));
    return hn::Sub(hn::AverageRound(first, second), hn::And(excess, one));
  };
  for (int x = 0; x < count; x += kVectorBytes / int{sizeof(T)}) {
    const auto at = [&](int dx, int dy)
                        HWY_ATTR { return hn::LoadU(d, rows + dy * kRoom + x + dx); };
    const V centre = at(0, 0);
    const V left = at(-1, 0);
    const V right = at(1, 0);
    const V above = at(0, -1);
    const V below = at(0, 1);
    const V corners = mean_of_four(at(-1, -1), at(1, -1), at(-1, 1), at(1, 1));
    hn::StoreU(hn::IfThenElse(is_green, hn::AverageRound(left, right), centre), d, own + x);
    hn::StoreU(hn::IfThenElse(is_green, centre, mean_of_four(left, right, above, below)), d,
               green + x);
    hn::StoreU(hn::IfThenElse(is_green, hn::AverageRound(above, below), corners), d, other + x);
  }
}

/// The planes have room for whole vectors.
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
class MosaicRows {
 public:
  MosaicRows(const CodedBatch& image, const Load& /*load*/, std::int64_t item, Arena& arena)
      : image_(image), item_(item), centre_(arena.take<T>(3 * kRoom + 2) + kRoom + 1) {}

  /// `left` is even.
  void decode(int left, int y, int count, const Planes<T>& planes) const {
    const Batch& mosaic = image_.main;
    for (int dy = -1; dy <= 1; ++dy) {
      const std::uint8_t* row =
          mosaic.origin(item_) + mirrored_once(y + dy, mosaic.height) * mosaic.row_stride;
      const auto at = [&](int x) {
        return row + mirrored_once(x, mosaic.width) * mosaic.pixel_stride;
      };
      T* line = centre_ + dy * kRoom;
      const T* samples = packed_samples(at(left), mosaic.pixel_stride, count, line);
      if (samples != line) std::copy_n(samples, count, line);
      line[-1] = *reinterpret_cast<const T*>(at(left - 1));
      line[count] = *reinterpret_cast<const T*>(at(left + count));
    }
    const std::size_t own = image_.is_red_row(y) ? 0 : 2;
    const bool green_first = image_.is_green(0, y);
    if constexpr (std::is_integral_v<T>) {
      demosaic_vectors(centre_, count, green_first, planes[own], planes[1], planes[2 - own]);
    } else {
      (green_first ? demosaic_pairs<T, true>
                   : demosaic_pairs<T, false>)(centre_, divide_up(count, 2), planes[own], planes[1],
                                               planes[2 - own]);
    }
  }

 private:
  const CodedBatch& image_;
  std::int64_t item_;
  T* centre_;  // the first pixel of the middle one of three rows
};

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
  if (source.coding == Coding::yuv)
    return decode_rows<std::uint8_t, YuvRows>(source, load, left, target, band, arena);
  with_element(source.main.type, [&](auto element) {
    using T = decltype(element);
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
