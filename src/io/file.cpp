#include "io/file.hpp"

#include <sys/stat.h>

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

void write_and_close(File file, ByteSpan content) {
  const bool written = std::fwrite(content.data(), 1, content.size(), file.get()) == content.size();
  if (!written || std::fclose(file.release()) != 0) fail_with_errno();
}

}  // namespace

Bytes load_file(const fs::path& path) {
  const File file = open_file(path, "rbe");
  Bytes content;
  // The size is only a first guess, since a pipe has none. One more byte finds the end.
  struct stat facts {};
  fstat(fileno(file.get()), &facts);
  const std::size_t expected = S_ISREG(facts.st_mode) ? static_cast<std::size_t>(facts.st_size) : 0;
  for (std::size_t size = 0; std::feof(file.get()) == 0; content.resize(size)) {
    content.resize(size < expected ? expected + 1 : 2 * size + (1 << 16));
    size += std::fread(content.data() + size, 1, content.size() - size, file.get());
    if (std::ferror(file.get()) != 0) fail_with_errno();
  }
  return content;
}

void replace_file(const fs::path& path, ByteSpan content) {
  std::error_code error;
  const fs::file_status older = fs::status(path, error);
  // A device or a pipe must not be renamed over.
  if (fs::exists(older) && !fs::is_regular_file(older)) {
    return write_and_close(open_file(path, "wbe"), content);
  }
  const fs::path target = fs::weakly_canonical(path, error);
  if (error) throw SystemError(error);
  const fs::path draft =
      target.parent_path() / fmt::format(".subtexel-{:08x}.tmp", std::random_device()());
  File file = open_file(draft, "wbxe");
  try {
    if (fs::exists(older)) fs::permissions(draft, older.permissions(), error);
    write_and_close(std::move(file), content);
    fs::rename(draft, target, error);
    if (error) throw SystemError(error);
  } catch (...) {
    fs::remove(draft, error);
    throw;
  }
}

}  // namespace subtexel::io
