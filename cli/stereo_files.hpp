// From the paths of the stereo command to the files of each pair.
#pragma once

#include <filesystem>

#include "folders.hpp"
#include "settings.hpp"

namespace subtexel::cli {

/// The paths as the options give them. Outputs are files for one pair, and folders for many. An
/// output whose path is empty is not written.
struct StereoPaths {
  bool is_side_by_side = false;
  std::vector<std::string> calibration;
  std::string mask;
  std::string preview;
  std::string cloud;
  std::string depth;
  std::string confidence;
  std::vector<std::string> rectified;
};

struct PairFiles {
  using Path = std::filesystem::path;

  [[nodiscard]] std::array<Path, 7> outputs() const {
    return {disparity, preview, cloud, depth, confidence, rectified[0], rectified[1]};
  }

  Path left;
  Path right;  ///< empty if `left` holds both
  Path disparity = {};
  Path preview = {};
  Path cloud = {};
  Path depth = {};
  Path confidence = {};
  /// If the second path is empty, the first gets both images side by side.
  std::array<Path, 2> rectified = {};
};

struct PairList {
  std::vector<PairFiles> pairs;
  /// The images that have no partner in the other folder.
  std::vector<std::filesystem::path> lone_images;
  bool is_of_folders = false;
  PassedOver passed_over = {};
};

/// Throws UsageError if an output cannot hold its content, or would replace another file of the
/// job.
PairList list_pairs(const Settings& settings, const StereoPaths& paths);

}  // namespace subtexel::cli
