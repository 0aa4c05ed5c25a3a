#pragma once

#include <algorithm>
#include <memory>
#include <string_view>
#include <vector>

#include "base/cpu/arena.hpp"
#include "base/integers.hpp"
#include "gpu/queue.hpp"
#include "runtime/plan_cache.hpp"
#include "runtime/thread_pool.hpp"
#include "subtexel/context.hpp"

namespace subtexel::detail {

/// Rows begin..end - 1 of one item of a batch: what one CPU task writes.
struct Band {
  std::int64_t item;
  int begin;
  int end;
};

/// What a Context holds. Engines take this.
class ContextState {
 public:
  ContextState(Device device, int threads, std::unique_ptr<gpu::Queue> queue);

  /// Throws Error for a context that was moved from.
  static ContextState& of(const Context& context);

  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] bool on_gpu() const { return device_.is_cuda(); }
  [[nodiscard]] gpu::Queue& queue() const { return *queue_; }
  [[nodiscard]] PlanCache& plans() { return plans_; }
  [[nodiscard]] int threads() const { return pool_.threads(); }
  /// What a Workspace on the host lies in.
  [[nodiscard]] Arena& workspace_arena() { return workspace_arena_; }

  /// The device that holds `view`'s pixels.
  [[nodiscard]] Device locate(const ImageView& view) const;

  /// Calls task(band, arena) on the pool for bands that cover `height` rows of `items` images.
  /// `work` is the bytes that one image touches. Bands start at multiples of `granule`.
  template <class Task>
  void for_each_band(std::int64_t items, int height, int granule, std::int64_t work,
                     const Task& task) {
    const std::int64_t tasks = tasks_for(static_cast<double>(items) * static_cast<double>(work));
    const auto wanted = static_cast<int>(divide_up(tasks, items));
    const int rows = round_up(divide_up(height, wanted), granule);
    const int bands = divide_up(height, rows);
    const std::int64_t share = divide_up(items * bands, tasks);
    pool_.run(divide_up(items * bands, share), [&](std::int64_t index, int worker) {
      Arena& arena = arenas_[static_cast<std::size_t>(worker)];
      const std::int64_t end = std::min((index + 1) * share, items * bands);
      for (std::int64_t band = index * share; band < end; ++band) {
        const int begin = static_cast<int>(band % bands) * rows;
        arena.reset();
        task(Band{band / bands, begin, std::min(begin + rows, height)}, arena);
      }
    });
  }

  /// The kernel that ran last, for tests and benchmarks.
  std::string_view last_kernel;

 private:
  [[nodiscard]] std::int64_t tasks_for(double work) const;

  Device device_;
  ThreadPool pool_;
  std::vector<Arena> arenas_;
  Arena workspace_arena_;
  std::unique_ptr<gpu::Queue> queue_;
  PlanCache plans_;  // after queue_, to which plans return their tables
};

}  // namespace subtexel::detail
