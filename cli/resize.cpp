#include <cmath>

#include <fmt/core.h>

#include "command_line.hpp"

namespace subtexel::cli {
namespace {

int edge_from(double value) {
  if (value == std::floor(value) && std::abs(value) <= kMaxSide) return static_cast<int>(value);
  throw UsageError(fmt::format("--crop has {}; give whole pixel edges, or use --box", value));
}

class ResizeCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"resize", "Resize images",
            "  subtexel resize photo.jpg small.jpg --width 800\n"
            "  subtexel resize photos thumbs --width 256 --height 256 --fit cover --format png"};
  }

  void declare(Options& options) override {
    options.integer("--width", size_.width, "Alone, it keeps the aspect ratio");
    options.integer("--height", size_.height, "Alone, it keeps the aspect ratio");
    options.number("--scale", size_.scale, "Multiplies both sides");
    options.integer("--shorter-side", size_.shorter_side, "Length of the shorter side");
    options.choice<Filter>(
        "--filter", options_.filter,
        "nearest, area, box, linear, hamming, cubic (default), mitchell or lanczos");
    options.flag("--antialias,!--no-antialias", options_.antialias,
                 "Widen the filter when shrinking (default)");
    options.numbers("--crop", 4, "LEFT,TOP,RIGHT,BOTTOM to cut out first", [this](auto edges) {
      options_.crop = {edge_from(edges[0]), edge_from(edges[1]), edge_from(edges[2]),
                       edge_from(edges[3])};
    });
    options.numbers("--box", 4, "LEFT,TOP,RIGHT,BOTTOM to resize; may be fractional",
                    [this](auto edges) {
                      options_.box = {edges[0], edges[1], edges[2], edges[3]};
                    });
    options.choice<Fit>("--fit", options_.fit, "stretch (default), contain, cover or pad");
    options.flag("--enlarge,!--no-enlarge", options_.enlarge, "Allow a scale above 1 (default)");
    options.numbers("--fill", 0, "Value of the padding, or one for each channel",
                    [this](auto values) { options_.fill = Fill(values); });
    options.choice<Alpha>("--alpha", alpha_, "straight (default for files with alpha) or none");
    options.flag("--linear-light", options_.linear_light, "Filter light, not sRGB values");
    options.choice<Match>("--match", options_.match, "Reproduce pillow, opencv or torch");
  }

  // The library's own checks, on images that any valid options suit.
  void check() const override {
    resized_shape({1, 1}, size_, {.fit = options_.fit});
    resized_shape({kMaxSide, kMaxSide}, {.width = 1, .height = 1}, options_);
    std::uint8_t pixel = 0;
    const auto image = ImageView::interleaved(&pixel, Type::uint8, {1, 1});
    Context context = Context::cpu(1);
    resize(context, image, image,
           {.filter = options_.filter,
            .antialias = options_.antialias,
            .box = options_.box ? std::optional(Box{0, 0, 1, 1}) : std::nullopt,
            .match = options_.match});
  }

  [[nodiscard]] Output output_for(const ImageView& input) const override {
    return {input.type(), resized_shape(input.shape(), size_, options_)};
  }

  [[nodiscard]] double cpu_rate() const override { return options_.linear_light ? 1e9 : 3e9; }

  void run(Context& context, const ImageView& input, const ImageView& output) const override {
    ResizeOptions options = options_;
    options.alpha = has_alpha(input) ? alpha_ : Alpha::none;
    resize(context, input, output, options);
  }

 private:
  SizeRequest size_;
  ResizeOptions options_;
  Alpha alpha_ = Alpha::straight;
};

}  // namespace

std::unique_ptr<Command> resize_command() { return std::make_unique<ResizeCommand>(); }

}  // namespace subtexel::cli
