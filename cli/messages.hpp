// The command's standard streams.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace subtexel::cli {

/// Lets a job go on when its standard streams are closed, or are pipes without a reader. Call this
/// before any file is opened.
void guard_standard_streams();

/// A message may quote an argument or a file's name, so its control characters become '?'.
std::string printable(std::string_view text);

/// Prints an error or a warning as one printable line on standard error. The middle of a very long
/// one is left out.
void print_message(std::string_view message);

/// Prints lines on standard output. A pipe whose reader has quit (EPIPE) is not an error.
void print_result(std::string_view text);

/// Whether a path stands for standard input or output.
inline bool is_stream(const std::filesystem::path& path) { return path.native() == "-"; }

}  // namespace subtexel::cli
