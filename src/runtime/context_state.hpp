#pragma once

#include <algorithm>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/batch.hpp"
#include "base/cpu/arena.hpp"
#include "base/cpu/band.hpp"
#include "base/integers.hpp"
#include "base/interrupt.hpp"
#include "gpu/queue.hpp"
#include "runtime/plan_cache.hpp"
#include "runtime/thread_pool.hpp"
#include "subtexel/context.hpp"

namespace subtexel::detail {

class PinnedBlocks;
class Staging;

/// Scratch memory of the CUDA graph that is being captured. `idle` holds, by size, the blocks that
/// the graph's earlier calls are done with, so that its later calls can use them again.
struct GraphScratch {
  std::optional<gpu::Capture> capture;
  std::multimap<std::size_t, std::byte*> idle;
};

/// Where the memory of Scratch and Workspace comes from, and how much of it there may be.
struct WorkingMemory {
  static constexpr std::size_t kUnlimited = std::numeric_limits<std::int64_t>::max();

  Allocator allocator;  ///< Empty for the context's own memory.
  std::size_t budget = kUnlimited;
  std::size_t in_use = 0;

  /// The bytes that a part of a batch should take, if `usual` would be best without a budget. Half
  /// of what is free is left for whatever else the call needs.
  [[nodiscard]] std::int64_t share(std::int64_t usual) const {
    return std::min(usual, static_cast<std::int64_t>((budget - in_use) / 2));
  }
};

/// What a Context holds. Engines take this in place of the public class.
class ContextState {
 public:
  /// A worker's arena that has grown beyond this is freed when its tasks are done.
  static constexpr std::size_t kMostArenaBytes = std::size_t{32} << 20;

  /// On the CPU. See ThreadPool for `threads`.
  explicit ContextState(int threads);
  /// On a GPU.
  ContextState(int device, Stream stream);
  ~ContextState();

  /// Throws Error for a context that was moved from.
  static ContextState& of(const Context& context);

  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] bool on_gpu() const { return device_.is_cuda(); }
  [[nodiscard]] gpu::Queue& queue() const { return *queue_; }
  [[nodiscard]] PlanCache& plans() { return *plans_; }
  [[nodiscard]] int threads() const { return pool_.threads(); }
  void set_threads(int threads);
  /// For tasks that are not bands of an image, such as files.
  [[nodiscard]] ThreadPool& pool() { return pool_; }

  [[nodiscard]] WorkingMemory& working_memory() { return working_memory_; }
  /// See Context::set_memory_budget().
  void set_memory_budget(std::size_t bytes);

  // For the runtime's own Scratch, Workspace, Pinned and ParameterBuffer.
  [[nodiscard]] Staging& staging() { return *staging_; }
  [[nodiscard]] GraphScratch& graph_scratch() { return graph_scratch_; }
  [[nodiscard]] Arena& workspace_arena() { return workspace_arena_; }
  [[nodiscard]] std::size_t& gpu_workspace_bytes() { return gpu_workspace_bytes_; }
  [[nodiscard]] PinnedBlocks& pinned_blocks() { return *pinned_blocks_; }

  /// The host memory of the arenas, which is kept between calls.
  [[nodiscard]] std::size_t arena_bytes() const;

  /// See Context::release_memory().
  void release_memory();

  /// The device that holds `view`'s pixels.
  [[nodiscard]] Device locate(const ImageView& view) const;

  /// Calls task(band, arena) on the pool for bands that cover `height` rows of `items` images.
  /// `work` is the bytes that one image touches. Bands start at multiples of `granule`.
  template <class Task>
  void for_each_band(std::int64_t items, int height, int granule, std::int64_t work,
                     const Task& task) {
    run_bands(items, height, granule, work, &task,
              [](const void* closure, const Band& band, Arena& arena) {
                (*static_cast<const Task*>(closure))(band, arena);
              });
  }

  /// Calls task(item, y) on the pool for each row of `items` images. `work` is as above.
  template <class Task>
  void for_each_row(std::int64_t items, int height, std::int64_t work, const Task& task) {
    for_each_band(items, height, 1, work, [&](const Band& band, Arena&) {
      for (int y = band.begin; y < band.end; ++y) {
        allow_interrupt();
        task(band.item, y);
      }
    });
  }

  /// for_each_band() for a list of single images of any sizes, or for one entry of evenly spaced
  /// ones. It calls task(entry, number of the image, band of the entry's batch, arena).
  template <class Entry, class Task>
  void for_each_band_of_list(std::span<const Entry> entries, Batch Entry::*batch, int work_for_byte,
                             const Task& task) {
    int height = 0;
    std::int64_t bytes = 0;
    for (const Entry& entry : entries) {
      height = std::max(height, (entry.*batch).height);
      bytes += (entry.*batch).row_size() * (entry.*batch).height;
    }
    const bool is_list = entries.size() > 1;
    for_each_band(std::ssize(entries) * (entries.front().*batch).count(), height, 1,
                  bytes * work_for_byte / std::ssize(entries), [&](const Band& band, Arena& arena) {
                    const Entry& entry = entries[is_list ? static_cast<std::size_t>(band.item) : 0];
                    const int end = std::min(band.end, (entry.*batch).height);
                    if (band.begin < end)
                      task(entry, band.item, Band{is_list ? 0 : band.item, band.begin, end}, arena);
                  });
  }

 private:
  using BandCall = void (*)(const void* closure, const Band& band, Arena& arena);

  void run_bands(std::int64_t items, int height, int granule, std::int64_t work,
                 const void* closure, BandCall call);
  [[nodiscard]] std::int64_t tasks_for(double work) const;
  void open_queue(Stream stream);
  void close_queue() noexcept;

  Device device_;
  ThreadPool pool_;
  std::vector<Arena> arenas_;
  Arena workspace_arena_;
  WorkingMemory working_memory_;
  std::size_t gpu_workspace_bytes_ = 0;  // the sum over the Workspaces that exist now
  unsigned queue_generation_ = 0;
  std::unique_ptr<gpu::Queue> queue_;
  std::unique_ptr<Staging> staging_;
  std::unique_ptr<PinnedBlocks> pinned_blocks_;
  std::unique_ptr<PlanCache> plans_;
  GraphScratch graph_scratch_;
};

}  // namespace subtexel::detail
