#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>

#include "settings.hpp"
#include "subtexel/subtexel.hpp"

namespace subtexel::cli {

/// A context on the first GPU, or nothing if there is none. This starts CUDA.
std::optional<Context> open_first_gpu();

/// Whether this is a device error or a lack of memory. Any other error is about the image or the
/// options, and the CPU would give it too.
bool is_fault_of_gpu(const Error& error);

/// The GPU that --device auto may use. All of a job's threads share one, so that they warn once.
class OptionalGpu {
 public:
  using Open = std::function<std::optional<Context>()>;
  using Warn = std::function<void(const std::string&)>;

  OptionalGpu(Open open, Warn warn) : open_(std::move(open)), warn_(std::move(warn)) {}

  [[nodiscard]] std::optional<Context> open() const { return open_(); }
  [[nodiscard]] bool has_failed() const { return has_failed_; }
  /// Keeps all later work off the GPU. Only the first call gives a warning.
  void give_up(const std::string& file, const Error& error);

 private:
  Open open_;
  Warn warn_;
  std::atomic<bool> has_failed_ = false;
};

/// What the choice of a device needs to know about one piece of work.
struct Workload {
  std::string file;       ///< The input's name, for a warning.
  double cpu_seconds;     ///< How long it takes one CPU thread.
  double bytes;           ///< The size of its inputs and outputs, which a GPU must copy.
  std::size_t remaining;  ///< How many such pieces this thread has left, this one included.
};

/// Runs one thread's work where --device says, or for `auto`, where it finishes first.
class DeviceChoice {
 public:
  /// Throws Error for --device cuda without a GPU.
  DeviceChoice(const Settings& settings, OptionalGpu& optional_gpu);

  /// Calls `work` with the chosen context. If `auto` chose a GPU that then fails, `work` is called
  /// again with the CPU's, so it must leave its inputs as they are.
  void run(const Workload& workload, const std::function<void(Context&)>& work);

  /// Whether run() would give this work to a GPU.
  [[nodiscard]] bool chooses_gpu(const Workload& workload);

 private:
  /// Whether the GPU would finish this work sooner, copies included. It opens the GPU once the time
  /// saved on the remaining work exceeds the time that CUDA takes to start.
  bool gpu_is_faster(const Workload& workload);

  OptionalGpu& optional_gpu_;
  bool automatic_;
  bool gpu_tried_ = false;
  Context cpu_;
  std::optional<Context> gpu_;
};

}  // namespace subtexel::cli
