// Texture, global or shared memory? Checks that each version of each task agrees with the CPU, and
// prints their times as a Markdown table. The two smaller experiments follow.
#include <chrono>
#include <cstdio>
#include <deque>
#include <string>

#include "measuring.cuh"

namespace study {
namespace {

using namespace subtexel;

double bytes_of(const ImageView& image) {
  return 1.0 * image.width() * image.height() * image.channels() * size_of(image.type());
}

/// Bytes read and written in a microsecond.
double copy_rate(Context& gpu) {
  const Image from(gpu, Type::uint8, {1 << 15, 1 << 15});
  const Image to(gpu, Type::uint8, from.view().shape());
  return 2 * bytes_of(from) / gpu_microseconds([&](int /*set*/) {
           check(cudaMemcpyAsync(to.view().data(), from.view().data(), std::size_t{1} << 30,
                                 cudaMemcpyDefault));
         });
}

void print_row(const Task& task, Context& gpu, double rate) {
  Context cpu = Context::cpu(1);
  const Image source = noise(task.source_type, task.source);
  const Image expected(cpu, task.target_type, task.target);
  const Image result(cpu, task.target_type, task.target);
  const double cpu_time = median_of_rounds([&] {
    const auto start = std::chrono::steady_clock::now();
    task.library(cpu, source, expected);
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
        .count();
  });
  std::deque<TexturedImage> sources;
  std::deque<Image> targets;
  for (int set = 0; set < kBufferSets; ++set) {
    sources.emplace_back(gpu, source, task.filter);
    targets.emplace_back(gpu, task.target_type, task.target);
  }
  const auto print_time = [&](const char* name, double tolerance, const auto& call) {
    const ImageView first = targets[0];
    check(cudaMemset(first.data(), 0xFF,
                     static_cast<std::size_t>(first.strides().row * first.height())));
    const double time = gpu_microseconds(
        [&](int set) { call(sources.at(unsigned(set)), targets.at(unsigned(set))); });
    check(cudaGetLastError());
    copy(gpu, first, result);
    gpu.synchronize();
    if (!agree(result, expected, tolerance))
      throw std::runtime_error(std::string("the ") + name + " version differs from the CPU");
    std::printf(" %.0f |", time);
  };
  std::printf("| %s | %.0f |", task.name, (bytes_of(source) + bytes_of(expected)) / rate);
  for (const auto& [name, version] :
       {std::pair{"texture", task.texture}, {"global", task.global}, {"shared", task.shared}}) {
    print_time(name, version.tolerance,
               [launch = version.launch](const TexturedImage& from, const Image& to) {
                 launch({rows_of(from.view()), rows_of(to), from.texture()});
               });
  }
  print_time("library's", 0, [&](const TexturedImage& from, const Image& to) {
    task.library(gpu, from.view(), to);
  });
  std::printf(" %.0f |\n", cpu_time);
}

}  // namespace
}  // namespace study

int main() try {
  using namespace study;
  subtexel::Context gpu = subtexel::Context::cuda(0);
  const double rate = copy_rate(gpu);
  std::printf("%s, microseconds. Every version is checked against the CPU.\n\n",
              subtexel::info().gpus.at(0).name.c_str());
  std::puts("| Task | Floor | Texture | Global | Shared | subtexel | One CPU thread |");
  std::puts("| --- | --: | --: | --: | --: | --: | --: |");
  for (const auto make : {sobel_task, difference_task, expansion_task, rotation_task, lookup_task})
    print_row(make(), gpu, rate);
  print_filtering(gpu);
  print_downscales(gpu);
} catch (const std::exception& error) {
  std::fprintf(stderr, "\nmemory_study: %s\n", error.what());
  return 1;
}
