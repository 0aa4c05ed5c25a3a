#include "runner.hpp"

#include <algorithm>
#include <atomic>
#include <future>

#include <fmt/core.h>

#include "device_choice.hpp"
#include "interrupts.hpp"
#include "jobs.hpp"
#include "progress.hpp"

namespace subtexel::cli {
namespace {

Fill background_for(Type type, const Settings& settings) {
  const double scale = type == Type::uint8 ? 1 : (type == Type::uint16 ? 257 : 1 / 255.0);
  const auto [red, green, blue] = settings.background;
  return {red * scale, green * scale, blue * scale};
}

Metadata metadata_to_keep(Metadata metadata, const Settings& settings) {
  if (!settings.keep_metadata) metadata.exif.clear();
  if (settings.reading.color == Color::srgb) metadata.icc_profile.clear();
  return metadata;
}

// The errors of reading and writing name their file; those of a command do not.
template <class Step>
auto naming_input(const Job& job, const Step& step) {
  try {
    return step();
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("'{}': {}", job.input.string(), error.what()));
  }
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

Image result_of(const Command& command, const Job& job, const ImageView& input,
                std::size_t remaining, DeviceChoice& devices) {
  const auto [type, shape] = command.output_for(input);
  Image output(type, shape);
  const double bytes = bytes_of(input) + bytes_of(output);
  devices.run({job.input.string(), bytes / command.cpu_rate(), bytes, remaining},
              [&](Context& context) { run_on(context, command, input, output); });
  return output;
}

void process_file(const Command& command, const Settings& settings, const JobList& list,
                  std::size_t index, std::size_t remaining, DeviceChoice& devices) {
  const Job& job = list.jobs[index];
  try {
    const Metadata header = read_metadata(job.input);
    ReadOptions reading = settings.reading;
    reading.draft = naming_input(job, [&] { return command.draft_side(header.shape); });
    Image image = read(job.input, reading);
    naming_input(job, [&] {
      const std::unique_ptr<Command> adapted = command.for_draft(header, image.view().shape());
      command.prepare(image, background_for(image.view().type(), settings));
      image = result_of(adapted ? *adapted : command, job, image, remaining, devices);
    });
    if (list.into_folder) std::filesystem::create_directories(job.output.parent_path());
    const auto held = hold_interrupts();
    write(job.output, image,
          {.quality = settings.quality,
           .metadata = metadata_to_keep(header, settings),
           .background = background_for(image.view().type(), settings)});
  } catch (const std::bad_alloc&) {
    throw std::runtime_error(
        fmt::format("'{}': there is too little memory for this size", job.input.string()));
  }
}

// Each worker holds one image at a time. Threads beyond the number of files share the work on one.
std::size_t process_all(const Command& command, const Settings& settings, const JobList& list) {
  const std::size_t count = list.jobs.size();
  const auto threads = static_cast<std::size_t>(settings.threads);
  const std::size_t workers = std::clamp<std::size_t>(count, 1, threads);
  Settings shared_out = settings;
  shared_out.threads = static_cast<int>(threads / workers);
  std::atomic<std::size_t> next = 0;
  Progress progress(count);
  OptionalGpu gpu(open_first_gpu, [&](const std::string& message) { progress.warn(message); });
  const auto work = [&] {
    DeviceChoice devices(shared_out, gpu);
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        process_file(command, settings, list, index, (count - index - 1) / workers + 1, devices);
        progress.succeed();
      } catch (const std::runtime_error& error) {
        progress.fail(error.what());
      }
    }
  };
  std::vector<std::future<void>> others(workers - 1);
  for (std::future<void>& other : others) other = std::async(std::launch::async, work);
  work();
  for (std::future<void>& other : others) other.get();
  return progress.succeeded();
}

}  // namespace

bool process_files(const Command& command, const Settings& settings) {
  JobList list = list_jobs(settings);
  const std::size_t skipped = std::erase_if(list.jobs, [&](const Job& job) {
    std::error_code error;
    return settings.skip_existing && std::filesystem::exists(job.output, error);
  });
  const std::size_t written = process_all(command, settings, list);
  if (list.into_folder) {
    fmt::print(stderr, "subtexel: {} written, {} failed, {} passed over as not images{}\n", written,
               list.jobs.size() - written, list.other_files,
               settings.skip_existing ? fmt::format(", {} there already", skipped) : "");
  }
  return written + skipped > 0 && written == list.jobs.size();
}

}  // namespace subtexel::cli
