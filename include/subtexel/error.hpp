#pragma once

#include <stdexcept>
#include <string>

namespace subtexel {

enum class ErrorCode {
  invalid_argument,  ///< A value is out of range, or does not suit the others.
  unsupported_type,  ///< The operation does not take this element type.
  file,              ///< A file could not be read, decoded or written.
  device,            ///< There is no such GPU, or CUDA reported a failure.
  out_of_memory,     ///< The GPU has too little free memory. The context stays usable.
};

/// The library's one exception type. The message names the argument, its value and the remedy.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace subtexel
