#include "subtexel/context.hpp"

#include "base/fail.hpp"
#include "base/simd/target.hpp"
#include "runtime/context_state.hpp"

namespace subtexel {
namespace detail {

ContextState::ContextState(Device device, int threads, std::unique_ptr<gpu::Queue> queue)
    : device_(device),
      pool_(threads),
      arenas_(static_cast<std::size_t>(pool_.threads())),
      queue_(std::move(queue)) {
  simd::apply_target_limit();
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

}  // namespace detail

using detail::ContextState;

Context Context::cpu(int threads) {
  constexpr int kMaxThreads = 1024;
  if (threads < 0 || threads > kMaxThreads) {
    detail::reject("threads={} is out of range; give 1 to {}, or 0 for all cores", threads,
                   kMaxThreads);
  }
  return Context(std::make_unique<ContextState>(Device::cpu(), threads, nullptr));
}

Context Context::cuda(int device, Stream stream) {
  return Context(
      std::make_unique<ContextState>(Device::cuda(device), 1, gpu::open_queue(device, stream)));
}

Context::Context(std::unique_ptr<ContextState> state) : state_(std::move(state)) {}
Context::Context(Context&&) noexcept = default;
Context& Context::operator=(Context&&) noexcept = default;
Context::~Context() = default;

Device Context::device() const { return ContextState::of(*this).device(); }

int Context::threads() const { return ContextState::of(*this).threads(); }

void Context::set_stream(Stream stream) {
  const ContextState& state = ContextState::of(*this);
  if (!state.on_gpu()) detail::reject("a CPU context has no stream; use Context::cuda");
  state.queue().set_stream(stream);
}

void Context::synchronize() {
  const ContextState& state = ContextState::of(*this);
  if (state.on_gpu()) state.queue().synchronize();
}

}  // namespace subtexel
