// thumbnail IN OUT: shrinks an RGB photo to 256 pixels wide as RGBA, on a GPU if there is one.
#include <cstdio>

#include <subtexel/io.hpp>
#include <subtexel/subtexel.hpp>

namespace stx = subtexel;

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::fputs("usage: thumbnail IN OUT\n", stderr);
    return 2;
  }
  stx::Context context = stx::info().gpus.empty() ? stx::Context::cpu() : stx::Context::cuda();
  const stx::Image photo = stx::read(argv[1]);
  const stx::Type type = photo.view().type();

  // Three channels cross to the GPU, and become four there.
  const stx::Image large(context, type, {photo.view().width(), photo.view().height(), 4});
  stx::convert(context, photo, large, {.source = stx::Format::rgb, .target = stx::Format::rgba});

  const stx::Shape shape = stx::resized_shape(large.view().shape(), {.width = 256});
  const stx::Image small(context, type, shape);
  stx::resize(context, large, small, {.filter = stx::Filter::area});

  const stx::Image result(type, shape);
  stx::copy(context, small, result);
  stx::write(argv[2], result, {.background = 0});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "thumbnail: %s\n", error.what());
  return 1;
}
