// Fills several areas in one launch. A thread fills 8 rows of one column. Every area gets as many
// blocks as the largest needs, and the spare ones return at once.
#include "engines/pointwise/kernels.hpp"
#include "gpu/grid.hpp"
#include "gpu/launch.hpp"
#include "gpu/memory.hpp"
#include "runtime/parameter_buffer.hpp"

namespace subtexel::detail {
namespace {

using namespace gpu;

struct Area {
  Batch pixels;
  PixelGrid grid;  ///< one row of the grid covers kRows rows of pixels
};

struct FillPixels {
  static constexpr int kMaxThreads = PixelGrid::kThreads;
  static constexpr int kMinBlocks = 6;
  static constexpr int kRows = 8;
  /// This many areas fit in the launch's arguments, which is enough for the padding around one
  /// image. Longer lists go through the parameter buffer.
  static constexpr int kFewAreas = 4;
  struct Params {
    Area few[kFewAreas] = {};
    const Area* many = nullptr;
    Divisor blocks_per_area;
    Colour colour;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const auto [index, block] = params.blocks_per_area.divide(static_cast<int>(block_index()));
    const Area area = params.many == nullptr ? params.few[index] : params.many[index];
    const Batch& pixels = area.pixels;
    Tile pixel;
    if (!area.grid.find(pixel, block) || pixel.item >= pixels.count()) return;
    pixel.row *= kRows;
    std::uint8_t* target = address_of(pixels, pixel);
    const auto fill_column = [&](auto element) {
      SUBTEXEL_UNROLL
      for (int row = 0; row < kRows; ++row) {
        if (pixel.row + row < pixels.height) store(target + row * pixels.row_stride, element);
      }
    };
    SUBTEXEL_NO_UNROLL
    for (int c = 0; c < pixels.channels; ++c, target += pixels.channel_stride) {
      const std::uint32_t bits = params.colour.bits[c];
      if (pixels.element_size == 4) fill_column(bits);
      if (pixels.element_size == 2) fill_column(static_cast<std::uint16_t>(bits));
      if (pixels.element_size == 1) fill_column(static_cast<std::uint8_t>(bits));
    }
  }
};

}  // namespace

void fill_on_gpu(ContextState& state, const FillJob& job) {
  std::vector<Area> areas;
  areas.reserve(job.areas.size());
  std::int64_t blocks = 0;
  for (const Batch& pixels : job.areas) {
    Batch threads = pixels;
    threads.height = divide_up(pixels.height, FillPixels::kRows);
    blocks =
        std::max(blocks, areas.emplace_back(Area{pixels, PixelGrid(threads)}).grid.shape().blocks);
  }
  // A launch of more blocks than an int counts is refused.
  FillPixels::Params params{
      .blocks_per_area = Divisor(static_cast<int>(std::min<std::int64_t>(blocks, INT32_MAX))),
      .colour = job.colour};
  ParameterBuffer buffer(state);
  if (areas.size() > FillPixels::kFewAreas) {
    params.many = buffer.upload_with_list<Area>(areas).entries;
  } else {
    std::ranges::copy(areas, params.few);
  }
  launch<FillPixels>(state.queue(), {blocks * std::ssize(areas), FillPixels::kMaxThreads}, params);
}

}  // namespace subtexel::detail
