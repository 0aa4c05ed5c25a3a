#include "devices.hpp"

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
    : threads_(settings.threads),
      automatic_(settings.device == "auto"),
      cpu_(Context::cpu(settings.threads)) {
  if (settings.device == "cuda") gpu_ = Context::cuda();
}

Context& Devices::context_for(double seconds, double bytes, std::size_t remaining) {
  if (!automatic_) return gpu_ ? *gpu_ : cpu_;
  const double saved = seconds / threads_ - bytes / kCopyBytesPerSecond;
  if (!gpu_tried_ && saved * static_cast<double>(remaining) > kStartSeconds) {
    gpu_tried_ = true;
    if (!info().gpus.empty()) gpu_ = Context::cuda();
  }
  return gpu_ && saved > 0 ? *gpu_ : cpu_;
}

Image Devices::run(const Command& command, const ImageView& input, std::size_t remaining) {
  const auto [type, shape] = command.output_for(input);
  Image output(type, shape);
  const double bytes = bytes_of(input) + bytes_of(output);
  Context& context = context_for(bytes / command.cpu_rate(), bytes, remaining);
  if (!context.device().is_cuda()) {
    command.run(context, input, output);
    return output;
  }
  const Image uploaded(context, input.type(), input.shape());
  const Image result(context, type, shape);
  copy(context, input, uploaded);
  command.run(context, uploaded, result);
  copy(context, result, output);
  return output;
}

}  // namespace subtexel::cli
