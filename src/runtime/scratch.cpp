#include "runtime/scratch.hpp"

#include <new>

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "runtime/machine.hpp"

namespace subtexel::detail {
namespace {

constexpr std::align_val_t kHostAlignment{64};

// An allocation in stream order would become a node of the graph, which could then have only one
// instance. So the graph is given memory of its own, which the calls that it holds use in turn.
gpu::Block allocate_in_capture(ContextState& state, gpu::Capture capture, std::size_t bytes) {
  GraphScratch& scratch = state.graph_scratch();
  if (scratch.capture != capture) scratch = {capture, {}};
  const auto fitting = scratch.idle.lower_bound(bytes);
  if (fitting == scratch.idle.end()) return state.queue().allocate_for_graph(bytes, {});
  const gpu::Block block{fitting->second, fitting->first};
  scratch.idle.erase(fitting);
  return block;
}

Stream stream_of(const ContextState& state) {
  return state.on_gpu() ? state.queue().stream() : nullptr;
}

gpu::Block allocate_from_user(ContextState& state, std::size_t bytes) {
  constexpr std::uintptr_t kAlignment = 256;
  const Allocator& allocator = state.working_memory().allocator;
  void* memory = allocator.allocate(bytes, stream_of(state));
  if (memory == nullptr) {
    fail(ErrorCode::out_of_memory,
         "the context's allocator did not give {} bytes; free some, or use smaller images", bytes);
  }
  if (reinterpret_cast<std::uintptr_t>(memory) % kAlignment != 0) {
    allocator.release(memory, bytes, stream_of(state));
    reject("the context's allocator gave {}; align its memory to {} bytes", memory, kAlignment);
  }
  return {static_cast<std::byte*>(memory), bytes};
}

void check_budget(const WorkingMemory& memory, std::size_t bytes) {
  if (bytes <= memory.budget - memory.in_use) return;
  fail(ErrorCode::out_of_memory,
       "this call needs at least {} bytes of working memory, but the context's budget is {}; "
       "raise it, or use fewer or smaller images",
       memory.in_use + bytes, memory.budget);
}

}  // namespace

Reservation::Reservation(WorkingMemory& memory, std::size_t bytes)
    : memory_(memory), bytes_(bytes) {
  check_budget(memory, bytes);
  memory.in_use += bytes;
}

Scratch::Scratch(ContextState& state, std::size_t bytes)
    : state_(state),
      reservation_(state.working_memory(), bytes),
      capture_(state.on_gpu() ? state.queue().capture() : std::nullopt) {
  if (capture_) {
    block_ = allocate_in_capture(state, *capture_, bytes);
  } else if (state.working_memory().allocator.allocate) {
    if (bytes > 0) block_ = allocate_from_user(state, bytes);
  } else if (state.on_gpu()) {
    block_ = state.queue().allocate_scratch(bytes);
  } else {
    block_ = {static_cast<std::byte*>(::operator new(bytes, kHostAlignment)), bytes};
  }
}

Scratch::~Scratch() {
  const Allocator& allocator = state_.working_memory().allocator;
  if (capture_) {
    state_.graph_scratch().idle.emplace(block_.bytes, block_.data);
  } else if (allocator.release) {
    if (block_.bytes > 0) allocator.release(block_.data, block_.bytes, stream_of(state_));
  } else if (state_.on_gpu()) {
    state_.queue().release_scratch(block_);
  } else {
    ::operator delete(block_.data, kHostAlignment);
  }
}

Workspace::Workspace(ContextState& state, std::int64_t bytes, std::string_view operation,
                     std::string_view remedy)
    : state_(state) {
  if (bytes == 0) return;
  const auto size = static_cast<std::size_t>(bytes);
  // A budget that is too small has its own message, which allocate() would swallow.
  check_budget(state.working_memory(), size);
  data_ = allocate(size);
  if (data_ != nullptr) return;
  fail(ErrorCode::out_of_memory,
       "{}: this needs {:.2f} GB of working memory, more than {} has free; {}", operation,
       static_cast<double>(bytes) / 1e9, describe(state.device()), remedy);
}

Workspace::~Workspace() {
  state_.gpu_workspace_bytes() -= gpu_bytes_;
  state_.workspace_arena().trim(kMostKeptBytes);
}

// Returns null if there is too little memory.
std::byte* Workspace::allocate(std::size_t bytes) try {
  if (state_.working_memory().allocator.allocate) return scratch_.emplace(state_, bytes).data();
  if (state_.on_gpu()) {
    scratch_.emplace(state_, bytes);
    const std::size_t together = state_.gpu_workspace_bytes() + bytes;
    if (together <= kMostKeptBytes) state_.queue().keep_scratch(together);
    state_.gpu_workspace_bytes() = together;
    gpu_bytes_ = bytes;
    return scratch_->data();
  }
  in_arena_.emplace(state_.working_memory(), bytes);
  Arena& arena = state_.workspace_arena();
  arena.reset();
  // Linux grants more than there is, and kills the process that then touches it.
  if (bytes > arena.next_bytes() && bytes > host_memory_bytes()) return nullptr;
  return arena.take<std::byte>(static_cast<std::ptrdiff_t>(bytes));
} catch (const std::bad_alloc&) {
  return nullptr;
} catch (const Error& error) {
  if (error.code() != ErrorCode::out_of_memory) throw;
  return nullptr;
}

}  // namespace subtexel::detail
