// Decodes a stretch of a YUV row into planes of red, green and blue. Included once per target.
#if defined(SUBTEXEL_CPU_YUV_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_CPU_YUV_ROWS_INL
#undef SUBTEXEL_CPU_YUV_ROWS_INL
#else
#define SUBTEXEL_CPU_YUV_ROWS_INL
#endif

#include "base/cpu/stretches-inl.hpp"
#include "base/cpu/yuv-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

template <int Stride>
void repeat_samples(const std::uint8_t* HWY_RESTRICT samples, int count,
                    std::uint16_t* HWY_RESTRICT pairs) {
  for (int i = 0; i < count; ++i)
    pairs[i] = static_cast<std::uint16_t>(samples[Stride * i] * 0x101);
}

/// Interpolates `count` chroma samples along a row into 2 * count levels. `sums` holds four times
/// each sample's level, and sums[-1] and sums[count] must be valid too.
template <class T>
void blend_samples(const std::uint16_t* HWY_RESTRICT sums, int count, ChromaFilter filter,
                   T* HWY_RESTRICT levels) {
  const int even = filter.far_quarters(0);
  const int odd = filter.far_quarters(1);
  for (int i = 0; i < count; ++i) {
    const auto left = static_cast<std::uint16_t>(blend_chroma(sums[i], sums[i - 1], even) + 8);
    const auto right = static_cast<std::uint16_t>(blend_chroma(sums[i], sums[i + 1], odd) + 8);
    levels[2 * i] = static_cast<T>(left >> 4);
    levels[2 * i + 1] = static_cast<T>(right >> 4);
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

inline void deep_to_rgb(YuvToRgb yuv, const std::uint16_t* luma, const std::uint16_t* u,
                        const std::uint16_t* v, int count, std::uint16_t* HWY_RESTRICT red,
                        std::uint16_t* HWY_RESTRICT green, std::uint16_t* HWY_RESTRICT blue) {
  using Depth = YuvDepth<std::uint16_t>;
  for (int x = 0; x < count; ++x) {
    const YuvToRgb::Terms terms = yuv.terms(u[x], v[x], Depth::kGrey);
    red[x] = yuv.decoded<std::uint16_t>(Depth::level(luma[x]), terms.at[0]);
    green[x] = yuv.decoded<std::uint16_t>(Depth::level(luma[x]), terms.at[1]);
    blue[x] = yuv.decoded<std::uint16_t>(Depth::level(luma[x]), terms.at[2]);
  }
}

template <class T>
class YuvRows {
 public:
  YuvRows(const CodedBatch& image, const Load& load, std::int64_t item, Arena& arena)
      : image_(image),
        load_(load),
        item_(item),
        picked_{arena.take<T>(kRoom), arena.take<T>(kRoom)},
        sums_(arena.take<std::uint16_t>(kRoom)),
        chroma_{arena.take<T>(kRoom), arena.take<T>(kRoom)} {}

  /// `left` is even.
  void decode(int left, int y, int count, const Planes<T>& planes) const {
    const int halving = image_.chroma_columns_log2;
    for (int plane = 0; plane < 2; ++plane)
      spread(plane, left >> halving, y, (count + halving) >> halving);
    const Batch& luma = image_.main;
    const T* row =
        packed_samples(luma.origin(item_) + y * luma.row_stride + left * luma.pixel_stride,
                       luma.pixel_stride, count, picked_[0]);
    if constexpr (YuvDepth<T>::kIsDeep) {
      deep_to_rgb(load_.yuv, row, chroma_[0], chroma_[1], count, planes[0], planes[1], planes[2]);
    } else {
      if (count % kVectorBytes != 0 && row != picked_[0]) {
        std::copy_n(row, count, picked_[0]);
        row = picked_[0];
      }
      (load_.chroma.linear || halving == 0 ? to_rgb<false> : to_rgb<true>)(load_.yuv, row,
                                                                           chroma_[0], chroma_[1],
                                                                           count, planes);
    }
  }

 private:
  // Upsamples `count` chroma samples, from `first` on, to a level for each pixel of row y.
  void spread(int plane, int first, int y, int count) const {
    using Depth = YuvDepth<T>;
    T* levels = chroma_[plane];
    const ChromaPlane& chroma = image_.chroma[plane];
    const auto samples = [&](int row, int begin, int length, T* buffer) {
      return packed_samples(chroma.row(item_, row) + begin * chroma.sample_stride,
                            chroma.sample_stride, length, buffer);
    };
    const ChromaTaps rows = chroma_taps(y, image_.chroma_rows_log2, image_.chroma_height());
    if (load_.decoded_channels == 1) {
      std::fill_n(levels, count << image_.chroma_columns_log2, T{Depth::kGrey});
      return;
    }
    if constexpr (!Depth::kIsDeep) {
      auto* pairs = reinterpret_cast<std::uint16_t*>(levels);
      if (image_.chroma_columns_log2 == 0)
        return static_cast<void>(std::copy_n(samples(y, first, count, picked_[0]), count, levels));
      if (!load_.chroma.linear && chroma.sample_stride == 2)
        return repeat_samples<2>(chroma.row(item_, rows.near) + 2 * first, count, pairs);
      if (!load_.chroma.linear)
        return repeat_samples<1>(samples(rows.near, first, count, picked_[0]), count, pairs);
    }
    const int begin = std::max(first - 1, 0);
    const int length = std::min(first + count + 1, image_.chroma_width()) - begin;
    const T* near = samples(rows.near, begin, length, picked_[0]);
    const T* far = load_.chroma.linear ? samples(rows.far, begin, length, picked_[1]) : near;
    std::uint16_t* HWY_RESTRICT sums = sums_ + 1;
    for (int i = 0; i < length; ++i)
      sums[i] =
          static_cast<std::uint16_t>(blend_chroma(Depth::level(near[i]), Depth::level(far[i])));
    sums[-1] = sums[0];
    sums[length] = sums[length - 1];
    blend_samples(sums + (first - begin), count, load_.chroma, levels);
  }

  const CodedBatch& image_;
  const Load& load_;
  std::int64_t item_;
  T* picked_[2];
  std::uint16_t* sums_;
  T* chroma_[2];
};

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
