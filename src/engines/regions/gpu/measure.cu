// Measuring regions on the GPU. A thread goes down a column, and updates a label's sums once for
// each vertical run of that label. It reads each side of the bounding box before it tries an atomic
// maximum, since most runs lie inside the box already.
#include "engines/regions/kernels.hpp"
#include "engines/regions/sums.hpp"
#include "gpu/clear.hpp"
#include "gpu/column_strips.hpp"

namespace subtexel::detail {
namespace regions {
namespace {

using namespace gpu;

struct FindLastLabel {
  static constexpr int kMaxThreads = kStripWidth;
  static constexpr int kMinBlocks = 6;
  struct Params {
    LabelReader label_at;
    TileGrid strips;
    std::uint32_t* last;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    std::uint32_t last = 0;
    walk_column(params.label_at.labels(), params.strips.tile(),
                [&](PixelIndex at) { last = greater(last, params.label_at(at)); });
    raise_by_warp(params.last, last);
  }
};

struct AddRuns {
  static constexpr int kMaxThreads = kStripWidth;
  static constexpr int kMinBlocks = 4;
  struct Params {
    LabelReader label_at;
    TileGrid strips;
    std::uint32_t last;
    RegionSums* sums;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    std::uint32_t label = 0;
    Rect pixels;
    const auto end_run = [&] {
      if (label != 0 && label <= params.last) add(params.sums[label - 1], sums_of(pixels));
    };
    walk_column(params.label_at.labels(), params.strips.tile(), [&](PixelIndex at) {
      const std::uint32_t next = params.label_at(at);
      if (next != label) end_run();
      pixels = {at.x, next == label ? pixels.top : at.y, at.x + 1, at.y + 1};
      label = next;
    });
    end_run();
  }

  static SUBTEXEL_DEVICE void add(RegionSums& total, const RegionSums& part) {
    const auto raise_to = [](std::uint32_t& word, std::uint32_t value) {
      if (atomic_load(&word) < value) atomic_max(&word, value);
    };
    atomic_add(&total.x, part.x);
    atomic_add(&total.y, part.y);
    atomic_add(&total.area, part.area);
    raise_to(total.right, part.right);
    raise_to(total.bottom, part.bottom);
    raise_to(total.inverted_left, part.inverted_left);
    raise_to(total.inverted_top, part.inverted_top);
  }
};

}  // namespace
}  // namespace regions

void find_last_label_on_gpu(ContextState& state, const LastLabelJob& job) {
  using namespace regions;
  const TileGrid strips = strips_of(job.labels);
  clear_words(state.queue(), job.last, 1);
  launch<FindLastLabel>(state.queue(), {strips.blocks(1), kStripWidth},
                        {LabelReader(job.labels), strips, job.last});
}

void measure_on_gpu(ContextState& state, const MeasureJob& job) {
  using namespace regions;
  const TileGrid strips = strips_of(job.labels);
  clear_words(state.queue(), reinterpret_cast<std::uint32_t*>(job.sums),
              std::int64_t{job.last} * (int{sizeof(RegionSums)} / 4));
  launch<AddRuns>(state.queue(), {strips.blocks(1), kStripWidth},
                  {LabelReader(job.labels), strips, job.last, job.sums});
}

}  // namespace subtexel::detail
