#include "io/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

namespace subtexel::io {
namespace {

namespace fs = std::filesystem;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

[[noreturn]] void fail_with_errno() { throw SystemError({errno, std::generic_category()}); }

File open_file(const fs::path& path, const char* mode) {
  File file(std::fopen(path.c_str(), mode));
  if (!file) fail_with_errno();
  return file;
}

void close_written(File file) {
  if (std::fclose(file.release()) != 0) fail_with_errno();
}

// Appends from `stream` until `content` has `size` bytes or the stream ends.
void read_up_to(std::FILE* stream, std::size_t size, Bytes& content) {
  const std::size_t end = content.size();
  content.resize(size);
  content.resize(end + std::fread(content.data() + end, 1, size - end, stream));
  if (std::ferror(stream) != 0) fail_with_errno();
}

Bytes head_of(std::FILE* stream) {
  Bytes head;
  read_up_to(stream, kHeadBytes, head);
  return head;
}

Bytes with_the_rest(std::FILE* stream, Bytes content) {
  // The size from fstat() is only a first guess, since a pipe has none. Asking for one more byte
  // than that reaches the end of a regular file in the same read.
  struct stat facts {};
  fstat(fileno(stream), &facts);
  const std::size_t expected = S_ISREG(facts.st_mode) ? static_cast<std::size_t>(facts.st_size) : 0;
  while (std::feof(stream) == 0) {
    const std::size_t size = content.size();
    read_up_to(stream, size < expected ? expected + 1 : 2 * size + (1 << 16), content);
  }
  return content;
}

// rename() needs only write access to the folder, so it would replace a read-only file. Root passes
// the access check for any file, so a file without any write permission bit is refused too.
void check_writable(const fs::path& path, const struct stat& facts) {
  if (faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) fail_with_errno();
  if ((facts.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0)
    throw SystemError(std::make_error_code(std::errc::permission_denied));
}

// Copies the owner and the permissions of the older file. Some file systems have neither, so a
// failure is not an error.
void take_over_rights(int descriptor, const struct stat& older) {
  if (fchown(descriptor, older.st_uid, older.st_gid) != 0) {
    std::ignore = fchown(descriptor, static_cast<uid_t>(-1), older.st_gid);
    struct stat newer {};
    if (fstat(descriptor, &newer) == 0 && newer.st_uid != older.st_uid)
      detail::warn("it replaces another user's file, and only root can keep its owner");
  }
  fchmod(descriptor, older.st_mode & ALLPERMS);
}

// Where a symbolic link leads, even if no file is there yet.
fs::path behind_links(fs::path path) {
  constexpr int kMostLinks = 40;  // as in Linux
  std::error_code not_a_link;
  for (int links = 0; links <= kMostLinks; ++links) {
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) return path;
    path = path.parent_path() / next;
  }
  throw SystemError(std::make_error_code(std::errc::too_many_symbolic_link_levels));
}

}  // namespace

Bytes load_file(const fs::path& path) { return with_the_rest(open_file(path, "rbe").get(), {}); }

Bytes load_image_file(std::FILE* stream) {
  Bytes head = head_of(stream);
  format_with_content(head);
  return with_the_rest(stream, std::move(head));
}

Bytes load_image_file(const fs::path& path) {
  return load_image_file(open_file(path, "rbe").get());
}

Bytes load_head(const fs::path& path) { return head_of(open_file(path, "rbe").get()); }

void write_stream(std::FILE* stream, ByteSpan content) {
  const bool written = std::fwrite(content.data(), 1, content.size(), stream) == content.size();
  if (!written || std::fflush(stream) != 0) fail_with_errno();
}

void replace_file(const fs::path& path, ByteSpan content) {
  struct stat older {};
  const bool exists = stat(path.c_str(), &older) == 0;
  // A device or a pipe must not be renamed over.
  if (exists && !S_ISREG(older.st_mode)) return write_stream(open_file(path, "wbe").get(), content);
  if (exists) check_writable(path, older);
  std::error_code error;
  const fs::path target = fs::weakly_canonical(behind_links(path), error);
  if (error) throw SystemError(error);
  const fs::path draft =
      target.parent_path() / fmt::format(".subtexel-{:08x}.tmp", std::random_device()());
  File file = open_file(draft, "wbxe");
  try {
    if (exists) take_over_rights(fileno(file.get()), older);
    write_stream(file.get(), content);
    // The new name could otherwise reach the disk before the data. EINVAL means that the file
    // system has no such call.
    if (exists && fsync(fileno(file.get())) != 0 && errno != EINVAL) fail_with_errno();
    close_written(std::move(file));
    fs::rename(draft, target, error);
    if (error) throw SystemError(error);
  } catch (...) {
    fs::remove(draft, error);
    throw;
  }
}

}  // namespace subtexel::io
