// Nearest-neighbour resize on the GPU. It only moves memory.
#include "engines/separable/plans.hpp"
#include "gpu/grid.hpp"
#include "gpu/launch.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail {
namespace {

using namespace gpu;

struct NearestParams {
  Batch source;
  Batch target;
  const int* columns;
  const int* rows;
  PixelGrid grid;
};

template <class Element>
struct NearestResize {
  static constexpr int kMaxThreads = PixelGrid::kThreads;
  static constexpr int kMinBlocks = 6;
  using Params = NearestParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    Tile pixel;
    if (!params.grid.find(pixel)) return;
    const std::uint8_t* source = address_of(
        params.source,
        {load_at(params.columns, pixel.column), load_at(params.rows, pixel.row), pixel.item});
    std::uint8_t* target = address_of(params.target, pixel);
    Element values[4];
    SUBTEXEL_UNROLL
    for (int c = 0; c < 4; ++c) {
      if (c < params.source.channels)
        values[c] = load<Element>(source + c * params.source.channel_stride);
    }
    SUBTEXEL_UNROLL
    for (int c = 0; c < 4; ++c) {
      if (c < params.source.channels) store(target + c * params.target.channel_stride, values[c]);
    }
  }
};

class NearestPlan final : public GpuResizePlan {
 public:
  NearestPlan(Queue& queue, const Recipe& recipe)
      : GpuResizePlan(queue),
        columns_(table_.add(nearest_indices(recipe, recipe.x))),
        rows_(table_.add(nearest_indices(recipe, recipe.y))) {
    table_.upload();
  }

  [[nodiscard]] std::string describe() const override { return "gpu resize: nearest"; }

  void run(ContextState& state, const ResizeJob& job) const override {
    Queue& queue = state.queue();
    const Batch source = job.images.front().route.input();
    const Batch target = job.images.front().route.output();
    // Pixels move in the widest units that their size and alignment allow.
    const auto moves_as = [&](int bytes) {
      return bytes == source.element_size ||
             (source.packed_rows() && target.packed_rows() && source.pixel_size() % bytes == 0 &&
              rows_aligned(source, bytes) && rows_aligned(target, bytes));
    };
    if (moves_as(16)) return run_as<Chunk>(queue, source, target);
    if (moves_as(8)) return run_as<Vector<std::uint32_t, 2>>(queue, source, target);
    if (moves_as(4)) return run_as<std::uint32_t>(queue, source, target);
    if (moves_as(2)) return run_as<std::uint16_t>(queue, source, target);
    return run_as<std::uint8_t>(queue, source, target);
  }

 private:
  template <class Element>
  void run_as(Queue& queue, Batch source, Batch target) const {
    constexpr int kBytes = sizeof(Element);
    if (kBytes != source.element_size) {
      source.channels = target.channels = source.pixel_size() / kBytes;
      source.channel_stride = target.channel_stride = kBytes;
    }
    const PixelGrid grid(target);
    launch<NearestResize<Element>>(queue, grid.shape(),
                                   {source, target, table_[columns_], table_[rows_], grid});
  }

  Slot<int> columns_;
  Slot<int> rows_;
};

}  // namespace

std::unique_ptr<GpuResizePlan> plan_gpu_nearest(Queue& queue, const Recipe& recipe) {
  return std::make_unique<NearestPlan>(queue, recipe);
}

}  // namespace subtexel::detail
