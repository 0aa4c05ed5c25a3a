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

bool is_folder(const std::filesystem::path& path);

/// In order, at any depth, without hidden ones and what lies in `left_out`. It counts the files
/// that lack the extension of an image format.
std::vector<std::filesystem::path> images_in(const std::filesystem::path& folder,
                                             std::span<const std::filesystem::path> left_out,
                                             int& other_files);

/// The same for any two spellings of a path.
std::filesystem::path identity(const std::filesystem::path& path);

/// Throws UsageError if two inputs would share an output, or an input would be lost.
JobList list_jobs(const Settings& settings);

}  // namespace subtexel::cli
