// Every place where this module may lose Python's global interpreter lock (GIL) goes through here.
//
// Once the interpreter has begun to exit, Python before 3.14 ends a daemon thread that asks for the
// GIL by calling pthread_exit(). That unwinds the thread's stack. Our frames would then release
// Python objects without the GIL, and the first noexcept one would abort the process. So such a
// thread is put to sleep instead, until the process ends. Python 3.14 does the same itself.
#pragma once

#include <cxxabi.h>
#include <unistd.h>

#include <array>
#include <string>
#include <vector>

#include <nanobind/nanobind.h>

#include "base/interrupt.hpp"
#include "signals.hpp"
#include "subtexel/warning.hpp"

namespace subtexel::python {

namespace nb = nanobind;

/// Runs `step`, which calls Python's C API directly and may wait for the GIL there.
template <class Step>
auto sleeping_at_exit(const Step& step) {
  try {
    return step();
  } catch (const abi::__forced_unwind&) {
    while (true) pause();
  }
}

/// Gives each message to Python's `warnings`, in the name of the code that called the package.
void issue_warnings(const std::vector<std::string>& messages);

/// Runs `step` while other Python threads run. It must not touch a Python object. Ctrl-C ends it,
/// and the library's warnings become Python's once it has returned.
template <class Step>
auto without_gil(const Step& step) {
  struct Released {
    ~Released() {
      sleeping_at_exit([this] { PyEval_RestoreThread(thread); });
    }
    PyThreadState* thread;
  };
  std::vector<std::string> warnings;
  const auto run = [&] {
    const Released released{PyEval_SaveThread()};
    const detail::InterruptScope interruptible(run_signal_handlers, released.thread);
    const WarningScope collecting(
        [&](std::string_view message) { warnings.emplace_back(message); });
    return step();
  };
  if constexpr (std::is_void_v<decltype(run())>) {
    run();
    issue_warnings(warnings);
  } else {
    auto result = run();
    issue_warnings(warnings);
    return result;
  }
}

/// Inside without_gil(), takes the GIL back for `step`. `thread` is the one that gave it up.
template <class Step>
auto with_gil(PyThreadState* thread, const Step& step) {
  struct Taken {
    ~Taken() { PyEval_SaveThread(); }
  };
  sleeping_at_exit([thread] { PyEval_RestoreThread(thread); });
  const Taken taken;
  return step();
}

/// Takes over what a function of the C API returned, or throws the error that it set.
inline nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

/// function(*arguments). Python code may hand the GIL to another thread between any two lines.
template <class... Handles>
nb::object call_function(nb::handle function, const Handles&... arguments) {
  const std::array<PyObject*, sizeof...(Handles)> pointers{arguments.ptr()...};
  return checked(sleeping_at_exit([&] {
    return PyObject_Vectorcall(function.ptr(), pointers.data(), pointers.size(), nullptr);
  }));
}

/// The same for self.name(*arguments).
template <class... Handles>
nb::object call_method(nb::handle self, nb::handle name, const Handles&... arguments) {
  const std::array pointers{self.ptr(), arguments.ptr()...};
  return checked(sleeping_at_exit([&] {
    return PyObject_VectorcallMethod(name.ptr(), pointers.data(), pointers.size(), nullptr);
  }));
}

}  // namespace subtexel::python
