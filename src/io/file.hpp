// Whole files, in and out.
#pragma once

#include "base/fail.hpp"
#include "io/formats.hpp"

namespace subtexel::io {

Bytes load_file(const std::filesystem::path& path);

/// Readers see the older file or the whole new one. Keeps a symbolic link and the permissions.
void replace_file(const std::filesystem::path& path, ByteSpan content);

/// Runs `action`, and puts the file's name in front of any Error.
template <class Action>
auto naming_file(std::string_view verb, const std::filesystem::path& path, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    detail::fail(error.code(), "cannot {} '{}': {}", verb, path.string(), error.what());
  }
}

}  // namespace subtexel::io
