#include "runtime/context_state.hpp"

#include <tuple>

#include "base/fail.hpp"
#include "base/simd/target.hpp"
#include "runtime/pinned.hpp"
#include "runtime/staging.hpp"

namespace subtexel::detail {

ContextState::ContextState(int threads)
    : device_(Device::cpu()),
      pool_(threads),
      arenas_(static_cast<std::size_t>(pool_.threads())),
      plans_(std::make_unique<PlanCache>(nullptr)) {
  simd::apply_target_limit();
}

ContextState::ContextState(int device, Stream stream) : ContextState(0) {
  device_ = Device::cuda(device);
  open_queue(stream);
}

ContextState::~ContextState() { close_queue(); }

void ContextState::open_queue(Stream stream) {
  std::unique_ptr<gpu::Queue> queue = gpu::open_queue(device_.index(), stream);
  close_queue();
  queue_generation_ = process_generation();
  queue_ = std::move(queue);
  queue_->keep_at_most(working_memory_.budget);
  staging_ = std::make_unique<Staging>(*queue_);
  pinned_blocks_ = std::make_unique<PinnedBlocks>(*queue_);
  plans_ = std::make_unique<PlanCache>(queue_.get());
}

// The plans and the pinned memory return their blocks to the queue, so they go first. A forked
// child may not call CUDA at all, and abandons them all.
void ContextState::close_queue() noexcept {
  if (queue_ && queue_generation_ != process_generation()) {
    std::ignore = std::tuple(plans_.release(), staging_.release(), pinned_blocks_.release(),
                             queue_.release());
  }
  plans_.reset();
  staging_.reset();
  pinned_blocks_.reset();
  queue_.reset();
}

void ContextState::set_threads(int threads) {
  pool_.set_threads(threads);
  arenas_.resize(static_cast<std::size_t>(pool_.threads()));
}

std::size_t ContextState::arena_bytes() const {
  std::size_t total = workspace_arena_.bytes();
  for (const Arena& arena : arenas_) total += arena.bytes();
  return total;
}

void ContextState::release_memory() {
  for (Arena& arena : arenas_) arena.trim(0);
  workspace_arena_.trim(0);
  if (!on_gpu()) {
    plans_ = std::make_unique<PlanCache>(nullptr);
    return;
  }
  if (queue_->capture())
    fail(ErrorCode::device, "a CUDA graph cannot release memory; do that after the capture");
  // The pool can give back only what the streams are done with.
  plans_ = std::make_unique<PlanCache>(queue_.get());
  queue_->synchronize();
  open_queue(queue_->stream());
}

void ContextState::set_memory_budget(std::size_t bytes) {
  working_memory_.budget = std::min(bytes, WorkingMemory::kUnlimited);
  workspace_arena_.trim(bytes);
  if (on_gpu()) queue_->keep_at_most(bytes);
}

void ContextState::run_bands(std::int64_t items, int height, int granule, std::int64_t work,
                             const void* closure, BandCall call) {
  struct TrimArenas {
    ~TrimArenas() {
      for (Arena& arena : arenas) arena.trim(kMostArenaBytes);
    }
    std::vector<Arena>& arenas;
  };
  const TrimArenas at_the_end{arenas_};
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
      allow_interrupt();
      arena.reset();
      call(closure, Band{band / bands, begin, std::min(begin + rows, height)}, arena);
    }
  });
}

ContextState& ContextState::of(const Context& context) {
  if (!context.state_) reject("this context was moved from; use the one it was moved to");
  return *context.state_;
}

Device ContextState::locate(const ImageView& view) const {
  if (const std::optional<Device> declared = view.device()) return *declared;
  return gpu::locate(view.data()).value_or(device_);
}

std::int64_t ContextState::tasks_for(double work) const {
  // Waking a worker costs about as much as moving this many bytes.
  constexpr double kLeastWork = 256 << 10;
  // Spare tasks even out workers that wake late, at the price of rows that two bands both read.
  constexpr int kTasksPerThread = 2;
  if (pool_.threads() == 1) return 1;
  return static_cast<std::int64_t>(
      std::clamp<double>(work / kLeastWork, 1, pool_.threads() * kTasksPerThread));
}

}  // namespace subtexel::detail
