// The commands of machine vision that write an image.
#include <fmt/format.h>

#include "base/option_limits.hpp"
#include "command_line.hpp"

namespace subtexel::cli {
namespace {

/// A command that checks its options by running on one pixel.
class VisionCommand : public Command {
 public:
  void check() const override {
    auto [context, pixel] = Trial();
    const ImageView& input = pixel;
    const auto [type, shape] = output_for(input);
    run(context, input, Image(type, shape));
  }

  [[nodiscard]] Output output_for(const ImageView& input) const override {
    return {input.type(), input.shape()};
  }

  [[nodiscard]] double cpu_rate() const override { return 1e9; }
};

/// A command that makes a mask or labels from a picture.
class FindingCommand : public VisionCommand {
 public:
  [[nodiscard]] Values values() const override { return Values::unrelated; }
  [[nodiscard]] bool takes_bands(Shape /*whole*/) const override { return false; }
};

/// A command that works on grey. An image with alpha is first flattened onto the background.
class GreyCommand : public FindingCommand {
 public:
  [[nodiscard]] std::optional<Format> format_to_read(Shape whole) const override {
    return whole.channels == 3 ? std::optional(Format::gray) : std::nullopt;
  }

  void prepare(Image& image, const Fill& background) const override {
    if (has_alpha(image)) image = grey_of(flattened(image, background));
  }
};

class ThresholdCommand final : public GreyCommand {
  [[nodiscard]] Help help() const override {
    return {"threshold", "Make masks of the pixels above a level of grey",
            "  subtexel threshold part.png mask.png --level 100\n"
            "  subtexel threshold page.jpg ink.png --size 31 --offset 5 --invert"};
  }

  void declare(Options& options) override {
    options.word(
        "--level", "A number in the file's units, or otsu (default)",
        [this](const std::string& text) {
          is_level_given_ = true;
          if (text == "otsu") return;
          const std::vector<double> values = parse_numbers("--level", text);
          if (values.size() != 1)
            throw UsageError(fmt::format("--level='{}' is no level; give a number, or otsu", text));
          level_ = values.front();
        });
    options.window("--size", size_,
                   "Instead, compare with the mean of a window of this side, or WIDTH,HEIGHT");
    options.number("--offset", offset_, "Is taken from that mean; 0 by default");
    options.flag("--invert", options_.invert, "Exchange black and white");
  }

  [[nodiscard]] Output output_for(const ImageView& input) const override {
    return {Type::uint8, input.shape()};
  }

  void run(Context& context, const Input& input, const ImageView& output) const override {
    if (size_ && is_level_given_)
      throw UsageError("--level and --size both choose the level; leave one out");
    if (offset_ && !size_)
      throw UsageError("--offset is taken from a window's mean; give --size too");
    if (size_)
      return threshold_adaptive(context, input, *size_, offset_.value_or(0), output, options_);
    level_ ? threshold(context, input, *level_, output, options_)
           : threshold_otsu(context, input, output, options_);
  }

  bool is_level_given_ = false;
  std::optional<double> level_;
  std::optional<Window> size_;
  std::optional<double> offset_;
  ThresholdOptions options_;
};

class LabelCommand final : public GreyCommand {
  [[nodiscard]] Help help() const override {
    return {"label", "Number the connected regions of masks, in 16 bits",
            "  subtexel label mask.png labels.png --connectivity 4"};
  }

  void declare(Options& options) override {
    options.integer("--connectivity", options_.connectivity, "A pixel's neighbours: 4 or 8");
  }

  [[nodiscard]] Output output_for(const ImageView& input) const override {
    return {Type::uint16, input.shape()};
  }

  void run(Context& context, const Input& input, const ImageView& output) const override {
    const Image labels(context, Type::int32, input.shape());
    label(context, input, labels, options_);
    if (const std::size_t count = regions(context, labels).size(); count > UINT16_MAX) {
      throw Error(
          ErrorCode::invalid_argument,
          fmt::format("the mask has {} regions, but 16 bits number only 65535; use erode to "
                      "drop the specks, or the regions command to list them all",
                      count));
    }
    const ImageView& words = labels.view();
    copy(context, ImageView::strided(words.data(), Type::uint16, words.shape(), words.strides()),
         output);
    context.synchronize();
  }

  LabelOptions options_;
};

class CannyCommand final : public FindingCommand {
  [[nodiscard]] Help help() const override {
    return {"canny", "Find thin edges", "  subtexel canny part.png edges.png --low 100 --high 200"};
  }

  void declare(Options& options) override {
    options.number("--low", low_, "All gradients of an edge are above this");
    options.number("--high", high_, "One gradient of an edge is above this");
    options.integer("--size", options_.size, "Of Sobel's window: 3, 5 or 7");
    options.flag("--l2", options_.l2, "Take each gradient's length, and not the sum of its parts");
  }

  void prepare(Image& image, const Fill& background) const override {
    if (has_alpha(image)) image = flattened(image, background);
  }

  [[nodiscard]] Output output_for(const ImageView& input) const override {
    return {Type::uint8, {input.width(), input.height()}};
  }

  void run(Context& context, const Input& input, const ImageView& output) const override {
    const double low = required(low_, "--low", "a gradient such as 100");
    canny(context, input, low, required(high_, "--high", "a gradient such as 200"), output,
          options_);
  }

  std::optional<double> low_;
  std::optional<double> high_;
  CannyOptions options_;
};

/// A command that changes the colour channels together and each extra band by itself, and copies
/// alpha.
class ColourCommand : public VisionCommand {
 public:
  void run(Context& context, const Input& input, const ImageView& output) const final {
    const int shown = input.channels() - input.extra_bands;
    const int colours = shown < 3 ? 1 : 3;
    change(context, input.sliced_channels(0, colours), output.sliced_channels(0, colours));
    if (shown > colours)
      copy(context, input.sliced_channels(colours), output.sliced_channels(colours));
    for (int band = shown; band < input.channels(); ++band)
      change(context, input.sliced_channels(band), output.sliced_channels(band));
  }

 private:
  virtual void change(Context& context, const ImageView& input, const ImageView& output) const = 0;
};

class ClaheCommand final : public ColourCommand {
  [[nodiscard]] Help help() const override {
    return {"clahe", "Raise the local contrast; in colour, that of Lab's lightness",
            "  subtexel clahe xray.png clear.png --clip 3 --tiles 8,8"};
  }

  void declare(Options& options) override {
    options.number("--clip", clip_, "The limit of the contrast; 2 by default, and 0 for none");
    options.window("--tiles", tiles_,
                   "How many there are along each side, or ACROSS,DOWN; 8 by default");
  }

  void change(Context& context, const ImageView& input, const ImageView& output) const override {
    const ClaheOptions options{clip_.value_or(ClaheOptions().clip),
                               tiles_.value_or(ClaheOptions().tiles)};
    if (input.channels() != 3) return clahe(context, input, output, options);
    if (size_of(input.type()) > 1 && input.type() != Type::uint16) {
      throw Error(ErrorCode::unsupported_type,
                  "clahe takes colour as integers; use convert with --dtype uint16 first");
    }
    convert(context, input, output, {Format::rgb, Format::lab});
    clahe(context, output.sliced_channels(0), output.sliced_channels(0), options);
    convert(context, output, output, {Format::lab, Format::rgb});
  }

  std::optional<double> clip_;
  std::optional<Window> tiles_;
};

class BilateralCommand final : public ColourCommand {
  [[nodiscard]] Help help() const override {
    return {"bilateral", "Blur images, but keep their edges",
            "  subtexel bilateral noisy.png smooth.png --size 9 --sigma-color 50 --sigma-space 5"};
  }

  void declare(Options& options) override {
    options.integer("--size", size_, "The window's odd diameter");
    options.number("--sigma-color", sigma_color_, "In the file's units");
    options.number("--sigma-space", sigma_space_, "In pixels");
    options.invalid(invalid_);
  }

  // The check leaves out --invalid, whose value may not fit in the uint8 pixel that it runs on.
  void check() const override {
    BilateralCommand without_holes = *this;
    without_holes.invalid_.reset();
    without_holes.VisionCommand::check();
  }

  [[nodiscard]] double cpu_rate() const override { return 4e10 / size_.value() / size_.value(); }

  void change(Context& context, const ImageView& input, const ImageView& output) const override {
    const int size = required(size_, "--size", "an odd diameter such as 9");
    const double colour = required(sigma_color_, "--sigma-color", "a difference such as 50");
    bilateral(context, input, size, colour,
              required(sigma_space_, "--sigma-space", "a distance such as 5"), output,
              {.invalid = invalid_});
  }

  std::optional<int> size_;
  std::optional<double> sigma_color_;
  std::optional<double> sigma_space_;
  std::optional<double> invalid_;
};

class PyramidCommand final : public VisionCommand {
  [[nodiscard]] Help help() const override {
    return {"pyramid", "Write one level of a Gaussian pyramid",
            "  subtexel pyramid photo.png quarter.png --level 2"};
  }

  void declare(Options& options) override {
    options.integer("--level", level_, "How many times the sides are halved");
  }

  [[nodiscard]] Output output_for(const ImageView& input) const override {
    if (level_ < 0 || level_ >= detail::kMaxPyramidLevels)
      throw UsageError(fmt::format("--level={} is out of range; give 0 to {}", level_,
                                   detail::kMaxPyramidLevels - 1));
    return {input.type(), pyramid_shape(input.shape(), level_)};
  }

  void run(Context& context, const Input& input, const ImageView& output) const override {
    std::vector<Image> larger;
    larger.reserve(static_cast<std::size_t>(level_));
    for (int level = 0; level < level_; ++level)
      larger.emplace_back(context, input.type(), pyramid_shape(input.shape(), level));
    std::vector<ImageView> levels(larger.begin(), larger.end());
    levels.push_back(output);
    pyramid(context, input, levels);
    context.synchronize();
  }

  int level_ = 1;
};

}  // namespace

void add_vision_commands(Commands& commands) {
  commands.push_back(std::make_unique<BilateralCommand>());
  commands.push_back(std::make_unique<ClaheCommand>());
  commands.push_back(std::make_unique<ThresholdCommand>());
  commands.push_back(std::make_unique<CannyCommand>());
  commands.push_back(std::make_unique<LabelCommand>());
  commands.push_back(std::make_unique<PyramidCommand>());
}

}  // namespace subtexel::cli
