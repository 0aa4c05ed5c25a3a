#include "jobs.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "command.hpp"

namespace subtexel::cli {
namespace {

namespace fs = std::filesystem;

void add_folder(const fs::path& folder, const fs::path& output, JobList& list) {
  for (const fs::path& file : images_in(folder, {&output, 1}, list.other_files))
    list.jobs.push_back({file, output / file.lexically_relative(folder)});
}

void check_extension(const fs::path& output, const std::string& format, bool into_folder) {
  const fs::path wanted = fs::path("image").replace_extension(format);
  if (!format.empty() && !format_of(wanted)) {
    throw UsageError(
        fmt::format("--format='{}' is unknown; use png, jpg, tiff, webp, pnm or pfm", format));
  }
  if (into_folder) return;
  if (!format_of(output)) {
    throw UsageError(
        fmt::format("the output '{}' names no format; end it in .png, .jpg, .tiff, .webp, .pnm or "
                    ".pfm, or in / for a folder",
                    output.string()));
  }
  if (!format.empty() && format_of(wanted) != format_of(output)) {
    throw UsageError(fmt::format("--format='{}' contradicts the output '{}'; leave it out", format,
                                 output.string()));
  }
}

void check_nothing_is_lost(const std::vector<Job>& jobs, bool overwrite) {
  std::map<fs::path, const Job*> by_output;
  for (const Job& job : jobs) {
    const auto [other, added] = by_output.emplace(identity(job.output), &job);
    if (added) continue;
    throw UsageError(fmt::format("'{}' and '{}' would both be written to '{}'; run them apart",
                                 other->second->input.string(), job.input.string(),
                                 job.output.string()));
  }
  for (const Job& job : jobs) {
    const auto writer = by_output.find(identity(job.input));
    if (writer == by_output.end() || (overwrite && writer->second == &job)) continue;
    throw UsageError(fmt::format(
        "the result of '{}' would replace the input '{}'; {}", writer->second->input.string(),
        job.input.string(),
        writer->second == &job ? "give another output, or --overwrite" : "give another output"));
  }
}

}  // namespace

bool is_folder(const fs::path& path) {
  std::error_code error;
  return fs::is_directory(path, error);
}

std::vector<fs::path> images_in(const fs::path& folder, std::span<const fs::path> left_out,
                                int& other_files) {
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    const auto is_entry = [&](const fs::path& path) {
      std::error_code error;
      return fs::equivalent(*entry, path, error);
    };
    if (entry->path().filename().string().starts_with('.') ||
        std::ranges::any_of(left_out, is_entry)) {
      entry.disable_recursion_pending();
    } else if (is_folder(*entry)) {
      continue;
    } else if (format_of(entry->path())) {
      files.push_back(*entry);
    } else {
      ++other_files;
    }
  }
  std::ranges::sort(files);
  return files;
}

// What cannot be resolved fails later, as its job.
fs::path identity(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : resolved;
}

JobList list_jobs(const Settings& settings) {
  if (settings.paths.size() < 2) throw UsageError("no output was given after the input");
  const fs::path output = settings.paths.back();
  const std::span inputs(settings.paths.begin(), settings.paths.end() - 1);
  JobList list;
  list.into_folder = inputs.size() > 1 || is_folder(inputs[0]) || is_folder(output) ||
                     settings.paths.back().ends_with('/');
  if (list.into_folder && !is_folder(output) && (fs::exists(output) || format_of(output))) {
    throw UsageError(fmt::format("the output '{}' names a file, but these inputs need a folder",
                                 output.string()));
  }
  check_extension(output, settings.format, list.into_folder);
  for (const fs::path input : inputs) {
    if (is_folder(input)) {
      add_folder(input, output, list);
    } else {
      list.jobs.push_back({input, list.into_folder ? output / input.filename() : output});
    }
  }
  if (list.into_folder && !settings.format.empty()) {
    for (Job& job : list.jobs) job.output.replace_extension(settings.format);
  }
  check_nothing_is_lost(list.jobs, settings.overwrite);
  return list;
}

}  // namespace subtexel::cli
