// From the paths on the command line to pairs of files.
#pragma once

#include <filesystem>
#include <vector>

#include "settings.hpp"

namespace subtexel::cli {

struct Job {
  std::filesystem::path input;
  std::filesystem::path output;
};

struct JobList {
  std::vector<Job> jobs;
  bool into_folder = false;
  int other_files = 0;  ///< in input folders, without the extension of an image format
};

/// The same for any two spellings of a path.
std::filesystem::path identity(const std::filesystem::path& path);

/// Throws UsageError if two inputs would share an output, or an input would be lost.
JobList list_jobs(const Settings& settings);

}  // namespace subtexel::cli
