// One plan for each kernel: its tables and tiling, and the way to run it.
#pragma once

#include <memory>
#include <string_view>

#include "core/batch.hpp"
#include "core/plan_cache.hpp"
#include "gpu/table.hpp"
#include "separable/recipe.hpp"
#include "separable/weights.hpp"

namespace subtexel::detail {

class ContextState;

/// What a GPU plan may depend on, besides the recipe.
struct Layout {
  Type type;
  int channels;
  bool packed_rows;    ///< of both the source and the target
  std::int64_t items;  ///< images times planes
};

class CpuResizePlan : public Plan {
 public:
  [[nodiscard]] virtual std::string_view kernel() const = 0;
  virtual void run(ContextState& state, const Batch& source, const Batch& target) const = 0;
};

class GpuResizePlan : public Plan {
 public:
  explicit GpuResizePlan(gpu::Queue& queue) : table_(queue) {}

  [[nodiscard]] virtual std::string_view kernel() const = 0;
  virtual void run(gpu::Queue& queue, const Batch& source, const Batch& target) const = 0;

  [[nodiscard]] std::size_t bytes() const final { return table_.bytes(); }
  void keep_forever() { table_.keep_forever(); }

 protected:
  gpu::Table table_;
};

std::unique_ptr<CpuResizePlan> plan_cpu_nearest(const Recipe& recipe);
std::unique_ptr<CpuResizePlan> plan_cpu_fixed(const Recipe& recipe);
std::unique_ptr<CpuResizePlan> plan_cpu_float(const Recipe& recipe);
std::unique_ptr<CpuResizePlan> plan_cpu_opencv_linear(const Recipe& recipe);

std::unique_ptr<GpuResizePlan> plan_gpu_nearest(gpu::Queue& queue, const Recipe& recipe);
std::unique_ptr<GpuResizePlan> plan_gpu_opencv_linear(gpu::Queue& queue, const Recipe& recipe);
std::unique_ptr<GpuResizePlan> plan_gpu_float(gpu::Queue& queue, const Recipe& recipe,
                                              const Layout& layout);
std::unique_ptr<GpuResizePlan> plan_gpu_fixed(gpu::Queue& queue, const Recipe& recipe,
                                              const FixedWeights& x, const FixedWeights& y);

/// For packed rows without alpha. Null if the windows do not fit the GPU's shared memory.
std::unique_ptr<GpuResizePlan> plan_gpu_tensor(gpu::Queue& queue, const Layout& layout,
                                               FixedWeights x, FixedWeights y);

}  // namespace subtexel::detail
