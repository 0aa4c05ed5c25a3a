// Ctrl-C during a long call on the CPU.
#pragma once

namespace subtexel::python {

/// Abandons a call because a signal handler has raised. Python's error is already set.
struct Interrupted {};

/// For an InterruptScope without the GIL. `thread` is the PyThreadState that gave the GIL up. On
/// the main thread this runs Python's pending signal handlers, and throws Interrupted if one
/// raises.
void run_signal_handlers(void* thread);

}  // namespace subtexel::python
