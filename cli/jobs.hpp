// From the paths on the command line to pairs of files.
#pragma once

#include <filesystem>
#include <vector>

#include "folders.hpp"
#include "settings.hpp"

namespace subtexel::cli {

struct Job {
  std::filesystem::path input;
  std::filesystem::path output;
  bool is_in_place = false;
};

struct JobList {
  std::vector<Job> jobs;
  bool into_folder = false;
  PassedOver passed_over;
};

/// Throws UsageError if two inputs would share an output, or an input would be lost.
JobList list_jobs(const Settings& settings);

}  // namespace subtexel::cli
