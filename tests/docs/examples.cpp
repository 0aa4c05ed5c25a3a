// The C++ examples of the docs, word for word, as test_docs.py checks. Run it beside look.cube.
#include <array>
#include <cstdio>

#include <subtexel/io.hpp>
#include <subtexel/subtexel.hpp>

namespace {

subtexel::Image readme(bool on_gpu, int device, subtexel::Stream stream, void* pointer,
                       std::int64_t pitch) {
  auto context = on_gpu ? subtexel::Context::cuda(device, stream) : subtexel::Context::cpu();
  auto source = subtexel::ImageView::interleaved(
      pointer, subtexel::Type::uint8, {.width = 7680, .height = 4320, .channels = 3}, pitch);
  subtexel::Image small(context, subtexel::Type::uint8, {1001, 563, 3});
  subtexel::resize(context, source, small, {.filter = subtexel::Filter::area});
  return small;
}

void luts(subtexel::Context& context, const subtexel::ImageView& source,
          const subtexel::ImageView& target, const subtexel::ImageView& levels) {
  const subtexel::Lut look = subtexel::read_lut("look.cube");  // <subtexel/io.hpp>
  subtexel::apply_lut(context, source, target, look, {.filter = subtexel::LutFilter::linear});
  subtexel::apply_lut(context, source, target, levels);  // a uint8 view of 256x1 pixels
}

}  // namespace

// Prints the first level of a flat image of 200, after the resize and after a negative.
int main() try {
  using namespace subtexel;
  const bool on_gpu = !info().gpus.empty();
  Context context = on_gpu ? Context::cuda() : Context::cpu();
  const auto print_first = [&](const ImageView& image) {
    std::uint8_t level = 0;
    copy(context, image.cropped({0, 0, 1, 1}).sliced_channels(0),
         ImageView::interleaved(&level, Type::uint8, {1, 1}));
    std::printf("%d\n", level);
  };
  const Shape shape{7680, 4320, 3};
  const std::uint8_t flat = 200;
  const Image large(context, Type::uint8, shape);
  copy(context, ImageView::strided(&flat, Type::uint8, shape, {}), large);
  const Image small = readme(on_gpu, 0, nullptr, large.view().data(), large.view().strides().row);
  print_first(small);

  std::array<std::uint8_t, 256> negative{};
  for (unsigned i = 0; i < 256; ++i) negative.at(i) = static_cast<std::uint8_t>(255 - i);
  const Image mapped(context, Type::uint8, small.view().shape());
  luts(context, small, mapped, ImageView::interleaved(negative.data(), Type::uint8, {256, 1}));
  print_first(mapped);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
