#include "info.hpp"

#include <cmath>

#include <fmt/ranges.h>
#include <yaml-cpp/emitter.h>

#include "folders.hpp"
#include "inputs.hpp"
#include "io/file.hpp"
#include "messages.hpp"
#include "subtexel/subtexel.hpp"

namespace subtexel::cli {
namespace {

std::string json_string(std::string_view text) {
  YAML::Emitter emitter;
  emitter << YAML::EscapeAsJson << YAML::DoubleQuoted << std::string(text);
  return emitter.c_str();
}

void print_machine(bool as_json) {
  const Info found = info();
  std::vector<std::string> gpus;
  gpus.reserve(found.gpus.size());
  for (const GpuInfo& gpu : found.gpus) {
    gpus.push_back(
        as_json
            ? fmt::format(
                  R"({{"index": {}, "name": {}, "compute_capability": {}, "memory_bytes": {}}})",
                  gpu.index, json_string(gpu.name), gpu.compute_capability, gpu.memory_bytes)
            : fmt::format("GPU {}: {}, sm_{}, {} MiB", gpu.index, gpu.name, gpu.compute_capability,
                          gpu.memory_bytes >> 20));
  }
  if (as_json) {
    return print_result(
        fmt::format(R"({{"version": {}, "vector_target": {}, "built_with_cuda": {}, "gpus": [{}]}})"
                    "\n",
                    json_string(found.version), json_string(found.vector_target),
                    found.built_with_cuda, fmt::join(gpus, ", ")));
  }
  if (gpus.empty()) {
    gpus.push_back(fmt::format("GPU: none ({})", found.built_with_cuda
                                                     ? "no device or no driver was found"
                                                     : "built without CUDA"));
  }
  print_result(fmt::format("subtexel {}\nvector target: {}\n{}\n", found.version,
                           found.vector_target, fmt::join(gpus, "\n")));
}

// The keys are named as in Python's Metadata. JSON has no NaN or infinity, so such a no-data value
// is written as a string.
std::string as_json(const std::filesystem::path& path, const Metadata& header) {
  std::string no_data = header.no_data ? fmt::to_string(*header.no_data) : "null";
  if (header.no_data && !std::isfinite(*header.no_data)) no_data = json_string(no_data);
  return fmt::format(
      R"({{"path": {}, "format": "{}", "width": {}, "height": {}, "channels": {}, "dtype": "{}", )"
      R"("depth": {}, "orientation": {}, "pages": {}, "resolution": {}, "extra_bands": {}, )"
      R"("no_data": {}, "icc_profile_bytes": {}, "exif_bytes": {}, "xmp_bytes": {}}})",
      json_string(path.native()), header.format, header.shape.width, header.shape.height,
      header.shape.channels, name_of(header.type), 8 * size_of(header.type), header.orientation,
      header.pages,
      header.resolution ? fmt::format("[{}]", fmt::join(*header.resolution, ", ")) : "null",
      header.extra_bands, no_data, header.icc_profile.size(), header.exif.size(),
      header.xmp.size());
}

std::string as_text(const std::filesystem::path& path, const Metadata& header) {
  constexpr const char* kChannels[] = {"grey", "grey and alpha", "RGB", "RGBA"};
  const auto [width, height, channels] = header.shape;
  std::string text = fmt::format("{}: {}, {}x{}, {}", printable(path.native()), header.format,
                                 width, height, kChannels[channels - header.extra_bands - 1]);
  const auto add = [&]<class... Args>(bool holds, fmt::format_string<Args...> part,
                                      Args&&... args) {
    if (holds) text += fmt::format(part, std::forward<Args>(args)...);
  };
  add(header.extra_bands > 0, " and {} more bands", header.extra_bands);
  add(true, ", {}", name_of(header.type));
  add(header.pages > 1, ", {} pages", header.pages);
  add(header.orientation != 1, ", orientation {}", header.orientation);
  const auto [across, down] = header.resolution.value_or(Resolution());
  add(across > 0, ", {:g}x{:g} dpi", across, down);
  add(header.no_data.has_value(), ", no-data value {}", header.no_data.value_or(0));
  add(!header.icc_profile.empty(), ", a profile of {} bytes", header.icc_profile.size());
  add(!header.exif.empty(), ", EXIF data of {} bytes", header.exif.size());
  add(!header.xmp.empty(), ", XMP data of {} bytes", header.xmp.size());
  return text;
}

bool print_file(const std::filesystem::path& path, const Settings& settings) {
  Metadata header;
  try {
    const io::Bytes file = load_input(path);
    header =
        io::naming_file("read", path, [&] { return read_metadata(file, {settings.reading.page}); });
  } catch (const Error& error) {
    print_message(error.what());
    return false;
  }
  print_result((settings.json ? as_json(path, header) : as_text(path, header)) + '\n');
  return true;
}

}  // namespace

bool print_info(const Settings& settings) {
  if (settings.paths.empty()) print_machine(settings.json);
  PassedOver passed_over;
  bool all_printed = true;
  for (const std::filesystem::path path : settings.paths) {
    for (const auto& file : is_folder(path) ? images_in(path, {}, passed_over) : std::vector{path})
      all_printed = print_file(file, settings) && all_printed;
  }
  return all_printed && passed_over.unreadable_folders == 0;
}

}  // namespace subtexel::cli
