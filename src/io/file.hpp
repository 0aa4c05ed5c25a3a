// Whole files, in and out.
#pragma once

#include <cstdio>

#include "base/fail.hpp"
#include "io/formats.hpp"
#include "io/warnings.hpp"

namespace subtexel::io {

/// The system refused to open, read or write a file.
struct SystemError : Error {
  explicit SystemError(std::error_code cause)
      : Error(ErrorCode::file, cause.message()), number(cause.value()) {}

  int number;  ///< errno
};

Bytes load_file(const std::filesystem::path& path);

/// Refuses a file from its first bytes, unless they begin an image.
Bytes load_image_file(const std::filesystem::path& path);
Bytes load_image_file(std::FILE* stream);

/// The first kHeadBytes, or all if there are fewer.
Bytes load_head(const std::filesystem::path& path);

/// Readers see the older file or the whole new one, even after a power cut. A symbolic link, the
/// owner and the permissions stay, and a read-only file is refused.
void replace_file(const std::filesystem::path& path, ByteSpan content);

void write_stream(std::FILE* stream, ByteSpan content);

inline std::string in_quotes(const std::filesystem::path& path) {
  return fmt::format("'{}'", path.string());
}

inline Error named(std::string_view verb, const std::filesystem::path& path, const Error& error) {
  return {error.code(), fmt::format("cannot {} {}: {}", verb, in_quotes(path), error.what())};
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

/// A path in quotes, or the place of the bytes in the caller's list.
inline std::string name_of_source(std::span<const FileSource> sources, std::size_t index) {
  const auto* path = std::get_if<std::filesystem::path>(&sources[index]);
  return path != nullptr ? in_quotes(*path) : fmt::format("sources[{}]", index);
}

/// Gives step(the file's bytes). Its warnings name the file if that has a path.
template <class Step>
auto with_image_file(const FileSource& source, const Step& step) {
  const auto* path = std::get_if<std::filesystem::path>(&source);
  if (path == nullptr) return step(std::get<ByteSpan>(source));
  Warnings warnings;
  auto result = warnings.collect([&] { return step(load_image_file(*path)); });
  warnings.pass_on(in_quotes(*path));
  return result;
}

}  // namespace subtexel::io
