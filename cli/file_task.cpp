#include "file_task.hpp"

#include "base/types.hpp"
#include "inputs.hpp"
#include "interrupts.hpp"
#include "io/channels.hpp"
#include "io/decode.hpp"
#include "io/encoder.hpp"
#include "io/read.hpp"
#include "losses.hpp"
#include "messages.hpp"

namespace subtexel::cli {
namespace {

Fill background_for(Type type, const Settings& settings) {
  const auto level = [&](std::size_t channel) {
    const int byte = settings.background ? settings.background->at(channel) : 255;
    return byte * double{detail::traits_of(type).white} / 255;
  };
  return {level(0), level(1), level(2)};
}

// Standard output gets the input's format unless --format names one.
const io::FileFormat& format_for(const Job& job, const Settings& settings, io::ByteSpan file) {
  if (!is_stream(job.output)) return io::format_with_extension(job.output);
  return settings.format.empty() ? io::writable_for(file) : io::format_named(settings.format);
}

double bytes_of(const ImageView& image) {
  return static_cast<double>(image.strides().row) * image.height();
}

// `input` and `output` are on the host, wherever the context is.
void run_on(Context& context, const Command& command, const Input& input, const ImageView& output) {
  if (!context.device().is_cuda()) return command.run(context, input, output);
  const Image uploaded(context, input.type(), input.shape());
  const Image result(context, output.type(), output.shape());
  copy(context, input, uploaded);
  command.run(context, {uploaded, input.extra_bands}, result);
  copy(context, result, output);
}

}  // namespace

FileTask::FileTask(const Command& command, const Settings& settings, const Job& job,
                   bool into_folder, std::size_t remaining)
    : command_(command),
      settings_(settings),
      job_(job),
      into_folder_(into_folder),
      remaining_(remaining),
      file_(load_input(job.input)),
      reading_(settings.reading),
      header_(header_with(reading_.palette)),
      format_(&format_for(job, settings, file_)) {
  check_pages_survive(header_, job);
  choose_palette();
  choose_channels();
  naming_input([&] { reading_.draft = command.draft_side(header_.shape); });
}

io::FileHeader FileTask::header_with(Palette palette) const {
  return io::naming_file("read", job_.input, [&] {
    return io::describe(file_, {reading_.page, palette});
  });
}

// Chooses whether a file with a palette is read as indices or as colours. Without --palette, it
// keeps its indices if the command only moves pixels and the output can hold the palette, so that
// the result looks the same either way.
void FileTask::choose_palette() {
  using Palettes = io::Capacity::Palettes;
  const Values values = command_.values();
  const auto fits = [&](const io::FileHeader& header) {
    return header.type == Type::uint8 && format_->holds.palettes >= io::room_for(header.palette);
  };
  if (settings_.palette) {
    // If --palette indices is given and the command changes no pixel, the user wants the indices as
    // plain numbers, so the palette is dropped. It is also dropped if the command mixes values, or
    // if the output cannot hold it.
    if (values == Values::unchanged || values >= Values::mixed || !fits(header_)) {
      if (!header_.palette.empty()) header_.icc_profile.clear();
      header_.palette.clear();
    }
    return;
  }
  if (values > Values::moved_or_zero || format_->holds.palettes == Palettes::none ||
      reading_.page > 0 || needs_profile()) {
    return;
  }
  io::FileHeader indexed = header_with(Palette::indices);
  if (indexed.palette.empty() || !fits(indexed)) return;
  const PaletteColor zero{0, 0, 0, std::uint8_t(header_.shape.channels == 4 ? 0 : 255)};
  const PaletteColor first = indexed.palette.front();
  if (values == Values::moved_or_zero && first != zero && first[3] != 0) return;
  header_ = std::move(indexed);
  reading_.palette = Palette::indices;
}

void FileTask::choose_channels() {
  Shape shape = header_.shape;
  if (header_.extra_bands > 0 && command_.takes_bands(shape)) {
    extra_bands_ = header_.extra_bands;
    return;
  }
  if (header_.extra_bands > 0) {
    reading_.target = io::format_without_bands(header_);
    if (channels_of(*reading_.target) < shape.channels) header_.losses.emplace("extra bands");
    shape.channels = channels_of(*reading_.target);
  }
  if (const std::optional<Format> format = command_.format_to_read(shape)) reading_.target = format;
}

void FileTask::run(DeviceChoice& devices) const {
  io::Warnings warnings;
  const Image image = warnings.collect([&] { return result(devices); });
  warnings.collect([&] { store(image); });
  say_losses(image.view().type(), std::move(warnings));
}

Image FileTask::result(DeviceChoice& devices) const {
  const bool minds_holes = settings_.has_invalid || command_.values() < Values::mixed;
  Image image = io::naming_file("read", job_.input, [&] {
    return io::read_part(file_, reading_, std::nullopt,
                         minds_holes ? io::Holes::known : io::Holes::unexpected);
  });
  with_command(image.view().shape(), [&](const Command& command) {
    if (extra_bands_ == 0) command.prepare(image, background_for(image.view().type(), settings_));
    const auto [type, shape] = command.output_for(image);
    Image output(type, shape);
    const double bytes = bytes_of(image) + bytes_of(output);
    devices.run({job_.input.string(), bytes / command.cpu_rate(), bytes, remaining_},
                [&](Context& context) {
                  run_on(context, command, {image, extra_bands_}, output);
                });
    image = std::move(output);
  });
  return image;
}

void FileTask::store(const Image& image) const {
  const WriteOptions options = writing(image.view().type());
  const io::EncodeRequest request{image, *format_, options};
  io::naming_file("write", job_.output, [&] {
    io::check_request(request);
    const io::Bytes encoded = io::encode_on_host(request);
    if (is_stream(job_.output)) return io::write_stream(stdout, encoded);
    make_folder();
    const auto held = hold_interrupts();
    io::replace_file(job_.output, encoded);
  });
  warn_of_flattening({image, extra_bands_}, settings_, *format_);
}

void FileTask::say_losses(Type type, io::Warnings warnings) const {
  warnings.collect([&] { warn_of_losses(header_, job_, settings_, type, *format_); });
  if (warnings.empty()) return;
  warnings.pass_on(fmt::format("{} to {}", io::in_quotes(job_.input), io::in_quotes(job_.output)));
}

std::optional<Workload> FileTask::whole_workload() const {
  if (!header_.decodes_on_gpu || needs_profile() || is_stream(job_.output)) return std::nullopt;
  // These are libjpeg-turbo's times on one core of a server. A draft has few pixels, so only the
  // time for the file's bytes is counted for it.
  constexpr double kSecondsForByte = 12e-9;
  constexpr double kSecondsForPixel = 2e-9;
  // The kernel launches for one file take as long as copying this many bytes.
  constexpr double kLaunchBytes = 1e6;
  const auto bytes = static_cast<double>(file_.size());
  const double for_pixel = kSecondsForPixel + header_.shape.channels / command_.cpu_rate();
  return Workload{job_.input.string(),
                  bytes * kSecondsForByte + (reading_.draft ? 0 : pixels() * for_pixel),
                  bytes + kLaunchBytes, remaining_};
}

WriteOptions FileTask::writing(Type type) const {
  Metadata kept = header_;
  kept.extra_bands = extra_bands_;
  if (!settings_.keep_metadata) {
    kept.exif.clear();
    kept.xmp.clear();
    kept.resolution.reset();
  }
  const bool are_unrelated = command_.values() == Values::unrelated;
  if (are_unrelated || (reading_.color == Color::srgb && kept.palette.empty()))
    kept.icc_profile.clear();
  if (are_unrelated || type != header_.type) kept.no_data.reset();
  return {.quality = settings_.quality,
          .metadata = std::move(kept),
          .background = background_for(type, settings_),
          .subsampling = settings_.subsampling};
}

void FileTask::make_folder() const {
  if (into_folder_) std::filesystem::create_directories(job_.output.parent_path());
}

}  // namespace subtexel::cli
