#include <array>

#include <fmt/core.h>

#include "command_line.hpp"
#include "interrupts.hpp"
#include "runner.hpp"

namespace subtexel::cli {
namespace {

enum ExitStatus { kSucceeded, kFailed, kWrongUsage };

void print_info() {
  const Info found = info();
  fmt::print("subtexel {}\nvector target: {}\n", found.version, found.vector_target);
  for (const GpuInfo& gpu : found.gpus) {
    fmt::print("GPU {}: {}, sm_{}, {} MiB\n", gpu.index, gpu.name, gpu.compute_capability,
               gpu.memory_bytes >> 20);
  }
  if (found.gpus.empty()) {
    fmt::print("GPU: none ({})\n",
               found.built_with_cuda ? "no device or no driver was found" : "built without CUDA");
  }
}

ExitStatus run(int argc, char** argv) {
  const std::array commands{resize_command(), convert_command(),   rotate_command(),
                            warp_command(),   lut_command(),       blur_command(),
                            median_command(), erode_command(),     dilate_command(),
                            sobel_command(),  correlate_command(), undistort_command()};
  const Request request = parse(commands, argc, argv);
  defer_interrupts();
  if (request.action == Request::Action::describe) print_info();
  if (request.action == Request::Action::match) request.stereo.run(request.settings);
  if (request.action != Request::Action::process) return kSucceeded;
  return process_files(*request.command, request.settings) ? kSucceeded : kFailed;
}

}  // namespace
}  // namespace subtexel::cli

int main(int argc, char** argv) {
  using namespace subtexel::cli;
  try {
    return run(argc, argv);
  } catch (const UsageError& error) {
    fmt::print(stderr, "subtexel: {}\nRun it with --help for the options.\n", error.what());
    return kWrongUsage;
  } catch (const std::exception& error) {
    fmt::print(stderr, "subtexel: {}\n", error.what());
    return kFailed;
  }
}
