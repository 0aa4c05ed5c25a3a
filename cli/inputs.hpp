// Reading an input file, or standard input.
#pragma once

#include "io/bytes.hpp"
#include "settings.hpp"

namespace subtexel::cli {

/// Loads an image file, or standard input for "-". It is read only once, so it may be a pipe.
/// Errors name the path.
io::Bytes load_input(const std::filesystem::path& path);

/// Loads and decodes an image, and warns if it has other pages. Without `takes_bands`, only the
/// channels that io::shown_channels() counts are kept.
Image read_input(const std::filesystem::path& path, const Settings& settings,
                 bool takes_bands = false);

}  // namespace subtexel::cli
