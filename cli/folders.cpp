#include "folders.hpp"

#include <algorithm>
#include <set>

#include "io/file.hpp"
#include "messages.hpp"

namespace subtexel::cli {
namespace {

namespace fs = std::filesystem;

// Pipes and devices are skipped, since opening a pipe would wait for its writer. A dangling link
// with an image's extension counts as an image, so that its job reports the error.
bool is_image(const fs::directory_entry& entry) {
  std::error_code unknown;
  if (entry.is_other(unknown)) return false;
  if (io::has_image_extension(entry.path())) return true;
  try {
    return io::looks_like_an_image(io::load_head(entry.path()));
  } catch (const Error& error) {
    print_message(fmt::format("warning: {} is passed over, since it cannot be opened: {}",
                              io::in_quotes(entry.path()), error.what()));
    return false;
  }
}

}  // namespace

bool is_folder(const fs::path& path) {
  std::error_code error;
  return !is_stream(path) && fs::is_directory(path, error);
}

std::vector<fs::path> images_in(const fs::path& folder, std::span<const fs::path> left_out,
                                PassedOver& passed_over) {
  std::set<fs::path> seen;
  for (const fs::path& path : left_out) seen.insert(identity(path));
  seen.erase(identity(folder));
  std::vector<fs::path> files;
  // Folders behind symbolic links sort last, so a folder that is reachable both directly and
  // through a link is listed under its direct path.
  std::set<std::pair<bool, fs::path>> waiting{{false, folder}};
  while (!waiting.empty()) {
    const auto [is_linked, current] = waiting.extract(waiting.begin()).value();
    if (!seen.insert(identity(current)).second) continue;
    std::error_code error;
    for (fs::directory_iterator entry(current, error), end; entry != end; entry.increment(error)) {
      std::error_code unknown;
      if (entry->path().filename().string().starts_with('.')) {
        ++passed_over.hidden;
      } else if (entry->is_directory(unknown)) {
        waiting.emplace(is_linked || entry->is_symlink(unknown), entry->path());
      } else if (is_image(*entry)) {
        files.push_back(entry->path());
      } else {
        ++passed_over.other_files;
      }
    }
    if (!error) continue;
    print_message(
        fmt::format("cannot read the folder {}: {}", io::in_quotes(current), error.message()));
    ++passed_over.unreadable_folders;
  }
  std::ranges::sort(files);
  return files;
}

// A path that cannot be resolved is returned as it is, and its job reports the error later.
fs::path identity(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : resolved;
}

}  // namespace subtexel::cli
