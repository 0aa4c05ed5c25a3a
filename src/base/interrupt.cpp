#include "base/interrupt.hpp"

#include <ctime>
#include <utility>

namespace subtexel::detail {
namespace {

thread_local InterruptScope* innermost = nullptr;

// The coarse clock is only a load from memory.
std::int64_t now_milliseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return std::int64_t{now.tv_sec} * 1000 + now.tv_nsec / 1'000'000;
}

}  // namespace

InterruptScope::InterruptScope(Poll poll, void* argument)
    : poll_(poll), argument_(argument), outer_(std::exchange(innermost, this)) {}

InterruptScope::~InterruptScope() { innermost = outer_; }

void allow_interrupt() {
  constexpr int kIntervalMilliseconds = 100;
  InterruptScope* scope = innermost;
  if (scope == nullptr) return;
  const std::int64_t now = now_milliseconds();
  if (now < scope->due_milliseconds_) return;
  const bool is_first = std::exchange(scope->due_milliseconds_, now + kIntervalMilliseconds) == 0;
  if (!is_first) scope->poll_(scope->argument_);
}

}  // namespace subtexel::detail
