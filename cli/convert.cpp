#include <algorithm>

#include "command_line.hpp"

namespace subtexel::cli {
namespace {

constexpr std::array kFileFormats{Format::gray, Format::rgb, Format::bgr, Format::rgba,
                                  Format::bgra};

Format format_of(const ImageView& image) {
  return image.channels() < 3 ? Format::gray : (has_alpha(image) ? Format::rgba : Format::rgb);
}

class ConvertCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"convert", "Change the file format, channels or depth of images",
            "  subtexel convert logo.png logo.jpg --background black\n"
            "  subtexel convert photo.jpg grey.png --to gray --dtype uint16"};
  }

  void declare(Options& options) override {
    options.choice<Format>("--to,--target", target_, "The channels", kFileFormats);
    options.choice<Type>("--dtype", type_, "The type", kFileTypes);
    options.number("--fill", fill_, "Value of a new alpha channel; opaque by default");
  }

  void check() const override {
    check_file_type(type_);
    if (target_ && std::ranges::find(kFileFormats, *target_) == kFileFormats.end()) {
      throw Error(
          ErrorCode::invalid_argument,
          "--to names a format that no image file holds; use " + list_of<Format>(kFileFormats));
    }
  }

  void prepare(Image& image, const Fill& background) const override {
    if (target_ && channels_of(*target_) != 4 && has_alpha(image)) {
      image = flattened(image, background);
    }
  }

  [[nodiscard]] Output output_for(const ImageView& input) const override {
    return {type_.value_or(input.type()),
            {input.width(), input.height(), target_ ? channels_of(*target_) : input.channels()}};
  }

  [[nodiscard]] double cpu_rate() const override { return 10e9; }

  void run(Context& context, const ImageView& input, const ImageView& output) const override {
    const ConvertOptions options{format_of(input), target_.value_or(format_of(input)), fill_};
    if (input.channels() != 2) return convert(context, input, output, options);
    // No format is grey with alpha, so the two go apart.
    convert(context, input.sliced_channels(0),
            output.sliced_channels(0, channels_of(options.target)), options);
    convert(context, input.sliced_channels(1), output.sliced_channels(output.channels() - 1),
            {Format::gray, Format::gray});
  }

 private:
  std::optional<Format> target_;
  std::optional<Type> type_;
  std::optional<double> fill_;
};

}  // namespace

void add_convert_commands(Commands& commands) {
  commands.push_back(std::make_unique<ConvertCommand>());
}

}  // namespace subtexel::cli
