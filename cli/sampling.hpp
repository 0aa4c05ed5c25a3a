#pragma once

#include "command_line.hpp"

namespace subtexel::cli {

/// The options of the commands that sample an image.
class Sampling {
 public:
  void declare(Options& options) {
    options.choice<Filter>("--filter", options_.filter, "The filter", kFilters);
    options.choice<Border>("--border", options_.border, "What lies outside the image");
    options.numbers("--fill", 0, "Value of the constant border, or one for each channel",
                    [this](auto values) { options_.fill = Fill(values); });
    options.flag("--antialias", options_.antialias, "Average each pixel's footprint");
    options.choice<Alpha>("--alpha", alpha_, "How the alpha of a file that has one is filtered");
    options.choice<Precision>("--precision", options_.precision, "The arithmetic");
    options.choice<Fetch>("--fetch", options_.fetch, "A hint for how a GPU reads");
    options.invalid(options_.invalid);
  }

  /// The options that suit an image of any type and channels, for checks before any file is read.
  [[nodiscard]] WarpOptions for_any_image() const {
    return {.filter = options_.filter,
            .precision = options_.precision,
            .invalid = options_.invalid ? std::optional(0.0) : std::nullopt};
  }

  [[nodiscard]] WarpOptions for_image(const Input& input) const {
    WarpOptions options = options_;
    options.alpha = has_alpha(input) ? alpha_ : Alpha::none;
    return options;
  }

  [[nodiscard]] Values values() const {
    if (options_.filter != Filter::nearest || options_.antialias) return Values::mixed;
    if (options_.border != Border::constant) return Values::moved;
    return moved_within(options_.fill, options_.invalid);
  }

  [[nodiscard]] double cpu_rate() const { return options_.antialias ? 0.1e9 : 1e9; }

 private:
  static constexpr std::array kFilters{Filter::nearest, Filter::linear, Filter::cubic,
                                       Filter::lanczos};

  WarpOptions options_;
  Alpha alpha_ = Alpha::straight;
};

}  // namespace subtexel::cli
