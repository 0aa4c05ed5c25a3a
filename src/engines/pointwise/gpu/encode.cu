// Writing YUV on the GPU. A thread has one chroma sample, and the pixels under it.
#include "engines/pointwise/any_yuv.hpp"
#include "engines/pointwise/kernels.hpp"
#include "gpu/memory.hpp"
#include "gpu/pixel_stages.hpp"

namespace subtexel::detail {
namespace {

using namespace gpu;

SUBTEXEL_DEVICE void store_chroma(const ChromaPlane& plane, const Tile& sample, int value) {
  store(plane.row(sample.item, sample.row) + sample.column * plane.sample_stride,
        static_cast<std::uint8_t>(value));
}

struct Encode {
  static constexpr int kMaxThreads = PixelGrid::kThreads;
  static constexpr int kMinBlocks = 6;
  struct Params {
    Batch source;
    RgbToYuv encoding;
    CodedBatch target;
    PixelGrid grid;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    Tile sample;
    if (!params.grid.find(sample)) return;
    const Batch& source = params.source;
    const int rows_log2 = params.target.chroma_rows_log2;
    // Past an odd edge, and in the second row of 4:2:2, a pixel counts twice.
    Tile pixels[4];
    int colours[4][3];
    SUBTEXEL_UNROLL
    for (int i = 0; i < 4; ++i) {
      pixels[i] = {lesser(2 * sample.column + i % 2, source.width - 1),
                   lesser((sample.row << rows_log2) + i / 2 * rows_log2, source.height - 1),
                   sample.item};
      SUBTEXEL_UNROLL
      for (int c = 0; c < 3; ++c)
        colours[i][c] =
            load<std::uint8_t>(address_of(source, pixels[i]) + c * source.channel_stride);
    }
    int sums[3] = {};
    SUBTEXEL_UNROLL
    for (int i = 0; i < 4; ++i) {
      const int luma = params.encoding.luma(colours[i][0], colours[i][1], colours[i][2]);
      store(address_of(params.target.main, pixels[i]), static_cast<std::uint8_t>(luma));
      SUBTEXEL_UNROLL
      for (int c = 0; c < 3; ++c) sums[c] += colours[i][c];
    }
    store_chroma(params.target.chroma[0], sample,
                 RgbToYuv::chroma(params.encoding.u, sums[0], sums[1], sums[2]));
    store_chroma(params.target.chroma[1], sample,
                 RgbToYuv::chroma(params.encoding.v, sums[0], sums[1], sums[2]));
  }
};

struct CopyChroma {
  static constexpr int kMaxThreads = PixelGrid::kThreads;
  static constexpr int kMinBlocks = 6;
  struct Params {
    CodedBatch source;
    CodedBatch target;
    PixelGrid grid;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    Tile sample;
    if (!params.grid.find(sample)) return;
    SUBTEXEL_UNROLL
    for (int plane = 0; plane < 2; ++plane) {
      store_chroma(
          params.target.chroma[plane], sample,
          resampled_chroma<GlobalReader>(params.source, plane, params.target.chroma_rows_log2,
                                         sample.item, sample.column, sample.row));
    }
  }
};

}  // namespace

void encode_on_gpu(ContextState& state, const EncodeJob& job) {
  const PixelGrid grid(chroma_area(job.target));
  launch<Encode>(state.queue(), grid.shape(), {job.source, job.encoding, job.target, grid});
}

void copy_chroma_on_gpu(ContextState& state, const RecodeJob& job) {
  const PixelGrid grid(chroma_area(job.target));
  launch<CopyChroma>(state.queue(), grid.shape(), {job.source, job.target, grid});
}

void encode_any_yuv_on_gpu(ContextState& state, const EncodeJob& job) {
  with_yuv_element(job.target, [&](auto element) {
    launch_for_each_pixel(state.queue(), chroma_area(job.target),
                          EncodeAnyYuv<decltype(element)>{job});
  });
}

void recode_any_yuv_on_gpu(ContextState& state, const RecodeJob& job) {
  with_yuv_element(job.source, [&](auto from) {
    with_yuv_element(job.target, [&](auto to) {
      launch_for_each_pixel(state.queue(), chroma_area(job.target),
                            RecodeAnyYuv<decltype(from), decltype(to)>{job});
    });
  });
}

}  // namespace subtexel::detail
