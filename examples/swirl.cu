// swirl IN OUT: twists the middle of a photo, in a kernel of its own that samples through
// subtexel. It is built with fast math, and checks that it still gets the library's results.
#include <cstdio>
#include <cstring>

#include <subtexel/io.hpp>
#include <subtexel/sampler.cuh>
#include <subtexel/subtexel.hpp>

#ifdef __CUDACC__
#define EVERYWHERE __host__ __device__
#else
#define EVERYWHERE
#endif

namespace stx = subtexel;

namespace {

// stx::Sampler takes any image and options at run time. This one is far less code.
using PhotoSampler = stx::TypedSampler<float, 3, stx::Filter::cubic, stx::Border::reflect>;

// Rows of floats.
struct Rows {
  explicit Rows(const stx::ImageView& view)
      : first(static_cast<float*>(view.data())),
        pitch(view.strides().row / 4),
        channels(view.channels()) {}
  EVERYWHERE float* at(int x, int y) const { return first + y * pitch + x * channels; }

  float* first;
  std::int64_t pitch;
  int channels;
};

EVERYWHERE void swirl_pixel(const PhotoSampler& sampler, stx::Shape shape, int x, int y,
                            Rows points, Rows result) {
  const float dx = static_cast<float>(2 * x - shape.width + 1) / 2;
  const float dy = static_cast<float>(2 * y - shape.height + 1) / 2;
  const float angle = 2 * expf(-6 * hypotf(dx, dy) / static_cast<float>(shape.width));
  float* point = points.at(x, y);
  point[0] = static_cast<float>(x) - dx + dx * cosf(angle) - dy * sinf(angle);
  point[1] = static_cast<float>(y) - dy + dx * sinf(angle) + dy * cosf(angle);
  const stx::Texel texel = sampler(point[0], point[1]);
  for (int c = 0; c < shape.channels; ++c) result.at(x, y)[c] = texel.channel[c];
}

#ifdef __CUDACC__
__global__ void swirl_kernel(PhotoSampler sampler, stx::Shape shape, Rows points, Rows result) {
  for (int x = threadIdx.x; x < shape.width; x += blockDim.x)
    swirl_pixel(sampler, shape, x, blockIdx.x, points, result);
}
#endif

void swirl([[maybe_unused]] stx::Device device, const PhotoSampler& sampler, stx::Shape shape,
           Rows points, Rows result) {
#ifdef __CUDACC__
  if (device.is_cuda()) return swirl_kernel<<<shape.height, 256>>>(sampler, shape, points, result);
#endif
  for (int y = 0; y < shape.height; ++y) {
    for (int x = 0; x < shape.width; ++x) swirl_pixel(sampler, shape, x, y, points, result);
  }
}

stx::Image on_host(stx::Context& context, const stx::ImageView& image) {
  stx::Image copied(image.type(), image.shape());
  stx::copy(context, image, copied);
  return copied;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("give IN and OUT");
  stx::Context context = stx::info().gpus.empty() ? stx::Context::cpu() : stx::Context::cuda();
  const stx::Image photo = stx::read(argv[1]);
  const stx::Shape shape = photo.view().shape();
  const stx::Image source(context, stx::Type::float32, shape);
  stx::convert(context, photo, source, {stx::Format::rgb, stx::Format::rgb});

  const stx::SampleOptions options{.filter = stx::Filter::cubic, .border = stx::Border::reflect};
  const stx::Image points(context, stx::Type::float32, {shape.width, shape.height, 2});
  const stx::Image own(context, stx::Type::float32, shape);
  swirl(context.device(), PhotoSampler(source), shape, Rows(points), Rows(own));
  const stx::Image result = on_host(context, own);
  stx::write(argv[2], result);

  stx::sample(context, source, points.view(), own, options);
  const auto bytes = static_cast<std::size_t>(result.view().strides().row * shape.height);
  const bool same =
      std::memcmp(result.view().data(), on_host(context, own).view().data(), bytes) == 0;
  std::puts(same ? "sample() gives the same bits" : "sample() differs");
  return same ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "swirl: %s\n", error.what());
  return 1;
}
