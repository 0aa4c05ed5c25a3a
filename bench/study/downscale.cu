// Should a downscale gather or scatter? Both kernels average squares of float32 grey pixels.
#include <cstdio>
#include <deque>

#include "measuring.cuh"

namespace study {
namespace {

// A thread for each output pixel reads its square.
template <int Factor>
__global__ void gather(Buffers buffers) {
  if (pixel().y >= buffers.target.height) return;
  float sum = 0;
  for (int y = 0; y < Factor; ++y) {
    for (int x = 0; x < Factor; ++x)
      sum += buffers.source.at<float>(pixel().x * Factor + x, pixel().y * Factor + y);
  }
  buffers.target.at<float>(pixel().x, pixel().y) = sum / (Factor * Factor);
}

// A thread for each source pixel adds its share to the output, which must start as zeros.
template <int Factor>
__global__ void scatter(Buffers buffers) {
  atomicAdd(&buffers.target.at<float>(pixel().x / Factor, pixel().y / Factor),
            buffers.source.at<float>(pixel().x, pixel().y) / (Factor * Factor));
}

template <int Factor>
void print_row(subtexel::Context& gpu) {
  const Shape small{kWidth / Factor, kHeight / Factor};
  const subtexel::ResizeOptions by_area{.filter = subtexel::Filter::area};
  const Image source = noise(Type::float32, {kWidth, kHeight});
  const Image expected(Type::float32, small);
  subtexel::Context cpu = subtexel::Context::cpu();
  resize(cpu, source, expected, by_area);
  std::deque<Image> sources;
  const Image target(gpu, Type::float32, small);
  for (int set = 0; set < kBufferSets; ++set)
    copy(gpu, source, sources.emplace_back(gpu, Type::float32, source.shape()));
  const auto clear = [&] {
    const Rows rows = rows_of(target);
    check(cudaMemsetAsync(rows.data, 0, static_cast<std::size_t>(rows.pitch * rows.height)));
  };
  const auto print_time = [&](const auto& call) {
    clear();
    const double time = gpu_microseconds([&](int set) { call(sources.at(unsigned(set))); });
    const Image result(Type::float32, small);
    copy(gpu, target, result);
    gpu.synchronize();
    if (!agree(result, expected, 0)) throw std::runtime_error("a downscale differs from the CPU");
    std::printf(" %.0f |", time);
  };
  std::printf("| %d |", Factor);
  print_time([&](const Image& from) {
    constexpr int kLines = kHeight / Factor + kBlockHeight - 1;
    each_pixel<gather<Factor>, kWidth / Factor, kLines>({rows_of(from), rows_of(target), 0});
  });
  print_time([&](const Image& from) {
    clear();
    each_pixel<scatter<Factor>>({rows_of(from), rows_of(target), 0});
  });
  print_time([&](const Image& from) { resize(gpu, from, target, by_area); });
  std::puts("");
}

}  // namespace

void print_downscales(subtexel::Context& gpu) {
  std::puts("\n| Factor | Gather | Scatter | subtexel |\n| --: | --: | --: | --: |");
  print_row<2>(gpu);
  print_row<4>(gpu);
  print_row<8>(gpu);
}

}  // namespace study
