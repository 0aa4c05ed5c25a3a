// One plan for each kernel: its tables and tiling, and the way to run it.
#pragma once

#include <memory>
#include <optional>

#include "engines/separable/job.hpp"
#include "engines/separable/weights.hpp"
#include "gpu/image_list.hpp"
#include "runtime/table.hpp"

namespace subtexel::detail {

namespace tensor {

/// How the tensor-core kernel can read a source.
struct Reading {
  Packing packing;
  int channels;  ///< the channels that the kernel filters
  /// How many columns left of the crop the kernel starts reading, which is added to the source
  /// indices of the horizontal table. It is 1 for YUV that is cropped at an odd column, and else 0.
  int lead = 0;

  bool operator==(const Reading&) const = default;
};

/// Empty if the tensor-core kernel cannot read this source with this load.
std::optional<Reading> reading_of(const Route& route, const Load& load);

}  // namespace tensor

/// What a GPU plan may depend on, besides the recipe.
struct Layout {
  Type type = Type::uint8;
  bool is_plain = false;         ///< as ResizeJob::is_plain
  bool only_picks = false;       ///< each loaded channel is a different channel of the source
  bool has_packed_rows = false;  ///< true of both the source and the target
  /// Empty unless the tensor cores suit both the recipe and the source.
  std::optional<tensor::Reading> reading = std::nullopt;
  int area_channels = 0;  ///< 0 unless the area kernel suits the job

  bool operator==(const Layout&) const = default;
};

/// The layout of `image`, which is one of the job's images.
Layout layout_of(const ResizeJob& job, const RoutedRecipe& image);

class CpuResizePlan : public Plan {
 public:
  /// Bands should start at multiples of this many rows, since the horizontal passes put a row in
  /// each lane and the widest vectors have 16 lanes.
  static constexpr int kGranule = 16;

  virtual void run_band(const Batch& source, const Batch& target, const Band& band,
                        Arena& arena) const = 0;
};

class GpuResizePlan : public Plan {
 public:
  explicit GpuResizePlan(gpu::Queue& queue) : table_(queue) {}

  /// The images of a list all have the plan's recipe and layout.
  virtual void run(ContextState& state, const ResizeJob& job) const = 0;

  [[nodiscard]] std::size_t bytes() const final { return table_.bytes(); }

 protected:
  Table table_;
};

/// These two choose a kernel, and call its planner below.
std::unique_ptr<CpuResizePlan> plan_for_cpu(const Recipe& recipe);
std::unique_ptr<GpuResizePlan> plan_for_gpu(gpu::Queue& queue, const Recipe& recipe,
                                            const Layout& layout);

std::unique_ptr<CpuResizePlan> plan_cpu_nearest(const Recipe& recipe);
std::unique_ptr<CpuResizePlan> plan_cpu_fixed(const Recipe& recipe);
std::unique_ptr<CpuResizePlan> plan_cpu_float(const Recipe& recipe);
std::unique_ptr<CpuResizePlan> plan_cpu_opencv_linear(const Recipe& recipe);

/// For any recipe and layout.
std::unique_ptr<GpuResizePlan> plan_gpu_general(gpu::Queue& queue, const Recipe& recipe,
                                                const Layout& layout);

/// For a layout with a reading. Null if the windows do not fit the GPU's shared memory.
std::unique_ptr<GpuResizePlan> plan_gpu_tensor(gpu::Queue& queue, const Layout& layout,
                                               FixedWeights x, const FixedWeights& y);

/// For a layout with area channels.
std::unique_ptr<GpuResizePlan> plan_gpu_area(gpu::Queue& queue, const Recipe& recipe, int channels);

/// Runs a list, or a job that is not plain, on the CPU. `plan` is the cached plan of a job with one
/// entry, and is null for a list.
void resize_in_strips(ContextState& state, const ResizeJob& job, const CpuResizePlan* plan);

/// Runs a list of images of any sizes on the GPU, with tables that are built for this call alone.
void resize_mixed_list(ContextState& state, const ResizeJob& job);

}  // namespace subtexel::detail
