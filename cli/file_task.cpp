#include "file_task.hpp"

#include "interrupts.hpp"

namespace subtexel::cli {
namespace {

Fill background_for(Type type, const Settings& settings) {
  const double scale = type == Type::uint8 ? 1 : (type == Type::uint16 ? 257 : 1 / 255.0);
  const auto [red, green, blue] = settings.background;
  return {red * scale, green * scale, blue * scale};
}

double bytes_of(const ImageView& image) {
  return static_cast<double>(image.strides().row) * image.height();
}

// `input` and `output` are on the host, wherever the context is.
void run_on(Context& context, const Command& command, const ImageView& input,
            const ImageView& output) {
  if (!context.device().is_cuda()) return command.run(context, input, output);
  const Image uploaded(context, input.type(), input.shape());
  const Image result(context, output.type(), output.shape());
  copy(context, input, uploaded);
  command.run(context, uploaded, result);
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
      header_(read_metadata(job.input)),
      reading_(settings.reading) {
  naming_input([&] { reading_.draft = command.draft_side(header_.shape); });
  reading_.target = command.format_to_read(header_.shape);
}

void FileTask::run(DeviceChoice& devices) const {
  Image image = read(job_.input, reading_);
  with_command(image.view().shape(), [&](const Command& command) {
    command.prepare(image, background_for(image.view().type(), settings_));
    const auto [type, shape] = command.output_for(image);
    Image output(type, shape);
    const double bytes = bytes_of(image) + bytes_of(output);
    devices.run({job_.input.string(), bytes / command.cpu_rate(), bytes, remaining_},
                [&](Context& context) { run_on(context, command, image, output); });
    image = std::move(output);
  });
  make_folder();
  const auto held = hold_interrupts();
  write(job_.output, image, writing(image.view().type()));
}

std::optional<Workload> FileTask::whole_workload() const {
  const bool needs_profile = reading_.color == Color::srgb && !header_.icc_profile.empty();
  if (!header_.decodes_on_gpu || needs_profile) return std::nullopt;
  // libjpeg-turbo on one core of a server. A draft leaves little but the cost of the bytes.
  constexpr double kSecondsForByte = 12e-9;
  constexpr double kSecondsForPixel = 2e-9;
  // A file's launches take as long as a copy of this much.
  constexpr double kLaunchBytes = 1e6;
  std::error_code unknown;
  const auto bytes = static_cast<double>(std::filesystem::file_size(job_.input, unknown));
  if (unknown) return std::nullopt;
  const double for_pixel = kSecondsForPixel + header_.shape.channels / command_.cpu_rate();
  return Workload{job_.input.string(),
                  bytes * kSecondsForByte + (reading_.draft ? 0 : pixels() * for_pixel),
                  bytes + kLaunchBytes, remaining_};
}

WriteOptions FileTask::writing(Type type) const {
  Metadata kept = header_;
  if (!settings_.keep_metadata) kept.exif.clear();
  if (reading_.color == Color::srgb) kept.icc_profile.clear();
  return {.quality = settings_.quality,
          .metadata = std::move(kept),
          .background = background_for(type, settings_),
          .subsampling = settings_.subsampling};
}

void FileTask::make_folder() const {
  if (into_folder_) std::filesystem::create_directories(job_.output.parent_path());
}

}  // namespace subtexel::cli
