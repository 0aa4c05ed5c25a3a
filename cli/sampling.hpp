#pragma once

#include "command_line.hpp"

namespace subtexel::cli {

/// The options of the commands that sample an image.
class Sampling {
 public:
  void declare(Options& options) {
    options.choice<Filter>("--filter", options_.filter,
                           "nearest, linear (default), cubic or lanczos");
    options.choice<Border>("--border", options_.border,
                           "constant (default), replicate, reflect, reflect101 or wrap");
    options.numbers("--fill", 0, "Value of the constant border, or one for each channel",
                    [this](auto values) { options_.fill = Fill(values); });
    options.flag("--antialias", options_.antialias, "Average each pixel's footprint");
    options.choice<Alpha>("--alpha", alpha_, "straight (default for files with alpha) or none");
    options.choice<Precision>("--precision", options_.precision, "full (default) or texture");
    options.choice<Fetch>("--fetch", options_.fetch, "auto (default), texture or global");
  }

  /// Those that do not depend on the channels.
  [[nodiscard]] WarpOptions for_any_image() const {
    return {.filter = options_.filter, .precision = options_.precision};
  }

  [[nodiscard]] WarpOptions for_image(const ImageView& input) const {
    WarpOptions options = options_;
    options.alpha = has_alpha(input) ? alpha_ : Alpha::none;
    return options;
  }

  [[nodiscard]] double cpu_rate() const { return options_.antialias ? 0.1e9 : 1e9; }

 private:
  WarpOptions options_;
  Alpha alpha_ = Alpha::straight;
};

}  // namespace subtexel::cli
