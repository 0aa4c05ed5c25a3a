#include "filter.hpp"

namespace subtexel::cli {

void FilterCommand::declare(Options& options) {
  declare_own(options);
  options.choice<Border>("--border", border_, "What lies outside the image");
  options.numbers("--fill", 0, "Value of the constant border, or one for each channel",
                  [this](auto values) { fill_ = Fill(values); });
}

void FilterCommand::check() const {
  auto [context, image] = Trial();
  apply(context, image.view(), image, {border_, 0, std::nullopt});
}

Command::Output FilterCommand::output_for(const ImageView& input) const {
  return {input.type(), input.shape()};
}

void FilterCommand::run(Context& context, const Input& input, const ImageView& output) const {
  apply(context, input, output, {border_, fill_, invalid_});
}

void FilterCommand::declare_size(Options& options, const char* help) {
  options.window("--size", size_, help);
}

Window FilterCommand::required_size() const {
  return required(size_, "--size", "a side, or WIDTH,HEIGHT");
}

void FilterCommand::run_on_colours(Context& context, const Input& input,
                                   const ImageView& output) const {
  FilterCommand::run(context, input, output);
  if (!has_alpha(input)) return;
  const int last = input.channels() - 1;
  convert(context, input.sliced_channels(last), output.sliced_channels(last),
          {Format::gray, Format::gray});
}

}  // namespace subtexel::cli
