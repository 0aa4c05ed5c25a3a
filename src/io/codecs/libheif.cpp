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

// libde265 frees the planes with free(). Its versions count a stride in bytes or in samples, and
// there is room for either, and for the few bytes that vector code reads past a plane's end.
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

// Before version 1.1, libde265 silently leaves what the heap held in the blocks that a damaged file
// lacks. libheif hides its decoders, so the one way to their allocator is the default that they
// copy.
void make_libde265_clear_its_images(void* heif) {
  // Either libheif links it, or a plugin has loaded it.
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
  // This loads the plugins. One that fails matters only if a file needs it, which then says so.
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
