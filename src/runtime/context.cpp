#include "subtexel/context.hpp"

#include "base/fail.hpp"
#include "runtime/context_state.hpp"

namespace subtexel {

using detail::ContextState;

namespace {

int checked_threads(int threads) {
  constexpr int kMaxThreads = 1024;
  if (threads < 0 || threads > kMaxThreads) {
    detail::reject("threads={} is out of range; give 1 to {}, or 0 for all cores", threads,
                   kMaxThreads);
  }
  return threads;
}

// Only a callback of one of the context's calls can find its working memory in use.
ContextState& between_calls(std::string_view operation, const Context& context) {
  ContextState& state = ContextState::of(context);
  if (state.working_memory().in_use > 0)
    detail::reject("{}: the context is in the middle of a call; wait until it returns", operation);
  return state;
}

}  // namespace

Context Context::cpu(int threads) {
  return Context(std::make_unique<ContextState>(checked_threads(threads)));
}

Context Context::cuda(int device, Stream stream) {
  return Context(std::make_unique<ContextState>(device, stream));
}

Context::Context(std::unique_ptr<ContextState> state) : state_(std::move(state)) {}
Context::Context(Context&&) noexcept = default;
Context& Context::operator=(Context&&) noexcept = default;
Context::~Context() = default;

Device Context::device() const { return ContextState::of(*this).device(); }

int Context::threads() const { return ContextState::of(*this).threads(); }

void Context::set_threads(int threads) {
  ContextState::of(*this).set_threads(checked_threads(threads));
}

void Context::set_stream(Stream stream) {
  const ContextState& state = ContextState::of(*this);
  if (!state.on_gpu()) detail::reject("a CPU context has no stream; use Context::cuda");
  state.queue().set_stream(stream);
}

void Context::release_memory() { ContextState::of(*this).release_memory(); }

void Context::set_allocator(Allocator allocator) {
  if ((allocator.allocate == nullptr) != (allocator.release == nullptr))
    detail::reject("the allocator has only one of allocate and release; give both, or neither");
  ContextState& state = between_calls("set_allocator", *this);
  state.workspace_arena().trim(0);
  state.working_memory().allocator = std::move(allocator);
}

void Context::set_memory_budget(std::optional<std::size_t> bytes) {
  between_calls("set_memory_budget", *this)
      .set_memory_budget(bytes.value_or(detail::WorkingMemory::kUnlimited));
}

void Context::synchronize() {
  const ContextState& state = ContextState::of(*this);
  if (state.on_gpu()) state.queue().synchronize();
}

}  // namespace subtexel
