#include "runtime/placer.hpp"

#include <unistd.h>

#include <fstream>

#include "base/checks.hpp"
#include "base/fail.hpp"

namespace subtexel::detail {
namespace {

// Linux grants more than there is, and kills the process that then touches it.
bool host_has(std::size_t bytes) {
  std::size_t limit = 0;
  if (std::ifstream("/sys/fs/cgroup/memory.max") >> limit && bytes > limit) return false;
  return bytes <= static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

// Null if there is too little.
void* allocate(ContextState& state, std::size_t bytes) try {
  if (state.on_gpu()) {
    void* memory = state.queue().allocate_scratch(bytes);
    state.queue().keep_scratch(bytes);
    return memory;
  }
  Arena& arena = state.workspace_arena();
  arena.reset();
  if (bytes > arena.next_bytes() && !host_has(bytes)) return nullptr;
  return arena.take<std::byte>(static_cast<std::ptrdiff_t>(bytes));
} catch (const std::bad_alloc&) {
  return nullptr;
} catch (const Error& error) {
  if (error.code() != ErrorCode::out_of_memory) throw;
  return nullptr;
}

}  // namespace

Workspace::Workspace(ContextState& state, std::string_view operation, std::int64_t bytes)
    : state_(state),
      memory_(bytes == 0 ? nullptr : allocate(state, static_cast<std::size_t>(bytes))) {
  if (bytes == 0 || memory_ != nullptr) return;
  fail(ErrorCode::out_of_memory,
       "{}: this needs {:.2f} GB of working memory, more than {} has free; use smaller images or "
       "fewer disparities",
       operation, static_cast<double>(bytes) / 1e9, describe(state.device()));
}

Workspace::~Workspace() {
  if (state_.on_gpu() && memory_ != nullptr) state_.queue().release_scratch(memory_);
}

}  // namespace subtexel::detail
