#include "runtime/scratch.hpp"

namespace subtexel::detail {

Temporary::Temporary(ContextState& state, const Batch& like)
    : memory_(nullptr, Release{state.on_gpu() ? &state.queue() : nullptr}) {
  const auto bytes = static_cast<std::size_t>(like.row_size() * like.height * like.count());
  memory_.reset(state.on_gpu() ? state.queue().allocate_scratch(bytes) : ::operator new(bytes));
  batch_ = packed_like(like, memory_.get());
}

void Temporary::Release::operator()(void* memory) const noexcept {
  if (queue != nullptr) {
    queue->release_scratch(memory);
  } else {
    ::operator delete(memory);
  }
}

}  // namespace subtexel::detail
