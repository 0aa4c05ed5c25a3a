// Whole files, in and out.
#pragma once

#include "base/fail.hpp"
#include "io/formats.hpp"

namespace subtexel::io {

/// The system refused to open, read or write a file.
struct SystemError : Error {
  explicit SystemError(std::error_code cause)
      : Error(ErrorCode::file, cause.message()), number(cause.value()) {}

  int number;  ///< errno
};

Bytes load_file(const std::filesystem::path& path);

/// Readers see the older file or the whole new one. Keeps a symbolic link and the permissions.
void replace_file(const std::filesystem::path& path, ByteSpan content);

inline Error named(std::string_view verb, const std::filesystem::path& path, const Error& error) {
  return {error.code(), fmt::format("cannot {} '{}': {}", verb, path.string(), error.what())};
}

/// Runs `action`, and puts the file's name in front of any Error.
template <class Action>
auto naming_file(std::string_view verb, const std::filesystem::path& path, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw named(verb, path, error);
  }
}

}  // namespace subtexel::io
