#include "io/codecs/libheif.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include <libde265/de265.h>

#include "base/fail.hpp"
#include "base/integers.hpp"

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

decltype(&de265_get_bits_per_pixel) bits_of_plane;
decltype(&de265_set_image_plane) set_plane;

// The planes come from calloc(), since libde265 releases them with free(). Some of its versions
// count the stride in bytes and others in samples, so each plane is large enough for either. The
// spare row is for vector code that reads a few bytes past a plane's end.
int allocate_zeroed_planes(de265_decoder_context* /*decoder*/, de265_image_spec* size,
                           de265_image* image, void* /*unused*/) {
  for (int plane = 0; plane < 3; ++plane) {
    const int bytes = bits_of_plane(image, plane) > 8 ? 2 : 1;
    const int stride = bytes * detail::round_up(size->width, 64);
    void* samples =
        std::calloc(std::size_t(size->height) + 1, std::size_t(bytes) * unsigned(stride));
    set_plane(image, plane, samples, stride, nullptr);
    if (samples == nullptr) return 0;
  }
  return 1;
}

// Before version 1.1, libde265 silently leaves uninitialised heap memory in the blocks that a
// damaged file lacks. libheif does not expose its decoders, so we cannot set their allocator.
// Instead this overwrites the default allocator, which each new decoder copies.
void make_libde265_clear_its_images(void* heif) {
  // libde265 is either a dependency of libheif itself, or has been loaded by one of its plugins.
  void* library = dlsym(heif, "de265_get_version") != nullptr
                      ? heif
                      : dlopen("libde265.so.0", RTLD_NOW | RTLD_NOLOAD);
  if (library == nullptr) return;
#define SUBTEXEL_DE265(name) reinterpret_cast<decltype(&(name))>(required(dlsym(library, #name)))
  if (SUBTEXEL_DE265(de265_get_version_number)() >= 0x01010000) return;
  bits_of_plane = SUBTEXEL_DE265(de265_get_bits_per_pixel);
  set_plane = SUBTEXEL_DE265(de265_set_image_plane);
  const de265_image_allocation* usual =
      SUBTEXEL_DE265(de265_get_default_image_allocation_functions)();
#undef SUBTEXEL_DE265
  const_cast<de265_image_allocation*>(usual)->get_buffer = allocate_zeroed_planes;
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
  // heif_init() loads the plugins. Its result is ignored: a plugin that fails to load matters only
  // to files that need it, and decoding those reports the error.
  functions.init(nullptr);
  make_libde265_clear_its_images(library);
  return functions;
}

}  // namespace

const Libheif& libheif() {
  static const Libheif functions = open_library();
  return functions;
}

}  // namespace subtexel::io
