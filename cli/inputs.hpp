// Reading an input file, or standard input.
#pragma once

#include "io/bytes.hpp"
#include "settings.hpp"

namespace subtexel::cli {

/// Reads it once, so it may be a pipe. An error names it.
io::Bytes load_input(const std::filesystem::path& path);

/// The same and read(), with a warning for any other pages.
Image read_input(const std::filesystem::path& path, const Settings& settings,
                 bool takes_bands = false);

}  // namespace subtexel::cli
