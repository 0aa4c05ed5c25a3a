#include "runner.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "devices.hpp"
#include "jobs.hpp"

namespace subtexel::cli {
namespace {

Fill background_for(Type type, const Settings& settings) {
  const double scale = type == Type::uint8 ? 1 : (type == Type::uint16 ? 257 : 1 / 255.0);
  const auto [red, green, blue] = settings.background;
  return {red * scale, green * scale, blue * scale};
}

Metadata metadata_to_keep(const Job& job, const Settings& settings) {
  Metadata metadata = read_metadata(job.input);
  if (!settings.keep_metadata) metadata.exif.clear();
  if (settings.reading.color == Color::srgb) metadata.icc_profile.clear();
  return metadata;
}

// The errors of reading and writing name their file; those of the step between do not.
void process_file(const Command& command, const Settings& settings, const JobList& list,
                  std::size_t index, Devices& devices) {
  const Job& job = list.jobs[index];
  try {
    Image image = read(job.input, settings.reading);
    try {
      command.prepare(image, background_for(image.view().type(), settings));
      image = devices.run(command, image, list.jobs.size() - index);
    } catch (const Error& error) {
      throw Error(error.code(), fmt::format("'{}': {}", job.input.string(), error.what()));
    }
    if (list.into_folder) std::filesystem::create_directories(job.output.parent_path());
    write(job.output, image,
          {.quality = settings.quality,
           .metadata = metadata_to_keep(job, settings),
           .background = background_for(image.view().type(), settings)});
  } catch (const std::bad_alloc&) {
    throw std::runtime_error(
        fmt::format("'{}': there is too little memory for this size", job.input.string()));
  }
}

}  // namespace

bool process_files(const Command& command, const Settings& settings) {
  const JobList list = list_jobs(settings);
  Devices devices(settings);
  std::size_t written = 0;
  for (std::size_t index = 0; index < list.jobs.size(); ++index) {
    try {
      process_file(command, settings, list, index, devices);
      ++written;
    } catch (const std::runtime_error& error) {
      fmt::print(stderr, "subtexel: {}\n", error.what());
    }
  }
  if (list.into_folder) {
    fmt::print(stderr, "subtexel: {} written, {} failed, {} passed over as not PNG, JPEG or PFM\n",
               written, list.jobs.size() - written, list.other_files);
  }
  return written > 0 && written == list.jobs.size();
}

}  // namespace subtexel::cli
