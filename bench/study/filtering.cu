// Is linear filtering as fast as nearest, and how precise is it? Is a texture over pitched memory
// as fast as one over a CUDA array?
#include <bit>
#include <cstdio>
#include <memory>
#include <set>
#include <vector>

#include "measuring.cuh"

namespace study {
namespace {

// Every byte of the timed images has this value, so each fetch has a known result.
constexpr int kByte = 0x3F;

/// A texture with memory of its own, which is either a CUDA array or rows from cudaMallocPitch().
class FlatTexture {
 public:
  FlatTexture(cudaChannelFormatDesc format, bool is_array, cudaTextureFilterMode filter) {
    const auto row_bytes = std::size_t(kWidth * (format.x + format.y + format.z + format.w) / 8);
    std::size_t pitch = 0;
    check(cudaMallocPitch(&rows_, &pitch, row_bytes, kHeight));
    check(cudaMemset(rows_, kByte, pitch * kHeight));
    cudaResourceDesc memory{};
    if (is_array) {
      check(cudaMallocArray(&array_, &format, kWidth, kHeight));
      check(cudaMemcpy2DToArray(array_, 0, 0, rows_, pitch, row_bytes, kHeight, cudaMemcpyDefault));
      memory.resType = cudaResourceTypeArray;
      memory.res.array.array = array_;
    } else {
      memory.resType = cudaResourceTypePitch2D;
      memory.res.pitch2D = {rows_, format, kWidth, kHeight, pitch};
    }
    cudaTextureDesc reading{};
    reading.addressMode[0] = reading.addressMode[1] = cudaAddressModeClamp;
    reading.filterMode = filter;
    if (format.f != cudaChannelFormatKindFloat) reading.readMode = cudaReadModeNormalizedFloat;
    check(cudaCreateTextureObject(&handle, &memory, &reading, nullptr));
  }
  FlatTexture(const FlatTexture&) = delete;
  FlatTexture& operator=(const FlatTexture&) = delete;
  ~FlatTexture() {
    cudaDestroyTextureObject(handle);
    cudaFreeArray(array_);
    cudaFree(rows_);
  }

  cudaTextureObject_t handle = 0;

 private:
  void* rows_ = nullptr;
  cudaArray_t array_ = nullptr;
};

__device__ float mean_of(float texel) { return texel; }
__device__ float mean_of(float4 texel) { return (texel.x + texel.y + texel.z + texel.w) / 4; }

// Averages `Fetches` fetches along a line, in an image that is turned by a tenth of a radian.
template <class Texel, int Fetches>
__global__ void fetch(Buffers buffers) {
  const float x = 0.995F * pixel().x - 0.0998F * pixel().y + 235;
  const float y = 0.0998F * pixel().x + 0.995F * pixel().y - 372;
  float sum = 0;
  for (int i = 0; i < Fetches; ++i)
    sum += mean_of(tex2D<Texel>(buffers.texture, x + 0.7F * i, y + 0.3F * i));
  buffers.target.at<float>(pixel().x, pixel().y) = sum / Fetches;
}

std::vector<float> first_row(subtexel::Context& gpu, const Image& image) {
  std::vector<float> row(static_cast<std::size_t>(image.width()));
  copy(gpu, image.view().cropped({0, 0, image.width(), 1}),
       ImageView::interleaved(row.data(), Type::float32, {image.width(), 1}));
  gpu.synchronize();
  return row;
}

template <class Stored, class Texel, int Fetches>
void print_row(subtexel::Context& gpu, const char* name) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<Stored>();
  const float expected = format.f == cudaChannelFormatKindFloat
                             ? std::bit_cast<float>(kByte * 0x01010101)
                             : kByte / 255.0F;
  const Image target(gpu, Type::float32, {kWidth, kHeight});
  std::printf("| %s | %d |", name, Fetches);
  for (const bool is_array : {false, true}) {
    for (const cudaTextureFilterMode filter : {cudaFilterModePoint, cudaFilterModeLinear}) {
      std::vector<std::unique_ptr<FlatTexture>> textures(kBufferSets);
      for (auto& texture : textures)
        texture = std::make_unique<FlatTexture>(format, is_array, filter);
      std::printf(" %.0f |", gpu_microseconds([&](int set) {
                    each_pixel<fetch<Texel, Fetches>>(
                        {{}, rows_of(target), textures.at(unsigned(set))->handle});
                  }));
      for (const float value : first_row(gpu, target)) {
        if (!(std::abs(value - expected) < 1e-4)) throw std::runtime_error("a fetch is wrong");
      }
    }
  }
  std::puts("");
}

// Walks from the centre of the first texel to that of the second.
__global__ void fetch_between(Buffers buffers) {
  const int step = blockIdx.x * blockDim.x + threadIdx.x;
  buffers.target.at<float>(step, 0) =
      tex2D<float>(buffers.texture, 0.5F + step / (buffers.target.width - 1.0F), 0.5F);
}

void print_precision(subtexel::Context& gpu) {
  constexpr int kSteps = 1 << 16;
  const float ends[] = {0, 1};
  const TexturedImage ramp(gpu, ImageView::interleaved(ends, Type::float32, {2, 1}),
                           cudaFilterModeLinear);
  const Image results(gpu, Type::float32, {kSteps, 1});
  fetch_between<<<kSteps / 256, 256>>>({{}, rows_of(results), ramp.texture()});
  const std::vector<float> values = first_row(gpu, results);
  double error = 0;
  for (int step = 0; step < kSteps; ++step)
    error = std::max(error, std::abs(values[unsigned(step)] - step / (kSteps - 1.0)));
  std::printf(
      "\n%d linear fetches from a texel of 0 to one of 1 give %zu values, up to 1/%.0f off.\n",
      kSteps, std::set(values.begin(), values.end()).size(), 1 / error);
}

}  // namespace

void print_filtering(subtexel::Context& gpu) {
  std::puts(
      "\n| Texels | Fetches | Pitched, nearest | Pitched, linear | Array, nearest | "
      "Array, linear |\n| --- | --: | --: | --: | --: | --: |");
  print_row<unsigned char, float, 1>(gpu, "8-bit grey");
  print_row<uchar4, float4, 1>(gpu, "8-bit RGBA");
  print_row<float, float, 1>(gpu, "float32 grey");
  print_row<float4, float4, 1>(gpu, "float32 RGBA");
  print_row<unsigned char, float, 16>(gpu, "8-bit grey");
  print_row<uchar4, float4, 16>(gpu, "8-bit RGBA");
  print_row<float, float, 16>(gpu, "float32 grey");
  print_row<float4, float4, 16>(gpu, "float32 RGBA");
  print_precision(gpu);
}

}  // namespace study
