// Reads one pair of the stereo command, matches it, and writes its results.
#pragma once

#include <atomic>

#include "calibration.hpp"
#include "stereo_files.hpp"
#include "workers.hpp"

namespace subtexel::cli {

/// What all pairs share. Any number of threads may call run().
class PairMatcher {
 public:
  PairMatcher(const StereoPaths& paths, const Settings& settings,
              const stereo::MatchOptions& options, const stereo::CalibrationOptions& reading,
              std::optional<double> depth_scale);

  /// Returns the share of the pixels that are known, from 0 to 1.
  double run(const PairFiles& files, const Share& share, DeviceChoice& devices,
             std::size_t remaining);

 private:
  struct Results;

  Results match(Context& context, const std::array<ImageView, 2>& inputs,
                const std::optional<stereo::Rig>& rig, const PairFiles& files) const;
  void warn_of_misfit(const stereo::Misalignment& found, double known, const PairFiles& files,
                      Progress& progress);
  void write_depth(const Image& depth, const stereo::Rig& rig, const PairFiles& files,
                   Progress& progress) const;

  stereo::MatchOptions options_;
  std::optional<double> depth_scale_;
  std::optional<Image> mask_;
  std::optional<Calibration<stereo::Rig>> calibration_;
  // A misaligned rig shows in all of its pairs, so only one of them gives a warning.
  std::atomic<bool> has_warned_ = false;
};

}  // namespace subtexel::cli
