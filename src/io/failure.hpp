// One file's error, which a batch keeps while the other files go on.
#pragma once

#include <cerrno>
#include <new>
#include <optional>

#include "io/file.hpp"

namespace subtexel::io {

struct Failure {
  Error error;            ///< It gives the cause, and does not name the file.
  int system_number = 0;  ///< errno, if the system refused
};

/// Runs `step`, and returns its file error or lack of host memory as a Failure. Other errors
/// propagate.
template <class Step>
std::optional<Failure> failure_of(const Step& step) try {
  step();
  return std::nullopt;
} catch (const SystemError& error) {
  return Failure{error, error.number};
} catch (const Error& error) {
  if (error.code() != ErrorCode::file) throw;
  return Failure{error};
} catch (const std::bad_alloc&) {
  return Failure{{ErrorCode::file, "there is too little memory for this size"}, ENOMEM};
}

/// Passes the error to `on_error`, or throws it if `on_error` is empty.
inline void report(const OnError& on_error, std::size_t index, const Error& error) {
  if (!on_error) throw Error(error);
  on_error(index, error);
}

}  // namespace subtexel::io
