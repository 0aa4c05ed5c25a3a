#pragma once

#include "command.hpp"
#include "stereo_files.hpp"

namespace subtexel::cli {

/// The one subcommand that takes pairs. Its paths are LEFT, RIGHT and OUT.
class StereoCommand {
 public:
  [[nodiscard]] static Command::Help help();
  void declare(Options& options);
  /// Throws Error or UsageError for options that suit no pair.
  void check(const Settings& settings);
  /// Prints an error for each pair that fails and each image without a partner. Returns true if
  /// there were none of those, and at least one pair was written.
  [[nodiscard]] bool run(const Settings& settings) const;

 private:
  void declare_matching(Options& options);
  void declare_rig(Options& options);

  stereo::MatchOptions options_;
  bool skips_lr_check_ = false;
  bool skips_subpixel_ = false;
  stereo::CalibrationOptions reading_;
  std::optional<double> depth_scale_;
  StereoPaths paths_;
  PairList list_;
};

}  // namespace subtexel::cli
