#include <algorithm>

#include <fmt/format.h>

#include "command_line.hpp"
#include "io/channels.hpp"

namespace subtexel::cli {
namespace {

// The pixel formats that an ordinary image file can hold, which excludes the YUV layouts.
constexpr std::array kFileFormats{Format::gray,       Format::rgb,        Format::bgr,
                                  Format::rgba,       Format::bgra,       Format::hsv,
                                  Format::lab,        Format::bayer_rggb, Format::bayer_bggr,
                                  Format::bayer_grbg, Format::bayer_gbrg};

bool is_mosaic(Format format) { return format != Format::gray && channels_of(format) == 1; }

Format format_of(const ImageView& image) {
  return image.channels() < 3 ? Format::gray : (image.channels() == 3 ? Format::rgb : Format::rgba);
}

class ConvertCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"convert", "Change the file format, channels or depth of images",
            "  subtexel convert logo.png logo.jpg --background black\n"
            "  subtexel convert photo.jpg grey.png --to gray --dtype uint16\n"
            "  subtexel convert raw.png rgb.png --from bayer_rggb --bits 12"};
  }

  void declare(Options& options) override {
    options.choice<Format>("--from,--source", source_, "What the file's channels hold",
                           kFileFormats);
    options.choice<Format>("--to,--target", target_, "The channels", kFileFormats);
    options.choice<Type>("--dtype", type_, "The type", kFileTypes);
    options.number("--fill", fill_, "Value of a new alpha channel; opaque by default");
    options.integer("--bits", bits_, "How many the sensor fills: with 12, white is 4095");
    options.choice<BitPacking>("--packing", packing_, "The file's bytes are packed samples");
    options.choice<Demosaic>("--demosaic", demosaic_, "How a mosaic gets its missing colours");
  }

  void check() const override {
    check_file_type(type_);
    for (const auto& [name, format] : {std::pair("--from", source_), std::pair("--to", target_)}) {
      if (!format || std::ranges::find(kFileFormats, *format) != kFileFormats.end()) continue;
      throw UsageError(fmt::format("{} names a format that no image file holds; use {}", name,
                                   list_of<Format>(kFileFormats)));
    }
    if (packing_ && bits_ != 10 && bits_ != 12)
      throw UsageError("--packing holds 10 or 12 bits; give --bits 10 or --bits 12");
    if (bits_ && (*bits_ < 1 || *bits_ > 16))
      throw UsageError(fmt::format("--bits={} is out of range; give 1 to 16", *bits_));
  }

  [[nodiscard]] Values values() const override {
    if (target_ == Format::hsv || target_ == Format::lab) return Values::unrelated;
    return source_ || target_ || type_ || bits_ ? Values::mixed : Values::unchanged;
  }

  [[nodiscard]] bool takes_bands(Shape /*whole*/) const override { return source_ || !target_; }

  void prepare(Image& image, const Fill& background) const override {
    if (!has_alpha(image) || channels_of(target_.value_or(Format::rgba)) == 4) return;
    if (source_ || bits_) {
      throw Error(
          ErrorCode::invalid_argument,
          "with --from or --bits, alpha cannot go onto a background; convert it --to rgba first");
    }
    image = flattened(image, background);
  }

  [[nodiscard]] Output output_for(const ImageView& input) const override {
    const int width = packing_ ? std::max(input.width() * 8 / bits_.value(), 1) : input.width();
    return {type_.value_or(packing_ ? Type::uint16 : input.type()),
            {width, input.height(),
             target_ || source_ ? channels_of(target_for(input)) : input.channels()}};
  }

  [[nodiscard]] double cpu_rate() const override { return 10e9; }

  void run(Context& context, const Input& input, const ImageView& output) const override {
    const ConvertOptions options{.source = source_.value_or(format_of(input)),
                                 .target = target_for(input),
                                 .fill = fill_,
                                 .bits = bits_,
                                 .packing = packing_,
                                 .demosaic = demosaic_};
    io::warn_of_clipping(context, input, output.type());
    if (input.channels() > 4 && !source_) {
      const ConvertOptions of_band{.source = Format::gray, .target = Format::gray, .bits = bits_};
      for (int band = 0; band < input.channels(); ++band)
        convert(context, input.sliced_channels(band), output.sliced_channels(band), of_band);
      return;
    }
    if (input.channels() != 2 || source_) return convert(context, input, output, options);
    // No Format is grey with alpha, so the two channels are converted separately.
    convert(context, input.sliced_channels(0),
            output.sliced_channels(0, channels_of(options.target)), options);
    convert(context, input.sliced_channels(1), output.sliced_channels(output.channels() - 1),
            {.source = Format::gray, .target = Format::gray, .bits = bits_});
  }

 private:
  // Without --to, a Bayer mosaic becomes RGB, and any other image keeps its number of channels.
  [[nodiscard]] Format target_for(const ImageView& input) const {
    return target_.value_or(source_ && is_mosaic(*source_) ? Format::rgb : format_of(input));
  }

  std::optional<Format> source_;
  std::optional<Format> target_;
  std::optional<int> bits_;
  std::optional<BitPacking> packing_;
  Demosaic demosaic_ = Demosaic::bilinear;
  std::optional<Type> type_;
  std::optional<double> fill_;
};

}  // namespace

void add_convert_commands(Commands& commands) {
  commands.push_back(std::make_unique<ConvertCommand>());
}

}  // namespace subtexel::cli
