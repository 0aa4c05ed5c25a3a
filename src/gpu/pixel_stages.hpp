// Pixel stages, with a thread for each pixel. A pixel stage is a struct whose `area(job)` gives a
// rectangle and whose `at(job, x, y)` computes one pixel of it. runtime/pixel_stages-inl.hpp runs
// the same structs on the CPU. A stage for a whole batch is a function of a PixelIndex.
#pragma once

#include "base/pixel_index.hpp"
#include "gpu/grid.hpp"
#include "gpu/launch.hpp"

namespace subtexel::gpu {

template <class Job, class... Stages>
struct PixelStages {
  static constexpr int kMaxThreads = PixelGrid::kThreads;
  static constexpr int kMinBlocks = 3;
  struct Params {
    Job job;
    int left;
    int top;
    PixelGrid grid;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    Tile pixel;
    params.grid.find(pixel);  // each stage checks its own area
    (run_inside<Stages>(params.job, params.left + pixel.column, params.top + pixel.row), ...);
  }

  template <class Stage>
  static SUBTEXEL_DEVICE void run_inside(const Job& job, int x, int y) {
    const Rect area = Stage::area(job);
    if (x >= area.left && x < area.right && y >= area.top && y < area.bottom) Stage::at(job, x, y);
  }
};

/// Runs all the stages in one launch. There is no barrier between them, so a stage may read an
/// earlier stage's output only at its own pixel.
template <class... Stages, class Job>
void launch_pixel_stages(Queue& queue, const Job& job) {
  using Kernel = PixelStages<Job, Stages...>;
  Rect all{0, 0, 1, 1};
  for (const Rect area : {Stages::area(job)...}) {
    all = {std::min(all.left, area.left), std::min(all.top, area.top),
           std::max(all.right, area.left < area.right ? area.right : 0),
           std::max(all.bottom, area.bottom)};
  }
  const PixelGrid grid({.width = all.right - all.left, .height = all.bottom - all.top});
  launch<Kernel>(queue, grid.shape(), {job, all.left, all.top, grid});
}

template <class Stage>
struct EachPixel {
  static constexpr int kMaxThreads = PixelGrid::kThreads;
  static constexpr int kMinBlocks = 3;
  struct Params {
    Stage stage;
    PixelGrid grid;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    Tile pixel;
    if (params.grid.find(pixel)) params.stage({pixel.column, pixel.row, pixel.item});
  }
};

/// Calls stage(PixelIndex) with a thread for each pixel of `area`, of which only the size and the
/// number of items are used.
template <class Stage>
void launch_for_each_pixel(Queue& queue, const detail::Batch& area, const Stage& stage) {
  const PixelGrid grid(area);
  launch<EachPixel<Stage>>(queue, grid.shape(), {stage, grid});
}

}  // namespace subtexel::gpu
