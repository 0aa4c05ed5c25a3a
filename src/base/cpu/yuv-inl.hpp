// YuvToRgb over vectors. Included once per target.
#if defined(SUBTEXEL_BASE_YUV_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_BASE_YUV_INL
#undef SUBTEXEL_BASE_YUV_INL
#else
#define SUBTEXEL_BASE_YUV_INL
#endif

#include "base/load.hpp"
#include "base/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

/// Converts a vector of 8-bit YUV pixels to vectors of red, green and blue. If `Paired`, only the
/// even bytes of `u` and `v` are read, and each serves two pixels.
template <bool Paired>
HWY_INLINE void rgb_vectors(const YuvToRgb& yuv, VU8 luma, VU8 u, VU8 v, VU8 (&rgb)[3]) {
  const DI32 d;
  const auto times = [&](VI32 values, int factor)
                         HWY_ATTR { return hn::Mul(values, hn::Set(d, factor)); };
  const YuvToRgb::Terms zero = yuv.terms(0, 0);
  VI32 levels[3][4];
  VI32 terms[3];
  HWY_UNROLL(4)
  for (int byte = 0; byte < 4; ++byte) {
    const auto at = [&](VU8 bytes) HWY_ATTR {
      return hn::And(hn::ShiftRightSame(hn::BitCast(d, bytes), 8 * byte), hn::Set(d, 255));
    };
    if (!Paired || byte % 2 == 0) {
      terms[0] = times(at(v), yuv.red_v);
      terms[1] = hn::Add(times(at(u), yuv.green_u), times(at(v), yuv.green_v));
      terms[2] = times(at(u), yuv.blue_u);
      for (int c = 0; c < 3; ++c) terms[c] = hn::Add(terms[c], hn::Set(d, zero.at[c]));
    }
    const VI32 base = times(at(luma), yuv.luma);
    for (int c = 0; c < 3; ++c) levels[c][byte] = hn::ShiftRight<kYuvBits>(hn::Add(base, terms[c]));
  }
  alignas(16) static constexpr std::uint8_t kOrder[] = {0, 4, 8,  12, 1, 5, 9,  13,
                                                        2, 6, 10, 14, 3, 7, 11, 15};
  for (int c = 0; c < 3; ++c) {
    const VU8 bytes = pack_bytes(levels[c][0], levels[c][1], levels[c][2], levels[c][3]);
    rgb[c] = hn::TableLookupBytes(bytes, hn::LoadDup128(DU8(), kOrder));
  }
}

/// Decodes row `y` from the even column `left` straight to packed 8-bit colour, where the chroma is
/// the nearest and lies in planes or in pairs. Returns how many of `count` pixels it did: whole
/// vectors, or none for any other image.
inline int decode_in_one_pass(const CodedBatch& image, const Load& load, std::int64_t item,
                              int left, int y, int count, std::uint8_t* HWY_RESTRICT target) {
  const auto chroma_at = [&](const ChromaPlane& plane) {
    return plane.row(item, y >> image.chroma_rows_log2) + left / 2 * plane.sample_stride;
  };
  const std::uint8_t* luma = image.main.origin(item) + y * image.main.row_stride + left;
  const std::uint8_t* u = chroma_at(image.chroma[0]);
  const std::uint8_t* v = chroma_at(image.chroma[1]);
  const std::int64_t step = v == u + 1 ? 2 : 1;
  if (load.chroma.linear || !image.is_usual_yuv() || load.channels < 3 ||
      !image.main.packed_rows() || image.chroma[0].sample_stride != step ||
      image.chroma[1].sample_stride != step) {
    return 0;
  }
  const YuvToRgb yuv = load.yuv;
  const int channels = load.channels;
  const bool swap = load.conversion.swap;
  const DU8 d;
  const VU8 alpha = hn::Set(d, static_cast<std::uint8_t>(load.conversion.alpha_bits));
  int x = 0;
  for (; x + kVectorBytes <= count; x += kVectorBytes, target += channels * kVectorBytes) {
    __builtin_prefetch(luma + x + 1024);
    __builtin_prefetch(u + x / 2 * step + 1024);
    for (int byte = 0; byte < 4 * kVectorBytes; byte += 64)
      __builtin_prefetch(target + 2048 + byte, 1);
    const VI16 us = step == 2 ? hn::BitCast(DI16(), hn::LoadU(d, u + x)) : load_widened(u + x / 2);
    const VI16 vs = step == 2 ? hn::ShiftRight<8>(us) : load_widened(v + x / 2);
    VU8 rgb[3];
    rgb_vectors<true>(yuv, hn::LoadU(d, luma + x), hn::BitCast(d, us), hn::BitCast(d, vs), rgb);
    if (swap) std::swap(rgb[0], rgb[2]);
    channels == 3 ? hn::StoreInterleaved3(rgb[0], rgb[1], rgb[2], d, target)
                  : hn::StoreInterleaved4(rgb[0], rgb[1], rgb[2], alpha, d, target);
  }
  return x;
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
