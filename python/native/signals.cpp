#include "signals.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include "gil.hpp"

namespace subtexel::python {
namespace {

// A handler may call subtexel itself, and must not get the context that the interrupted call is
// using. So the thread's contexts are put aside meanwhile. That cannot be written in Python, where
// a handler may run before the first line. False if a handler raised.
bool check_signals_with_other_contexts() {
  const nb::object thread = nb::module_::import_("subtexel._runtime").attr("_thread");
  const nb::object busy = thread.attr("contexts");
  thread.attr("contexts") = nb::none();
  const bool passed = PyErr_CheckSignals() == 0;
  const nb::error_scope keeps_the_error;
  thread.attr("contexts") = busy;
  return passed;
}

}  // namespace

void run_signal_handlers(void* thread) {
  // Only the main thread runs handlers. glibc has no gettid() before version 2.30.
  if (syscall(SYS_gettid) != getpid()) return;
  const bool passed = with_gil(static_cast<PyThreadState*>(thread), [] {
    try {
      return check_signals_with_other_contexts();
    } catch (nb::python_error& error) {
      error.restore();
      return false;
    }
  });
  if (!passed) throw Interrupted();
}

}  // namespace subtexel::python
