// One plan for each kernel: its tables and tiling, and the way to run it.
#pragma once

#include <memory>

#include "engines/separable/job.hpp"
#include "engines/separable/weights.hpp"
#include "gpu/image_list.hpp"
#include "runtime/table.hpp"

namespace subtexel::detail {

/// What a GPU plan may depend on, besides the recipe.
struct Layout {
  Type type = Type::uint8;
  int channels = 0;
  bool packed_rows = false;  ///< of the source, and in a plain job of the target too
  std::int64_t items = 0;    ///< images times planes
  bool is_plain = false;     ///< the job's

  bool operator==(const Layout&) const = default;
};

class CpuResizePlan : public Plan {
 public:
  /// Bands best start at multiples of this: the widest vectors hold 16 rows.
  static constexpr int kGranule = 16;

  virtual void run_band(const Batch& source, const Batch& target, const Band& band,
                        Arena& arena) const = 0;
};

class GpuResizePlan : public Plan {
 public:
  explicit GpuResizePlan(gpu::Queue& queue) : table_(queue) {}

  /// Whether run() takes a list, whose images differ only in their addresses and flips.
  [[nodiscard]] virtual bool takes_lists() const { return false; }
  virtual void run(ContextState& state, const ResizeJob& job) const = 0;

  [[nodiscard]] std::size_t bytes() const final { return table_.bytes(); }

 protected:
  Table table_;
};

/// Each chooses among the planners below.
std::unique_ptr<CpuResizePlan> plan_for_cpu(const Recipe& recipe);
std::unique_ptr<GpuResizePlan> plan_for_gpu(gpu::Queue& queue, const Recipe& recipe,
                                            const Layout& layout);

std::unique_ptr<CpuResizePlan> plan_cpu_nearest(const Recipe& recipe);
std::unique_ptr<CpuResizePlan> plan_cpu_fixed(const Recipe& recipe);
std::unique_ptr<CpuResizePlan> plan_cpu_float(const Recipe& recipe);
std::unique_ptr<CpuResizePlan> plan_cpu_opencv_linear(const Recipe& recipe);

/// These two are for plain jobs.
std::unique_ptr<GpuResizePlan> plan_gpu_nearest(gpu::Queue& queue, const Recipe& recipe);
std::unique_ptr<GpuResizePlan> plan_gpu_float(gpu::Queue& queue, const Recipe& recipe,
                                              const Layout& layout);

/// For any method; but only fixed point has alpha, and none has linear light.
std::unique_ptr<GpuResizePlan> plan_gpu_general(gpu::Queue& queue, const Recipe& recipe);

/// For packed rows without alpha. Null if the windows do not fit the GPU's shared memory.
std::unique_ptr<GpuResizePlan> plan_gpu_tensor(gpu::Queue& queue, const Layout& layout,
                                               FixedWeights x, FixedWeights y);

/// A job that is not plain, on the CPU. `plan` serves a job of one entry, and is null for a list.
void resize_in_strips(ContextState& state, const ResizeJob& job, const CpuResizePlan* plan);

/// A list of any geometries on the GPU, with tables for this call alone.
void resize_mixed_list(ContextState& state, const ResizeJob& job);

}  // namespace subtexel::detail
