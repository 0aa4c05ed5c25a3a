// Lets a front end abandon a long call on the CPU, as Python does for Ctrl-C.
#pragma once

#include <cstdint>

namespace subtexel::detail {

/// While this exists, long work on its thread calls `poll(argument)` about ten times a second.
/// `poll` abandons the work by throwing. The outputs are then partly written, and the context stays
/// usable.
class InterruptScope {
 public:
  using Poll = void (*)(void* argument);

  explicit InterruptScope(Poll poll, void* argument = nullptr);
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

 private:
  friend void allow_interrupt();

  Poll poll_;
  void* argument_;
  InterruptScope* outer_;
  std::int64_t due_milliseconds_ = 0;  // 0 until the first allow_interrupt()
};

/// Calls the innermost InterruptScope's `poll`, if that is due, and so may throw. Every loop whose
/// length the input decides calls this, usually once for each row. It takes a few nanoseconds.
void allow_interrupt();

}  // namespace subtexel::detail
