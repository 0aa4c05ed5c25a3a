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
  std::array<int, 3> background{255, 255, 255};
  int quality = WriteOptions{}.quality;
  std::optional<Subsampling> subsampling;
  ReadOptions reading;
};

}  // namespace subtexel::cli
