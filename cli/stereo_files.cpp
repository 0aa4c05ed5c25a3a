#include "stereo_files.hpp"

#include <strings.h>

#include <map>
#include <regex>
#include <set>

#include <fmt/format.h>

#include "command.hpp"

namespace subtexel::cli {
namespace {

namespace fs = std::filesystem;

// --rectified has one or two paths. A single file gets both images side by side. A single folder
// gets entries named "left" and "right", followed by `extension`.
std::array<fs::path, 2> rectified_paths(const StereoPaths& paths, const char* extension) {
  const std::vector<std::string>& given = paths.rectified;
  if (given.size() > 2)
    throw UsageError(
        fmt::format("--rectified has {} paths; give one, or LEFT RIGHT", given.size()));
  if (given.empty()) return {};
  if (given.size() == 2) return {given[0], given[1]};
  if (format_of(given[0]) && !is_folder(given[0])) return {given[0], {}};
  return {fs::path(given[0]) / "left" += extension, fs::path(given[0]) / "right" += extension};
}

PairFiles outputs_as_given(const Settings& settings, const StereoPaths& paths,
                           const char* extension) {
  return {{},          {},          settings.paths.back(), paths.preview,
          paths.cloud, paths.depth, paths.confidence,      rectified_paths(paths, extension)};
}

// The outputs of the pair `name`, in the folders of `roots`.
PairFiles in_folders(const PairFiles& roots, const fs::path& name, const std::string& format) {
  const auto file = [&](const fs::path& root, const std::string& extension) {
    return root.empty() ? root : (root / name).replace_extension(extension);
  };
  const std::string rectified =
      format_of(name) == "pfm" || format_of(name) == "tiff" ? name.extension() : "png";
  return {{},
          {},
          file(roots.disparity, format),
          file(roots.preview, "png"),
          file(roots.cloud, "ply"),
          file(roots.depth, format),
          file(roots.confidence, "png"),
          {file(roots.rectified[0], rectified), file(roots.rectified[1], rectified)}};
}

PairList list_folders(const Settings& settings, const StereoPaths& paths) {
  const PairFiles roots = outputs_as_given(settings, paths, "");
  std::vector<fs::path> left_out(settings.paths.begin(), settings.paths.end());
  for (const fs::path& root : roots.outputs()) {
    if (!is_folder(root) && (fs::exists(root) || format_of(root) || root.extension() == ".ply"))
      throw UsageError(fmt::format("the output '{}' names a file, but these inputs need a folder",
                                   root.string()));
    if (!root.empty()) left_out.push_back(root);
  }
  const std::string format = settings.format.empty() ? "pfm" : settings.format;
  PairList list{{}, {}, true};
  const auto names_in = [&](const fs::path& folder) {
    std::set<fs::path> names;
    for (const fs::path& file : images_in(folder, left_out, list.passed_over))
      names.insert(file.lexically_relative(folder));
    return names;
  };
  const fs::path lefts = settings.paths[0];
  const fs::path rights = paths.is_side_by_side ? "" : settings.paths[1];
  std::set<fs::path> unpaired = rights.empty() ? std::set<fs::path>() : names_in(rights);
  const std::regex left_word("left");
  for (const fs::path& name : names_in(lefts)) {
    const fs::path partner = unpaired.contains(name)
                                 ? name
                                 : fs::path(std::regex_replace(name.string(), left_word, "right"));
    if (!rights.empty() && unpaired.erase(partner) == 0) {
      list.lone_images.push_back(lefts / name);
      continue;
    }
    PairFiles& pair = list.pairs.emplace_back(in_folders(roots, name, format));
    pair.left = lefts / name;
    if (!rights.empty()) pair.right = rights / partner;
  }
  for (const fs::path& name : unpaired) list.lone_images.push_back(rights / name);
  return list;
}

PairFiles one_pair(const Settings& settings, const StereoPaths& paths) {
  PairFiles pair = outputs_as_given(settings, paths, ".png");
  pair.left = settings.paths[0];
  if (!paths.is_side_by_side) pair.right = settings.paths[1];
  if (!settings.format.empty() && format_of(pair.disparity) != settings.format)
    throw UsageError(fmt::format("--format='{}' contradicts the output '{}'; leave it out",
                                 settings.format, pair.disparity.string()));
  return pair;
}

void check_formats(const PairFiles& pair) {
  if (const auto format = format_of(pair.disparity); format != "pfm" && format != "png")
    throw UsageError(fmt::format("the output '{}' cannot hold disparities; end it in .pfm or .png",
                                 pair.disparity.string()));
  if (const auto format = format_of(pair.depth);
      !pair.depth.empty() && format != "pfm" && format != "tiff" && format != "png")
    throw UsageError(fmt::format("--depth='{}' cannot hold depths; end it in .pfm, .tiff or .png",
                                 pair.depth.string()));
  for (const auto& [option, path] : {std::pair{"--preview", pair.preview},
                                     {"--confidence", pair.confidence},
                                     {"--rectified", pair.rectified[0]},
                                     {"--rectified", pair.rectified[1]}}) {
    if (!path.empty() && !format_of(path))
      throw UsageError(
          fmt::format("{}='{}' names no format; end it in .png or .jpg", option, path.string()));
  }
  if (!pair.cloud.empty() && strcasecmp(pair.cloud.extension().c_str(), ".ply") != 0)
    throw UsageError(
        fmt::format("--cloud='{}' names another format; end it in .ply", pair.cloud.string()));
}

// Throws UsageError if an output would replace an input or another output. With --overwrite, it may
// replace an input that no other pair reads.
void check_nothing_is_lost(const PairList& list, const StereoPaths& paths, bool overwrite) {
  std::map<fs::path, fs::path> taken;
  const auto take = [&](const fs::path& input) {
    if (!input.empty()) taken.emplace(identity(input), input);
  };
  if (!overwrite || list.is_of_folders) {
    for (const std::string& input : paths.calibration) take(input);
    for (const fs::path& input : list.lone_images) take(input);
    take(paths.mask);
  }
  for (const PairFiles& pair : list.pairs) {
    take(pair.left);
    take(pair.right);
  }
  for (const PairFiles& pair : list.pairs) {
    std::set<fs::path> replaceable;
    if (overwrite) replaceable = {identity(pair.left), identity(pair.right)};
    for (const fs::path& output : pair.outputs()) {
      if (output.empty() || replaceable.erase(identity(output)) > 0) continue;
      const auto [other, added] = taken.emplace(identity(output), output);
      if (added) continue;
      throw UsageError(
          fmt::format("'{}' would replace '{}'; give another output, or --overwrite for an input",
                      output.string(), other->second.string()));
    }
  }
}

}  // namespace

PairList list_pairs(const Settings& settings, const StereoPaths& paths) {
  const std::size_t inputs = paths.is_side_by_side ? 1 : 2;
  if (settings.paths.size() != inputs + 1) {
    throw UsageError(
        fmt::format("{} paths were given; give {}", settings.paths.size(),
                    paths.is_side_by_side ? "FRAME OUT with --side-by-side" : "LEFT RIGHT OUT"));
  }
  if (!settings.format.empty() && settings.format != "pfm" && settings.format != "png")
    throw UsageError(
        fmt::format("--format='{}' cannot hold disparities; use pfm or png", settings.format));
  const std::string& first = settings.paths[0];
  const std::string& second = settings.paths[inputs - 1];
  if (is_folder(first) != is_folder(second))
    throw UsageError(fmt::format(
        "only one of '{}' and '{}' is a folder; give two files or two folders", first, second));
  if (inputs == 2 && is_folder(first) && identity(first) == identity(second))
    throw UsageError(fmt::format("'{}' was given twice; give each camera's own folder", first));
  PairList list =
      is_folder(first) ? list_folders(settings, paths) : PairList{{one_pair(settings, paths)}, {}};
  for (const PairFiles& pair : list.pairs) check_formats(pair);
  check_nothing_is_lost(list, paths, settings.overwrite);
  return list;
}

}  // namespace subtexel::cli
