#pragma once

#include <optional>

#include "command.hpp"
#include "settings.hpp"

namespace subtexel::cli {

/// Runs commands where --device says, or for `auto`, where they finish first.
class Devices {
 public:
  /// Throws Error for --device cuda without a GPU.
  explicit Devices(const Settings& settings);

  /// `remaining` counts the job's images, from this one on.
  Image run(const Command& command, const ImageView& input, std::size_t remaining);

  /// For work that takes one CPU thread `seconds`, and has `bytes` of inputs and outputs.
  Context& context_for(double seconds, double bytes, std::size_t remaining);

 private:
  int threads_;
  bool automatic_;
  bool gpu_tried_ = false;
  Context cpu_;
  std::optional<Context> gpu_;
};

}  // namespace subtexel::cli
