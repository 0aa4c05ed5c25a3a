// The images in a folder.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

namespace subtexel::cli {

struct PassedOver {
  int other_files = 0;
  int hidden = 0;              ///< files and folders whose names begin with a dot
  int unreadable_folders = 0;  ///< Each has been named on standard error.
};

bool is_folder(const std::filesystem::path& path);

/// In order, at any depth, without what lies in `left_out`. An image is known by its extension or
/// by its first bytes, even if it cannot be read. A folder that has several paths is listed once.
std::vector<std::filesystem::path> images_in(const std::filesystem::path& folder,
                                             std::span<const std::filesystem::path> left_out,
                                             PassedOver& passed_over);

/// The same for any two spellings of a path.
std::filesystem::path identity(const std::filesystem::path& path);

}  // namespace subtexel::cli
