// The warp and rotate commands.
#include <algorithm>

#include <fmt/format.h>

#include "sampling.hpp"

namespace subtexel::cli {
namespace {

class Transform : public Command {
 public:
  void declare(Options& options) override {
    declare_geometry(options);
    options.integer("--width", width_, "Of the output");
    options.integer("--height", height_, "Of the output");
    options.flag("--inverse", inverse_, "Apply the inverse transform");
    sampling_.declare(options);
  }

  // Also warps one pixel, so that the library checks the options before any file is read.
  void check() const override {
    for (const auto& [name, side] : {std::pair{"--width", width_}, {"--height", height_}}) {
      if (side && (*side < 1 || *side > kMaxSide)) {
        throw UsageError(fmt::format("{}={} is out of range; give 1 to {}", name, *side, kMaxSide));
      }
    }
    auto [context, image] = Trial();
    apply(context, image, image, directed(sampling_.for_any_image()));
  }

  [[nodiscard]] Output output_for(const ImageView& input) const override {
    const Shape usual = usual_shape(input.shape());
    return {input.type(),
            {width_.value_or(usual.width), height_.value_or(usual.height), usual.channels}};
  }

  [[nodiscard]] Values values() const override { return sampling_.values(); }
  [[nodiscard]] double cpu_rate() const override { return sampling_.cpu_rate(); }

  void run(Context& context, const Input& input, const ImageView& output) const override {
    apply(context, input, output, directed(sampling_.for_image(input)));
  }

 private:
  [[nodiscard]] WarpOptions directed(WarpOptions options) const {
    options.inverse = inverse_;
    return options;
  }

  virtual void declare_geometry(Options& options) = 0;
  [[nodiscard]] virtual Shape usual_shape(Shape input) const { return input; }
  virtual void apply(Context& context, const ImageView& input, const ImageView& output,
                     const WarpOptions& options) const = 0;

  std::optional<int> width_;
  std::optional<int> height_;
  bool inverse_ = false;
  Sampling sampling_;
};

class WarpCommand final : public Transform {
  [[nodiscard]] Help help() const override {
    return {"warp", "Apply an affine or perspective transform to images",
            "  subtexel warp photo.jpg moved.jpg --matrix 1,0,5,0,1,0\n"
            "  subtexel warp page.png flat.png --matrix 1,0.1,0,0,1.2,0,0,2e-4,1 --antialias"};
  }

  void declare_geometry(Options& options) override {
    options.numbers(
        "--matrix", 0, "2x3 or 3x3, row by row, from source points to output points",
        [this](auto values) {
          if (values.size() != 6 && values.size() != 9) {
            throw UsageError(fmt::format("--matrix has {} numbers; give 6 or 9", values.size()));
          }
          matrix_ = Matrix{0, 0, 0, 0, 0, 0, 0, 0, 1};
          std::ranges::copy(values, matrix_->begin());
        });
  }

  void apply(Context& context, const ImageView& input, const ImageView& output,
             const WarpOptions& options) const override {
    warp(context, input, required(matrix_, "--matrix", "6 or 9 numbers"), output, options);
  }

  std::optional<Matrix> matrix_;
};

class RotateCommand final : public Transform {
  [[nodiscard]] Help help() const override {
    return {"rotate", "Turn images about their centres",
            "  subtexel rotate photo.jpg turned.png --degrees 30 --expand\n"
            "  subtexel rotate scans straight --degrees -1.5 --filter cubic --fill 255"};
  }

  void declare_geometry(Options& options) override {
    options.number("--degrees", degrees_, "Counter-clockwise");
    options.flag("--expand", expand_, "Make the output large enough for the whole image");
  }

  [[nodiscard]] Shape usual_shape(Shape input) const override {
    return expand_ ? rotated_shape(input, degrees_.value()) : input;
  }

  void apply(Context& context, const ImageView& input, const ImageView& output,
             const WarpOptions& options) const override {
    rotate(context, input, required(degrees_, "--degrees", "an angle"), output, options);
  }

  std::optional<double> degrees_;
  bool expand_ = false;
};

}  // namespace

void add_warp_commands(Commands& commands) {
  commands.push_back(std::make_unique<RotateCommand>());
  commands.push_back(std::make_unique<WarpCommand>());
}

}  // namespace subtexel::cli
