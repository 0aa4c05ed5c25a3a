// The C++ examples of the docs, word for word, as test_docs.py checks. Run it beside look.cube.
#include <array>
#include <cstdio>
#include <memory_resource>
#include <numeric>
#include <vector>

#include <subtexel/io.hpp>
#include <subtexel/opencv.hpp>
#include <subtexel/subtexel.hpp>

namespace {

subtexel::Image first_call(bool on_gpu, int device, subtexel::Stream stream, void* pointer,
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

subtexel::Image typed_rows(subtexel::Context& context) {
  subtexel::Image ramp;  // empty so far
  ramp = subtexel::Image::pinned(context, subtexel::Type::float32, {.width = 256, .height = 2});
  for (int y = 0; y < ramp.height(); ++y) {
    auto* row = ramp.view().row<float>(y);
    std::iota(row, row + ramp.width(), 0.0F);
  }
  return ramp;
}

cv::Mat with_opencv(subtexel::Context& context, const cv::Mat& photo) {
  cv::Mat half(photo.rows / 2, photo.cols / 2, photo.type());
  subtexel::resize(context, subtexel::view_of(photo), subtexel::view_of(half));
  return half;
}

void lend(subtexel::Context& context, std::pmr::memory_resource& pool) {
  context.set_allocator({
      .allocate = [&](std::size_t bytes, subtexel::Stream) { return pool.allocate(bytes, 256); },
      .release = [&](void* memory, std::size_t bytes,
                     subtexel::Stream) { pool.deallocate(memory, bytes, 256); },
  });
  context.set_memory_budget(64 << 20);
}

subtexel::Image as_rgba(subtexel::Context& context, const std::uint8_t* rgb, int width,
                        int height) {
  auto on_host = subtexel::ImageView::interleaved(rgb, subtexel::Type::uint8, {width, height, 3});
  subtexel::Image rgba(context, subtexel::Type::uint8, {width, height, 4});
  subtexel::convert(context, on_host, rgba, {subtexel::Format::rgb, subtexel::Format::rgba});
  return rgba;
}

void through_a_texture(subtexel::Context& context, void* pointer, std::int64_t pitch,
                       subtexel::Shape shape, const subtexel::ImageView& turned) {
  auto pitched = subtexel::ImageView::interleaved(pointer, subtexel::Type::uint8, shape, pitch);
  subtexel::rotate(context, pitched, 10, turned, {.precision = subtexel::Precision::texture});
}

}  // namespace

// Prints one value of each result. The first two are a flat 200 after a resize and a negative.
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
  const Image small =
      first_call(on_gpu, 0, nullptr, large.view().data(), large.view().strides().row);
  print_first(small);

  std::array<std::uint8_t, 256> negative{};
  for (unsigned i = 0; i < 256; ++i) negative.at(i) = static_cast<std::uint8_t>(255 - i);
  const Image mapped(context, Type::uint8, small.view().shape());
  luts(context, small, mapped, ImageView::interleaved(negative.data(), Type::uint8, {256, 1}));
  print_first(mapped);

  const std::vector<std::uint8_t> rgb(std::size_t{64} * 64 * 3, 90);
  const Image rgba = as_rgba(context, rgb.data(), 64, 64);
  const Image turned(context, Type::uint8, rgba.shape());
  through_a_texture(context, rgba.view().data(), rgba.view().strides().row, rgba.shape(), turned);
  print_first(turned.view().cropped({32, 32, 33, 33}));
  std::printf("%.0f\n", typed_rows(context).view().row<float>(1)[7]);

  std::pmr::unsynchronized_pool_resource pool;
  Context cpu = Context::cpu();
  lend(cpu, pool);
  std::printf("%d\n", with_opencv(cpu, cv::Mat1b(4, 4, 33)).at<std::uint8_t>(1, 1));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
