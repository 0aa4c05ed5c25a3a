#include "io/codecs/libheif.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "base/fail.hpp"

namespace subtexel::io {
namespace {

void* required(void* found) {
  if (found != nullptr) return found;
  detail::fail(
      ErrorCode::file,
      "HEIC needs libheif 1.15 or later; install the package libheif1, which outside Debian "
      "and Ubuntu is called libheif ({})",
      dlerror());
}

Libheif open_library() {
  const char* chosen = std::getenv("SUBTEXEL_LIBHEIF");
  void* library = required(dlopen(chosen != nullptr ? chosen : "libheif.so.1", RTLD_NOW));
  Libheif functions{};
#define SUBTEXEL_FIND(name) \
  functions.name =          \
      reinterpret_cast<decltype(functions.name)>(required(dlsym(library, "heif_" #name)));
  SUBTEXEL_HEIF_FUNCTIONS(SUBTEXEL_FIND)
#undef SUBTEXEL_FIND
  // This loads the plugins. One that fails matters only if a file needs it, which then says so.
  functions.init(nullptr);
  return functions;
}

}  // namespace

const Libheif& libheif() {
  static const Libheif functions = open_library();
  return functions;
}

}  // namespace subtexel::io
