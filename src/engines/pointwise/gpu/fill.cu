// A thread for each pixel of each area. In a list, every area gets the blocks of the largest.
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
  PixelGrid grid;
};

struct FillPixels {
  static constexpr int kMaxThreads = PixelGrid::kThreads;
  static constexpr int kMinBlocks = 6;
  struct Params {
    ImageList<Area> areas;
    Divisor blocks_per_area;
    Colour colour;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const auto [index, block] = params.blocks_per_area.divide(static_cast<int>(block_index()));
    const Area& area = params.areas[index];
    const Batch& pixels = area.pixels;
    Tile pixel;
    if (!area.grid.find(pixel, block) || pixel.item >= pixels.count()) return;
    std::uint8_t* target = address_of(pixels, pixel);
    SUBTEXEL_NO_UNROLL
    for (int c = 0; c < pixels.channels; ++c, target += pixels.channel_stride) {
      const std::uint32_t bits = params.colour.bits[c];
      if (pixels.element_size == 4) store(target, bits);
      if (pixels.element_size == 2) store(target, static_cast<std::uint16_t>(bits));
      if (pixels.element_size == 1) store(target, static_cast<std::uint8_t>(bits));
    }
  }
};

void launch_fill(ContextState& state, std::span<const Area> areas, const Colour& colour) {
  std::int64_t blocks = 0;
  for (const Area& area : areas) blocks = std::max(blocks, area.grid.shape().blocks);
  ParameterBuffer buffer(state);
  // A launch of more blocks than an int counts is refused.
  const Divisor blocks_per_area(static_cast<int>(std::min<std::int64_t>(blocks, INT32_MAX)));
  launch<FillPixels>(state.queue(), {blocks * std::ssize(areas), FillPixels::kMaxThreads},
                     {buffer.upload_with_list(areas), blocks_per_area, colour});
}

}  // namespace

void fill_on_gpu(ContextState& state, const FillJob& job) {
  // The four sides of a picture take less time to launch than a list takes to upload.
  constexpr std::size_t kMostLaunches = 4;
  std::vector<Area> areas;
  areas.reserve(job.areas.size());
  for (const Batch& pixels : job.areas) areas.push_back({pixels, PixelGrid(pixels)});
  if (areas.size() > kMostLaunches) return launch_fill(state, areas, job.colour);
  for (const Area& area : areas) launch_fill(state, {&area, 1}, job.colour);
}

}  // namespace subtexel::detail
