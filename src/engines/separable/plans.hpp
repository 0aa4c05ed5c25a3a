// One plan for each kernel: its tables and tiling, and the way to run it.
#pragma once

#include <memory>
#include <string_view>

#include "base/batch.hpp"
#include "base/store.hpp"
#include "engines/separable/weights.hpp"
#include "runtime/context_state.hpp"
#include "runtime/table.hpp"

namespace subtexel::detail {

/// What a GPU plan may depend on, besides the recipe.
struct Layout {
  Type type;
  int channels;
  bool packed_rows;    ///< of both the source and the target
  std::int64_t items;  ///< images times planes
};

class CpuResizePlan : public Plan {
 public:
  /// Bands best start at multiples of this: the widest vectors hold 16 rows.
  static constexpr int kGranule = 16;

  [[nodiscard]] virtual std::string_view kernel() const = 0;
  virtual void run_band(const Batch& source, const Batch& target, const Band& band,
                        Arena& arena) const = 0;
};

class GpuResizePlan : public Plan {
 public:
  explicit GpuResizePlan(gpu::Queue& queue) : table_(queue) {}

  /// Returns the kernel's name.
  virtual std::string_view run(gpu::Queue& queue, const Batch& source,
                               const Batch& target) const = 0;

  [[nodiscard]] std::size_t bytes() const final { return table_.bytes(); }
  void keep_forever() { table_.keep_forever(); }

 protected:
  gpu::Table table_;
};

/// What differs between images of one geometry that are not evenly spaced.
struct ScatteredImage {
  const std::uint8_t* source;
  std::uint8_t* target;
  std::int64_t target_pixel_stride;
};

struct ScatteredImages {
  const ScatteredImage* on_device;
  int count;
  bool sources_aligned;  ///< to 16 bytes
};

/// A plan whose kernel also takes other ends.
class RoutedPlan : public GpuResizePlan {
 public:
  using GpuResizePlan::GpuResizePlan;

  [[nodiscard]] virtual bool takes_scattered() const { return false; }
  /// Leaves the padding alone. With `scattered`, the route is that of its first image.
  virtual std::string_view run_route(gpu::Queue& queue, const Route& route, const Ends& ends,
                                     const ScatteredImages* scattered) const = 0;
};

std::unique_ptr<CpuResizePlan> plan_cpu_nearest(const Recipe& recipe);
std::unique_ptr<CpuResizePlan> plan_cpu_fixed(const Recipe& recipe);
std::unique_ptr<CpuResizePlan> plan_cpu_float(const Recipe& recipe);
std::unique_ptr<CpuResizePlan> plan_cpu_opencv_linear(const Recipe& recipe);

std::unique_ptr<GpuResizePlan> plan_gpu_nearest(gpu::Queue& queue, const Recipe& recipe);
std::unique_ptr<GpuResizePlan> plan_gpu_float(gpu::Queue& queue, const Recipe& recipe,
                                              const Layout& layout);

/// For any method; but only fixed point has alpha, and none has linear light.
std::unique_ptr<RoutedPlan> plan_gpu_general(gpu::Queue& queue, const Recipe& recipe);

/// For packed rows without alpha. Null if the windows do not fit the GPU's shared memory.
std::unique_ptr<RoutedPlan> plan_gpu_tensor(gpu::Queue& queue, const Layout& layout, FixedWeights x,
                                            FixedWeights y);

}  // namespace subtexel::detail
