#pragma once

#include "command.hpp"
#include "settings.hpp"

namespace subtexel::cli {

/// The one subcommand that takes a pair. Its paths are LEFT, RIGHT and OUT.
class StereoCommand {
 public:
  [[nodiscard]] static Command::Help help();
  void declare(Options& options);
  /// Throws Error or UsageError for options that suit no pair.
  void check(const Settings& settings);
  void run(const Settings& settings) const;

 private:
  void check_outputs(const Settings& settings) const;

  stereo::MatchOptions options_;
  bool skips_lr_check_ = false;
  bool skips_subpixel_ = false;
  std::vector<std::string> calibration_;
  stereo::CalibrationOptions reading_;
  std::string preview_;
  std::string cloud_;
};

}  // namespace subtexel::cli
