#include "devices.hpp"

#include <thread>

namespace subtexel::cli {
namespace {

// On an H100 host: starting and ending CUDA, and copies to and from pageable memory.
constexpr double kStartSeconds = 0.4;
constexpr double kCopyBytesPerSecond = 8e9;

double bytes_of(const ImageView& image) {
  return static_cast<double>(image.strides().row) * image.height();
}

}  // namespace

Devices::Devices(const Settings& settings)
    : threads_(settings.threads > 0 ? settings.threads
                                    : static_cast<int>(std::thread::hardware_concurrency())),
      automatic_(settings.device == "auto"),
      cpu_(Context::cpu(settings.threads)) {
  if (settings.device == "cuda") gpu_ = Context::cuda();
}

bool Devices::wants_gpu(const Command& command, double bytes, std::size_t remaining) {
  if (!automatic_) return gpu_.has_value();
  const double saved = bytes / (command.cpu_rate() * threads_) - bytes / kCopyBytesPerSecond;
  if (!gpu_tried_ && saved * static_cast<double>(remaining) > kStartSeconds) {
    gpu_tried_ = true;
    if (!info().gpus.empty()) gpu_ = Context::cuda();
  }
  return gpu_ && saved > 0;
}

Image Devices::run(const Command& command, const ImageView& input, std::size_t remaining) {
  const auto [type, shape] = command.output_for(input);
  Image output(type, shape);
  if (!wants_gpu(command, bytes_of(input) + bytes_of(output), remaining)) {
    command.run(cpu_, input, output);
    return output;
  }
  Context& gpu = gpu_.value();
  const Image uploaded(gpu, input.type(), input.shape());
  const Image result(gpu, type, shape);
  copy(gpu, input, uploaded);
  command.run(gpu, uploaded, result);
  copy(gpu, result, output);
  return output;
}

}  // namespace subtexel::cli
