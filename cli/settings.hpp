#pragma once

#include <array>
#include <string>
#include <vector>

#include "subtexel/io.hpp"

namespace subtexel::cli {

/// The options that every command has.
struct Settings {
  std::vector<std::string> paths;  ///< the inputs, and then the output
  std::string device = "auto";
  int threads = 0;  ///< parse() turns 0 into the number of cores
  std::string format;
  bool overwrite = false;
  bool skip_existing = false;
  bool keep_metadata = false;
  bool json = false;
  bool has_invalid = false;  ///< Whether --invalid was given.
  std::optional<std::array<int, 3>> background;
  /// If this is not set, a file keeps its palette indices where the command allows that.
  std::optional<Palette> palette;
  int quality = WriteOptions{}.quality;
  std::optional<Subsampling> subsampling;
  std::optional<int> page;
  ReadOptions reading;  ///< parse() fills in the page and the palette
};

}  // namespace subtexel::cli
