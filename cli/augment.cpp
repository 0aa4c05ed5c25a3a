#include <fmt/format.h>

#include "command_line.hpp"

namespace subtexel::cli {
namespace {

class AugmentCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"augment", "Change the colours of 8-bit grey or RGB images, as Pillow does",
            "  subtexel augment photo.jpg vivid.jpg --steps 'contrast=1.3;saturation=1.2'\n"
            "  subtexel augment scans even --steps equalize\n"
            "  subtexel augment photo.jpg slanted.jpg --steps affine=1,0.2,0,0,1,0 --filter cubic"};
  }

  void declare(Options& options) override {
    options.word("--steps", "NAME or NAME=AMOUNT, with semicolons between them",
                 [this](const std::string& text) { add_steps(text); });
    static constexpr std::array kFilters{Filter::nearest, Filter::linear, Filter::cubic};
    options.choice<Filter>("--filter", filter_, "Of the affine steps", kFilters);
    options.numbers("--fill", 0, "What they give outside the image, or one for each channel",
                    [this](auto values) { fill_ = Fill(values); });
  }

  // Runs the steps on one RGB pixel, which suits any valid step, so that the library checks them.
  void check() const override {
    if (steps_.empty()) throw UsageError("--steps is missing; give some, as in contrast=1.3");
    auto [context, image] = Trial(3);
    run(context, image.view(), image);
  }

  [[nodiscard]] bool takes_bands(Shape /*whole*/) const override { return false; }

  [[nodiscard]] Output output_for(const ImageView& input) const override {
    return {input.type(), input.shape()};
  }

  [[nodiscard]] double cpu_rate() const override { return 2e9 / double(steps_.size()); }

  void run(Context& context, const Input& input, const ImageView& output) const override {
    std::vector<Step> steps = steps_;
    for (Step& step : steps) {
      step.filter = filter_;
      step.fill = fill_;
    }
    augment(context, input, output, steps);
  }

 private:
  void add_steps(const std::string& text) {
    for (const std::string& part : split(text, ';')) {
      const std::size_t equals = part.find('=');
      Step step{from_name<StepKind>("--steps", part.substr(0, equals))};
      const std::vector<double> amounts = equals == std::string::npos
                                              ? std::vector<double>()
                                              : parse_numbers("--steps", part.substr(equals + 1));
      if (std::ssize(amounts) != detail::amounts_of(step.kind)) {
        throw UsageError(fmt::format("--steps has '{}'; give {} numbers for that step", part,
                                     detail::amounts_of(step.kind)));
      }
      std::ranges::copy(amounts, amounts.size() > 1 ? step.coefficients.data() : &step.amount);
      steps_.push_back(step);
    }
  }

  std::vector<Step> steps_;
  Filter filter_ = Filter::nearest;
  Fill fill_;
};

}  // namespace

void add_augment_commands(Commands& commands) {
  commands.push_back(std::make_unique<AugmentCommand>());
}

}  // namespace subtexel::cli
