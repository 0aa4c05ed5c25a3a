#include "jobs.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "command.hpp"
#include "io/file.hpp"
#include "messages.hpp"

namespace subtexel::cli {
namespace {

namespace fs = std::filesystem;

// Without this check a mistyped input folder would be taken for a file, and the error would blame
// the output for lacking an extension.
void check_exists(const fs::path& input) {
  std::error_code error;
  if (!is_stream(input) && !fs::exists(fs::status(input, error)))
    throw io::named("read", input, io::SystemError(error));
}

void check_extension(const fs::path& output, const std::string& format, bool into_folder) {
  const fs::path wanted = fs::path("image").replace_extension(format);
  if (!format.empty() && !format_of(wanted)) {
    throw UsageError(fmt::format(
        "--format='{}' cannot be written; use png, jpg, tiff, webp, avif, pnm or pfm", format));
  }
  if (into_folder || is_stream(output)) return;
  if (!format_of(output)) {
    throw UsageError(
        fmt::format("the output '{}' names no format that can be written; end it in .png, .jpg, "
                    ".tiff, .webp, .avif, .pnm or .pfm, or in / for a folder",
                    output.string()));
  }
  if (!format.empty() && format_of(wanted) != format_of(output)) {
    throw UsageError(fmt::format("--format='{}' contradicts the output '{}'; leave it out", format,
                                 output.string()));
  }
}

void check_streams(std::span<const std::string> inputs, const fs::path& output, bool into_folder) {
  if (into_folder && (is_stream(output) || std::ranges::any_of(inputs, is_stream)))
    throw UsageError("- stands for one image, so it goes with one other file and no folder");
  if (is_stream(output) && isatty(STDOUT_FILENO) != 0)
    throw UsageError("the output - is a terminal; send it to a file or to another program");
}

// The output extension that suits the input's content. It is .png for a pipe, which can be read
// only once, and for a file that is not an image, whose job reports the error later.
std::string_view usual_extension(const fs::path& input) try {
  std::error_code unknown;
  if (!fs::is_regular_file(input, unknown)) return ".png";
  return io::writable_for(io::load_head(input)).extensions.front();
} catch (const Error&) {
  return ".png";
}

bool is_beside(const fs::path& output, const fs::path& input) {
  std::error_code unknown;
  return fs::equivalent(output, input.parent_path() / output.filename(), unknown);
}

// Sets the extensions of outputs in a folder. An input whose extension names no writable format
// gets another. If the new name is taken, the extension is appended instead: beside IMG_1.jpg,
// IMG_1.heic becomes IMG_1.heic.jpg.
void choose_extensions(std::vector<Job>& jobs, const std::string& format) {
  // The names are in lower case, since many file systems ignore case.
  std::set<std::string> taken;
  std::vector<Job*> others;
  for (Job& job : jobs) {
    if (!format_of(job.input)) {
      others.push_back(&job);
      continue;
    }
    if (!format.empty()) job.output.replace_extension(format);
    taken.insert(io::in_small_letters(job.output));
  }
  for (Job* job : others) {
    const fs::path extension = format.empty() ? usual_extension(job->input) : format;
    const fs::path replaced = fs::path(job->output).replace_extension(extension);
    const bool is_free = io::has_image_extension(job->input) &&
                         !taken.contains(io::in_small_letters(replaced)) &&
                         !(format.empty() && is_beside(replaced, job->input));
    job->output = is_free ? replaced : (job->output += ".").replace_extension(extension);
    taken.insert(io::in_small_letters(job->output));
  }
}

void check_no_input_is_lost(std::vector<Job>& jobs, bool overwrite) {
  std::map<fs::path, const Job*> by_output;
  for (const Job& job : jobs) {
    const auto [other, added] = by_output.emplace(identity(job.output), &job);
    if (added) continue;
    throw UsageError(fmt::format("'{}' and '{}' would both be written to '{}'; run them apart",
                                 other->second->input.string(), job.input.string(),
                                 job.output.string()));
  }
  for (Job& job : jobs) {
    const auto writer = by_output.find(identity(job.input));
    if (writer == by_output.end()) continue;
    job.is_in_place = writer->second == &job;
    if (overwrite && job.is_in_place) continue;
    throw UsageError(
        fmt::format("the result of '{}' would replace the input '{}'; give another output{}",
                    writer->second->input.string(), job.input.string(),
                    job.is_in_place ? ", or --overwrite" : ""));
  }
}

// Refuses to replace an existing file inside the input folder. An output folder there is not
// searched for inputs, but it may hold originals as well as earlier results.
void check_no_original_is_lost(const std::vector<Job>& jobs, const fs::path& input_folder) {
  const fs::path root = identity(input_folder);
  for (const Job& job : jobs) {
    std::error_code unknown;
    if (!fs::exists(job.output, unknown)) continue;
    const fs::path within = identity(job.output).lexically_relative(root);
    if (within.empty() || *within.begin() == "..") continue;
    throw UsageError(fmt::format(
        "the result of '{}' would replace '{}', which lies in the input '{}'; give another output, "
        "--skip-existing or --overwrite",
        job.input.string(), job.output.string(), input_folder.string()));
  }
}

}  // namespace

JobList list_jobs(const Settings& settings) {
  if (settings.paths.size() < 2) throw UsageError("no output was given after the input");
  const fs::path output = settings.paths.back();
  const std::span inputs(settings.paths.begin(), settings.paths.end() - 1);
  JobList list;
  list.into_folder = inputs.size() > 1 || is_folder(inputs[0]) || is_folder(output) ||
                     settings.paths.back().ends_with('/');
  check_streams(inputs, output, list.into_folder);
  if (!list.into_folder && !format_of(output)) check_exists(inputs[0]);
  if (list.into_folder && !is_folder(output) && (fs::exists(output) || format_of(output))) {
    throw UsageError(fmt::format("the output '{}' names a file, but these inputs need a folder",
                                 output.string()));
  }
  check_extension(output, settings.format, list.into_folder);
  for (const fs::path input : inputs) {
    if (!is_folder(input)) {
      list.jobs.push_back({input, list.into_folder ? output / input.filename() : output});
      continue;
    }
    for (const fs::path& file : images_in(input, {&output, 1}, list.passed_over))
      list.jobs.push_back({file, output / file.lexically_relative(input)});
  }
  if (list.into_folder) choose_extensions(list.jobs, settings.format);
  if (!is_stream(output)) check_no_input_is_lost(list.jobs, settings.overwrite);
  for (const fs::path input : inputs) {
    if (is_folder(input) && !settings.overwrite && !settings.skip_existing)
      check_no_original_is_lost(list.jobs, input);
  }
  return list;
}

}  // namespace subtexel::cli
