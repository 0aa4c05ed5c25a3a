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

/// Lists the images at any depth in `folder`, sorted by path, and skips the folders in `left_out`.
/// An image is recognised by its extension or its first bytes, even if its format cannot be read. A
/// folder that links lead to by several paths is listed once.
std::vector<std::filesystem::path> images_in(const std::filesystem::path& folder,
                                             std::span<const std::filesystem::path> left_out,
                                             PassedOver& passed_over);

/// A canonical absolute path, which is equal for any two spellings of the same path.
std::filesystem::path identity(const std::filesystem::path& path);

}  // namespace subtexel::cli
