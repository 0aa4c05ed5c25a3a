// The two resizes in which an output pixel reads so few source pixels that threads share nothing:
// nearest, and OpenCV's linear.
#include "gpu/grid.hpp"
#include "gpu/launch.hpp"
#include "gpu/memory.hpp"
#include "separable/plans.hpp"

namespace subtexel::detail {
namespace {

using namespace gpu;

template <class Entry>
struct GatherParams {
  Batch source;
  Batch target;
  const Entry* columns;
  const Entry* rows;
  PixelGrid grid;
};

template <class Element>
struct NearestResize {
  static constexpr int kMaxThreads = PixelGrid::kThreads;
  static constexpr int kMinBlocks = 6;
  using Params = GatherParams<int>;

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

struct OpencvLinearResize {
  static constexpr int kMaxThreads = PixelGrid::kThreads;
  static constexpr int kMinBlocks = 6;
  using Params = GatherParams<TapPair>;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    Tile pixel;
    if (!params.grid.find(pixel)) return;
    const TapPair x = load_at(params.columns, pixel.column);
    const TapPair y = load_at(params.rows, pixel.row);
    int values[4];
    SUBTEXEL_UNROLL
    for (int c = 0; c < 4; ++c) {
      if (c >= params.source.channels) break;
      int between[2];
      SUBTEXEL_UNROLL
      for (int r = 0; r < 2; ++r) {
        const std::uint8_t* row = address_of(params.source, {0, y.index[r], pixel.item}) +
                                  c * params.source.channel_stride;
        between[r] =
            blend_columns(x, load<std::uint8_t>(row + x.index[0] * params.source.pixel_stride),
                          load<std::uint8_t>(row + x.index[1] * params.source.pixel_stride));
      }
      values[c] = blend_rows(y, between[0], between[1]);
    }
    std::uint8_t* target = address_of(params.target, pixel);
    SUBTEXEL_UNROLL
    for (int c = 0; c < 4; ++c) {
      if (c >= params.source.channels) break;
      store(target + c * params.target.channel_stride, static_cast<std::uint8_t>(values[c]));
    }
  }
};

template <class Entry>
class GatherPlan : public GpuResizePlan {
 public:
  GatherPlan(Queue& queue, const std::vector<Entry>& columns, const std::vector<Entry>& rows)
      : GpuResizePlan(queue), columns_(table_.add(columns)), rows_(table_.add(rows)) {
    table_.upload();
  }

 protected:
  template <class Kernel>
  void run_kernel(Queue& queue, const Batch& source, const Batch& target) const {
    const PixelGrid grid(target);
    launch<Kernel>(queue, grid.shape(), {source, target, table_[columns_], table_[rows_], grid});
  }

 private:
  Table::Slot<Entry> columns_;
  Table::Slot<Entry> rows_;
};

class NearestPlan final : public GatherPlan<int> {
 public:
  using GatherPlan::GatherPlan;

  [[nodiscard]] std::string_view kernel() const override { return "gpu_resize_nearest"; }

  void run(Queue& queue, const Batch& source, const Batch& target) const override {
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
    run_as<std::uint8_t>(queue, source, target);
  }

 private:
  template <class Element>
  void run_as(Queue& queue, Batch source, Batch target) const {
    constexpr int kBytes = sizeof(Element);
    if (kBytes != source.element_size) {
      source.channels = target.channels = source.pixel_size() / kBytes;
      source.channel_stride = target.channel_stride = kBytes;
    }
    run_kernel<NearestResize<Element>>(queue, source, target);
  }
};

class OpencvLinearPlan final : public GatherPlan<TapPair> {
 public:
  using GatherPlan::GatherPlan;

  [[nodiscard]] std::string_view kernel() const override { return "gpu_resize_opencv_linear"; }

  void run(Queue& queue, const Batch& source, const Batch& target) const override {
    run_kernel<OpencvLinearResize>(queue, source, target);
  }
};

}  // namespace

std::unique_ptr<GpuResizePlan> plan_gpu_nearest(Queue& queue, const Recipe& recipe) {
  return std::make_unique<NearestPlan>(queue, nearest_indices(recipe, recipe.x),
                                       nearest_indices(recipe, recipe.y));
}

std::unique_ptr<GpuResizePlan> plan_gpu_opencv_linear(Queue& queue, const Recipe& recipe) {
  return std::make_unique<OpencvLinearPlan>(queue, opencv_tap_pairs(recipe, recipe.x),
                                            opencv_tap_pairs(recipe, recipe.y));
}

}  // namespace subtexel::detail
