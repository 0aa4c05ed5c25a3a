// Reads and writes whole files.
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

/// Loads a file, but throws Error after its first kHeadBytes unless they begin a readable format.
Bytes load_image_file(const std::filesystem::path& path);
Bytes load_image_file(std::FILE* stream);

/// The first kHeadBytes, or all if there are fewer.
Bytes load_head(const std::filesystem::path& path);

/// Writes a temporary file and renames it to `path`, so readers of an existing file see the old
/// content or all of the new, even after a power cut. A symbolic link is
/// followed, the owner and the permissions stay where possible, and a read-only file is refused. A
/// device or a pipe is written directly.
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

/// Names a source in a message: by its path in quotes, or as sources[index] if it is in memory.
inline std::string name_of_source(std::span<const FileSource> sources, std::size_t index) {
  const auto* path = std::get_if<std::filesystem::path>(&sources[index]);
  return path != nullptr ? in_quotes(*path) : fmt::format("sources[{}]", index);
}

/// Returns step(the file's bytes). If the source is a path, warnings get that path in front.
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
