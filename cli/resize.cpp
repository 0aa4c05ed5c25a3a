#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include "command_line.hpp"

namespace subtexel::cli {
namespace {

int edge_from(double value) {
  if (value == std::floor(value) && std::abs(value) <= kMaxSide) return static_cast<int>(value);
  throw UsageError(fmt::format("--crop has {}; give whole pixel edges, or use --box", value));
}

// Maps `box` from the whole image to its draft. The draft's sides were divided by a power of two
// and rounded up, so its last stored row and column may cover less than a whole block. The
// orientation can put those at the top or the left, which shifts the box.
Box box_in_draft(Box box, const Metadata& whole, Shape draft) {
  const double reduction = std::bit_ceil(unsigned((whole.shape.width - 1) / draft.width + 1));
  const int turn = (whole.orientation - 1) % 4;
  const double left = turn == 1 || turn == 2 ? draft.width - whole.shape.width / reduction : 0;
  const double top = turn >= 2 ? draft.height - whole.shape.height / reduction : 0;
  return {left + box.left / reduction, top + box.top / reduction, left + box.right / reduction,
          top + box.bottom / reduction};
}

class ResizeCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"resize", "Resize images",
            "  subtexel resize photo.jpg small.jpg --width 800\n"
            "  subtexel resize photos thumbs --width 256 --height 256 --fit cover --format png\n"
            "  subtexel resize photos previews --shorter-side 400 --draft"};
  }

  void declare(Options& options) override {
    options.integer("--width", size_.width, "Alone, it keeps the aspect ratio");
    options.integer("--height", size_.height, "Alone, it keeps the aspect ratio");
    options.number("--scale", size_.scale, "Multiplies both sides");
    options.integer("--shorter-side", size_.shorter_side, "Length of the shorter side");
    options.choice<Filter>("--filter", options_.filter, "The filter");
    options.flag("--antialias,!--no-antialias", options_.antialias,
                 "Widen the filter when shrinking (default)");
    options.numbers("--crop", 4, "LEFT,TOP,RIGHT,BOTTOM to cut out first; alone, it gives the size",
                    [this](auto edges) {
                      options_.crop = {edge_from(edges[0]), edge_from(edges[1]),
                                       edge_from(edges[2]), edge_from(edges[3])};
                    });
    options.numbers("--box", 4, "LEFT,TOP,RIGHT,BOTTOM to resize; may be fractional",
                    [this](auto edges) {
                      options_.box = {edges[0], edges[1], edges[2], edges[3]};
                    });
    options.choice<Fit>("--fit", options_.fit, "How to meet both sides");
    options.flag("--enlarge,!--no-enlarge", options_.enlarge, "Allow a scale above 1 (default)");
    options.numbers("--fill", 0, "Value of the padding, or one for each channel",
                    [this](auto values) { options_.fill = Fill(values); });
    options.choice<Alpha>("--alpha", alpha_, "How the alpha of a file that has one is filtered");
    options.flag("--linear-light", options_.linear_light, "Filter light, not sRGB values");
    options.choice<Match>("--match", options_.match, "A library to reproduce");
    options.invalid(options_.invalid);
    options.flag("--draft", draft_, "Decode JPEGs at a reduced size: faster, with other bytes");
  }

  // Has the library check the options, on shapes and on a pixel that suit any valid ones.
  void check() const override {
    if (draft_ && (options_.crop || options_.linear_light || options_.match != Match::none ||
                   !options_.antialias || options_.filter == Filter::nearest || options_.invalid)) {
      throw UsageError(
          "--draft averages blocks of sRGB values, which defeats --crop (use --box), "
          "--linear-light, --match, --invalid, --no-antialias and --filter nearest; leave it out");
    }
    resized_shape({1, 1}, size(), {.fit = options_.fit});
    resized_shape({kMaxSide, kMaxSide}, {.width = 1, .height = 1}, options_);
    auto [context, image] = Trial();
    resize(context, image, image,
           {.filter = options_.filter,
            .antialias = options_.antialias,
            .box = options_.box ? std::optional(Box{0, 0, 1, 1}) : std::nullopt,
            .match = options_.match,
            .invalid = options_.invalid ? std::optional(0.0) : std::nullopt});
  }

  // The decoder's reduction aliases, so the draft keeps at least twice the output's resolution, and
  // our filter does the rest.
  [[nodiscard]] std::optional<int> draft_side(Shape whole) const override {
    if (!draft_) return std::nullopt;
    const Shape output = resized_shape(whole, size_, options_);
    const Box box = box_in(whole);
    const double scale =
        2 * std::max(output.width / (box.right - box.left), output.height / (box.bottom - box.top));
    return static_cast<int>(std::ceil(std::min(scale, 1.0) * std::min(whole.width, whole.height)));
  }

  [[nodiscard]] std::unique_ptr<Command> for_draft(const Metadata& whole,
                                                   Shape draft) const override {
    if (draft.width == whole.shape.width) return nullptr;
    const Shape output = resized_shape(whole.shape, size_, options_);
    auto command = std::make_unique<ResizeCommand>(*this);
    command->size_ = {.width = output.width, .height = output.height};
    command->options_.box = box_in_draft(box_in(whole.shape), whole, draft);
    if (options_.fit == Fit::contain) command->options_.fit = Fit::stretch;
    return command;
  }

  [[nodiscard]] Output output_for(const ImageView& input) const override {
    return {input.type(), resized_shape(input.shape(), size(), options_)};
  }

  [[nodiscard]] Values values() const override {
    if (only_crops()) return Values::moved;
    if (options_.filter != Filter::nearest) return Values::mixed;
    if (options_.fit != Fit::pad) return Values::moved;
    return moved_within(options_.fill, options_.invalid);
  }

  [[nodiscard]] double cpu_rate() const override { return options_.linear_light ? 1e9 : 3e9; }

  void run(Context& context, const Input& input, const ImageView& output) const override {
    if (only_crops()) return copy(context, input.cropped(*options_.crop), output);
    ResizeOptions options = options_;
    options.alpha = has_alpha(input) ? alpha_ : Alpha::none;
    resize(context, input, output, options);
  }

 private:
  [[nodiscard]] bool only_crops() const {
    return options_.crop && !options_.box && !size_.width && !size_.height && !size_.scale &&
           !size_.shorter_side;
  }

  [[nodiscard]] SizeRequest size() const { return only_crops() ? SizeRequest{.scale = 1} : size_; }

  [[nodiscard]] Box box_in(Shape whole) const {
    return options_.box.value_or(Box{0, 0, double(whole.width), double(whole.height)});
  }

  SizeRequest size_;
  ResizeOptions options_;
  Alpha alpha_ = Alpha::straight;
  bool draft_ = false;
};

}  // namespace

void add_resize_commands(Commands& commands) {
  commands.push_back(std::make_unique<ResizeCommand>());
}

}  // namespace subtexel::cli
