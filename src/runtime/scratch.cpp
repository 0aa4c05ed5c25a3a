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

}  // namespace

Scratch::Scratch(ContextState& state, std::size_t bytes)
    : state_(state), capture_(state.on_gpu() ? state.queue().capture() : std::nullopt) {
  if (capture_) {
    block_ = allocate_in_capture(state, *capture_, bytes);
  } else if (state.on_gpu()) {
    block_ = state.queue().allocate_scratch(bytes);
  } else {
    block_ = {static_cast<std::byte*>(::operator new(bytes, kHostAlignment)), bytes};
  }
}

Scratch::~Scratch() {
  if (capture_) {
    state_.graph_scratch().idle.emplace(block_.bytes, block_.data);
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
  data_ = allocate(static_cast<std::size_t>(bytes));
  if (data_ != nullptr) return;
  fail(ErrorCode::out_of_memory,
       "{}: this needs {:.2f} GB of working memory, more than {} has free; {}", operation,
       static_cast<double>(bytes) / 1e9, describe(state.device()), remedy);
}

Workspace::~Workspace() {
  state_.gpu_workspace_bytes() -= gpu_bytes_;
  state_.workspace_arena().trim(kMostKeptBytes);
}

// Null if there is too little.
std::byte* Workspace::allocate(std::size_t bytes) try {
  if (state_.on_gpu()) {
    on_gpu_.emplace(state_, bytes);
    const std::size_t together = state_.gpu_workspace_bytes() + bytes;
    if (together <= kMostKeptBytes) state_.queue().keep_scratch(together);
    state_.gpu_workspace_bytes() = together;
    gpu_bytes_ = bytes;
    return on_gpu_->data();
  }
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
