// Writing 8-bit YUV on the CPU. For each row of chroma, a stretch of the one or two source rows
// under it is split into planes of bytes. Loops that the compiler vectorises then compute the luma
// and the chroma from those.
#include <algorithm>

#include "base/cpu/rows.hpp"
#include "engines/pointwise/kernels.hpp"
#include "runtime/context_state.hpp"
#include "subtexel/detail/sampling.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/pointwise/cpu/encode.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

constexpr int kStretch = 2048;
constexpr int kPitch = kStretch + 64;  // between planes

/// Splits pixels into three planes, kPitch bytes apart. If `count` is odd, the last pixel is
/// repeated, so that every chroma sample has two.
void split_planes(const std::uint8_t* pixels, int count, int channels, std::uint8_t* planes) {
  int x = 0;
  for (; x + kVectorBytes <= count; x += kVectorBytes) {
    VU8 v[4];
    channels == 3 ? hn::LoadInterleaved3(DU8(), pixels + 3 * x, v[0], v[1], v[2])
                  : hn::LoadInterleaved4(DU8(), pixels + 4 * x, v[0], v[1], v[2], v[3]);
    for (int c = 0; c < 3; ++c) hn::StoreU(v[c], DU8(), planes + c * kPitch + x);
  }
  for (; x < round_up(count, 2); ++x) {
    for (int c = 0; c < 3; ++c)
      planes[c * kPitch + x] = pixels[std::min(x, count - 1) * channels + c];
  }
}

void find_luma(RgbToYuv encoding, const std::uint8_t* HWY_RESTRICT planes, int count,
               std::uint8_t* HWY_RESTRICT luma) {
  for (int x = 0; x < count; ++x) {
    luma[x] = static_cast<std::uint8_t>(
        encoding.luma(planes[x], planes[kPitch + x], planes[2 * kPitch + x]));
  }
}

/// `Across` is the pixels of a row under each sample.
template <int Across>
void find_chroma(RgbToYuv encoding, const std::uint8_t* upper, const std::uint8_t* lower, int count,
                 std::uint8_t* HWY_RESTRICT u, std::uint8_t* HWY_RESTRICT v) {
  for (int x = 0; x < count; ++x) {
    const auto sum = [&](int c) {
      const int first = c * kPitch + Across * x;
      return upper[first] + upper[first + Across - 1] + lower[first] + lower[first + Across - 1];
    };
    u[x] = static_cast<std::uint8_t>(RgbToYuv::chroma(encoding.u, sum(0), sum(1), sum(2)));
    v[x] = static_cast<std::uint8_t>(RgbToYuv::chroma(encoding.v, sum(0), sum(1), sum(2)));
  }
}

void place(const std::uint8_t* samples, int count, std::uint8_t* first, std::int64_t stride) {
  if (stride == 1) return static_cast<void>(std::copy_n(samples, count, first));
  for (int i = 0; i < count; ++i) first[i * stride] = samples[i];
}

}  // namespace

/// The band's rows are rows of chroma samples, and not of pixels.
void encode_band(const Batch& source, const RgbToYuv& encoding, const CodedBatch& target,
                 const Band& band, Arena& arena) {
  auto* gathered = arena.take<std::uint8_t>(4 * kStretch);
  std::uint8_t* planes[] = {arena.take<std::uint8_t>(3 * kPitch),
                            arena.take<std::uint8_t>(3 * kPitch)};
  auto* samples = arena.take<std::uint8_t>(2 * kPitch);
  const Batch& luma = target.main;
  for (int row = band.begin; row < band.end; ++row) {
    allow_interrupt();
    const int top = row << target.chroma_rows_log2;
    const int rows = std::min(1 + target.chroma_rows_log2, source.height - top);
    for (int x = 0; x < source.width; x += kStretch) {
      const int count = std::min(kStretch, source.width - x);
      for (int r = 0; r < rows; ++r) {
        const auto start = [&](const Batch& batch) {
          return batch.origin(band.item) + (top + r) * batch.row_stride + x * batch.pixel_stride;
        };
        split_planes(packed_pixels(source, start(source), count, gathered), count, source.channels,
                     planes[r]);
        find_luma(encoding, planes[r], count, samples);
        place(samples, count, start(luma), luma.pixel_stride);
      }
      const int across = 1 << target.chroma_columns_log2;
      const int length = divide_up(count, across);
      (across == 1 ? find_chroma<1> : find_chroma<2>)(encoding, planes[0], planes[rows - 1], length,
                                                      samples, samples + kPitch);
      for (int plane = 0; plane < 2; ++plane) {
        const ChromaPlane& chroma = target.chroma[plane];
        place(samples + plane * kPitch, length,
              chroma.row(band.item, row) + x / across * chroma.sample_stride, chroma.sample_stride);
      }
    }
  }
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(encode_band);

void encode_on_cpu(ContextState& state, const EncodeJob& job) {
  const Batch& source = job.source;
  const CodedBatch& target = job.target;
  state.for_each_band(source.count(), target.chroma_height(), 1,
                      2 * source.row_size() * source.height, [&](const Band& band, Arena& arena) {
                        HWY_DYNAMIC_DISPATCH(encode_band)
                        (source, job.encoding, target, band, arena);
                      });
}

void copy_chroma_on_cpu(ContextState& state, const RecodeJob& job) {
  const CodedBatch& target = job.target;
  const auto copy_band = [from = job.source, to = target](const Band& band, Arena& /*arena*/) {
    const auto item = static_cast<int>(band.item);
    for (int row = band.begin; row < band.end; ++row) {
      allow_interrupt();
      for (int plane = 0; plane < 2; ++plane) {
        std::uint8_t* sample = to.chroma[plane].row(item, row);
        for (int x = 0; x < to.chroma_width(); ++x, sample += to.chroma[plane].sample_stride)
          *sample = resampled_chroma<PlainReader>(from, plane, to.chroma_rows_log2, item, x, row);
      }
    }
  };
  state.for_each_band(target.main.count(), target.chroma_height(), 1,
                      4 * target.main.row_size() * target.main.height, copy_band);
}

}  // namespace subtexel::detail
#endif
