// Pixel stages, with a thread for each pixel.
#pragma once

#include "gpu/grid.hpp"
#include "gpu/launch.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail::matching {

template <class Job, class... Stages>
struct PixelStages {
  static constexpr int kMaxThreads = 256;
  static constexpr int kMinBlocks = 3;
  static constexpr int kColumns = 64;
  static constexpr int kRows = kMaxThreads / kColumns;
  struct Params {
    Job job;
    int left;
    int top;
    gpu::TileGrid grid;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const gpu::Tile tile = params.grid.tile();
    const int x = params.left + tile.column * kColumns + gpu::thread_index() % kColumns;
    const int y = params.top + tile.row * kRows + gpu::thread_index() / kColumns;
    (run_inside<Stages>(params.job, x, y), ...);
  }

  template <class Stage>
  static SUBTEXEL_DEVICE void run_inside(const Job& job, int x, int y) {
    const Rect area = Stage::area(job);
    if (x >= area.left && x < area.right && y >= area.top && y < area.bottom) Stage::at(job, x, y);
  }
};

/// In one launch, so no stage reads what another writes.
template <class... Stages, class Job>
void launch_pixel_stages(ContextState& state, const Job& job) {
  using Kernel = PixelStages<Job, Stages...>;
  Rect all{0, 0, 1, 1};
  for (const Rect area : {Stages::area(job)...}) {
    all = {std::min(all.left, area.left), std::min(all.top, area.top),
           std::max(all.right, area.left < area.right ? area.right : 0),
           std::max(all.bottom, area.bottom)};
  }
  const gpu::TileGrid grid{gpu::Divisor(divide_up(all.right - all.left, Kernel::kColumns)),
                           gpu::Divisor(divide_up(all.bottom - all.top, Kernel::kRows))};
  gpu::launch<Kernel>(state.queue(), {grid.blocks(1), Kernel::kMaxThreads},
                      {job, all.left, all.top, grid});
}

}  // namespace subtexel::detail::matching
