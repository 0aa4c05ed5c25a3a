// Packs masks into a bit for each pixel on the GPU, and paints such bits as bytes of 0 or 255.
#include "engines/regions/gpu/forest.hpp"
#include "engines/regions/kernels.hpp"
#include "gpu/pixel_words.hpp"
#include "gpu/spans.hpp"

namespace subtexel::detail {
namespace regions {
namespace {

using namespace gpu;

struct IsSet {
  SUBTEXEL_DEVICE int operator()(PixelIndex at) const { return mask.is_set(at) ? 1 : 0; }

  Mask mask;
};

struct PackBytes {
  static constexpr int kMaxThreads = kWordThreads;
  static constexpr int kMinBlocks = 6;
  struct Params {
    Batch mask;
    WordGrid grid;
    TileGrid words;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const int index = params.grid.word_index();
    if (index < 0) return;
    Tile at = params.words.tile(index);
    at.column *= kWordPixels;
    const auto bytes = load_span<std::uint32_t, kWordPixels / 4>(params.mask, at);
    std::uint32_t members = 0;
    SUBTEXEL_UNROLL
    for (int i = 0; i < kWordPixels / 4; ++i) {
      // Sets the top bit of each byte that is not 0. The product then moves those four bits to the
      // top of the word.
      const std::uint32_t tops =
          (((bytes.at[i] & 0x7F7F'7F7F) + 0x7F7F'7F7F) | bytes.at[i]) & 0x8080'8080;
      members |= tops * 0x20'4081 >> 28 << 4 * i;
    }
    const int past_end = greater(at.column + kWordPixels - params.mask.width, 0);
    store(params.grid.bits.words + index, PixelWord{members & ~0U >> past_end});
  }
};

struct PaintSpan {
  using Target = std::uint8_t;
  static constexpr int kChannels = 1;
  static constexpr int kPixels = kChunkBytes;

  SUBTEXEL_DEVICE void make(const Tile& at, Target (&results)[kPixels]) const {
    const auto members_at = [&](int x) {
      const int word = lesser(greater(x, 0), bits.width - 1) >> 5;
      return load<std::uint32_t>(&bits.words[bits.index_of(at.item, at.row, word)].members);
    };
    const std::uint32_t members =
        funnel_shift(members_at(at.column), members_at(at.column + kPixels - 1), at.column);
    Chunk bytes;
    SUBTEXEL_UNROLL
    for (int i = 0; i < 4; ++i)
      bytes.at[i] = ((members >> 4 * i & 15) * 0x20'4081 & 0x0101'0101) * 255;
    memcpy(results, &bytes, sizeof bytes);
  }

  PixelBits bits;
};

}  // namespace
}  // namespace regions

void find_members_on_gpu(ContextState& state, const MembersJob& job) {
  using namespace regions;
  if (job.mask.images.element_size > 1)
    return pack_pixels(state.queue(), job.bits, IsSet{job.mask});
  const WordGrid grid(job.bits);
  launch<PackBytes>(
      state.queue(), {grid.blocks(), kWordThreads},
      {job.mask.images, grid, {Divisor(job.bits.row_words()), Divisor(job.bits.height)}});
}

void paint_on_gpu(ContextState& state, const PaintJob& job) {
  gpu::write_spans(state.queue(), job.target, regions::PaintSpan{job.bits});
}

}  // namespace subtexel::detail
