// CLAHE on the GPU, in two launches. In the first, a block makes one tile's curve: each thread
// takes 1/256 of the levels, and a prefix sum joins them. The second blends the curves for each
// pixel. It reads them through the L1 cache, since a block touches only a few cells.
#include "engines/histogram/kernels.hpp"
#include "gpu/block_sums.hpp"
#include "gpu/pixel_stages.hpp"
#include "gpu/spans.hpp"

namespace subtexel::detail {
namespace histogram {
namespace {

using namespace gpu;

struct MakeCurves {
  static constexpr int kMaxThreads = kLevels;
  static constexpr int kMinBlocks = 2;
  struct Params {
    Clahe clahe;
    const std::uint32_t* counts;
    TileGrid tiles;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const Clahe& clahe = params.clahe;
    const int levels = levels_in(clahe.source);
    const std::uint32_t* counts = params.counts + std::int64_t{block_index()} * levels;
    const int first = thread_index() * (levels / kMaxThreads);
    const int end = first + levels / kMaxThreads;
    std::uint32_t kept = 0;
    std::uint32_t all = 0;
    for (int level = first; level < end; ++level) {
      kept += lesser(load_at(counts, level), clahe.limit);
      all += load_at(counts, level);
    }
    const Redistribution returned(block_total(all - kept, 0), levels);
    kept = block_sums(kept, 0).before;
    const Tile tile = params.tiles.tile();
    for (int level = first; level < end; ++level) {
      kept += lesser(load_at(counts, level), clahe.limit);
      clahe.set_curve({tile.column, tile.row, tile.item}, level, kept + returned.up_to(level));
    }
  }
};

struct BlendByteCurves {
  using Target = std::uint8_t;
  static constexpr int kChannels = 1;
  static constexpr int kPixels = kChunkBytes;

  SUBTEXEL_DEVICE void make(const Tile& at, Target (&results)[kPixels]) const {
    const auto levels = load_span<std::uint8_t, kPixels>(clahe.source, at);
    const CellPosition y = clahe.down.position(at.row);
    const std::uint32_t* cells = clahe.cell_row(at.item, y.cell);
    SUBTEXEL_UNROLL
    for (int i = 0; i < kPixels; ++i) {
      const CellPosition x = clahe.across.position(at.column + i);
      const auto word = load<std::uint32_t>(cells + unsigned(x.cell * kLevels + levels.at[i]));
      const float level = Clahe::blend(x.fraction, y.fraction,
                                       [&](int corner) { return byte_as_float(word, corner); });
      results[i] = static_cast<Target>(bits_of(level + 0x1p23F));
    }
  }

  Clahe clahe;
};

struct BlendDeepCurves {
  SUBTEXEL_DEVICE void operator()(PixelIndex at) const {
    const CellPosition x = clahe.across.position(at.x);
    const CellPosition y = clahe.down.position(at.y);
    const int level = element_at<std::uint16_t>(clahe.source, at);
    element_at<std::uint16_t>(clahe.target, at) =
        from_float<std::uint16_t>(Clahe::blend(x.fraction, y.fraction, [&](int corner) {
          return to_float(load_at(clahe.deep_corner(at.item, x.cell, y.cell, corner), level));
        }));
  }

  Clahe clahe;
};

}  // namespace
}  // namespace histogram

void clahe_on_gpu(ContextState& state, const Clahe& clahe, const std::uint32_t* counts) {
  using namespace histogram;
  const TileGrid tiles{Divisor(clahe.across.tiles), Divisor(clahe.down.tiles)};
  launch<MakeCurves>(state.queue(), {tiles.blocks(clahe.source.count()), kLevels, kBlockSumBytes},
                     {clahe, counts, tiles});
  if (clahe.source.element_size == 1)
    return write_spans(state.queue(), clahe.target, BlendByteCurves{clahe});
  launch_for_each_pixel(state.queue(), clahe.target, BlendDeepCurves{clahe});
}

}  // namespace subtexel::detail
