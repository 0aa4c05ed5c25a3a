#include "runner.hpp"

#include <utility>

#include <fmt/format.h>

#include "gpu_batch.hpp"
#include "messages.hpp"
#include "workers.hpp"

namespace subtexel::cli {
namespace {

/// One thread's share of the files.
class Worker {
 public:
  Worker(const Settings& settings, OptionalGpu& gpu, Progress& progress)
      : settings_(settings), progress_(progress), devices_(settings, gpu), batch_(progress) {}

  void take(const Command& command, const Job& job, bool into_folder, std::size_t remaining) {
    attempt(job, [&] {
      FileTask task(command, settings_, job, into_folder, remaining);
      const std::optional<Workload> whole = task.whole_workload();
      if (!whole || !devices_.chooses_gpu(*whole)) return run_alone(task);
      // With --overwrite each batch has one file, so that messages come in the same order as on the
      // CPU.
      if (settings_.overwrite || !batch_.has_room_for(task)) finish_batch();
      batch_.add(std::move(task));
      batch_workload_ = whole;
    });
  }

  void finish_batch() {
    if (!batch_workload_) return;
    std::optional<std::string> failure;
    try {
      devices_.run(*std::exchange(batch_workload_, std::nullopt), [&](Context& context) {
        if (!context.device().is_cuda()) return;
        context.set_threads(settings_.threads);
        batch_.run(context);
      });
    } catch (const std::exception& error) {
      failure = error.what();
    }
    for (const FileTask& task : batch_.take_rest()) {
      if (failure) {
        progress_.fail(fmt::format("'{}': {}", task.job().input.string(), *failure));
      } else {
        attempt(task.job(), [&] { run_alone(task); });
      }
    }
  }

 private:
  void run_alone(const FileTask& task) {
    task.run(devices_);
    progress_.succeed();
  }

  template <class Step>
  void attempt(const Job& job, const Step& step) try {
    step();
  } catch (const std::bad_alloc&) {
    progress_.fail(
        fmt::format("'{}': there is too little memory for this size", job.input.string()));
  } catch (const std::runtime_error& error) {
    progress_.fail(error.what());
  }

  const Settings& settings_;
  Progress& progress_;
  DeviceChoice devices_;
  GpuBatch batch_;
  // The workload of the batch's last file, if it has any.
  std::optional<Workload> batch_workload_;
};

// Each worker holds one image or batch at a time.
Tally process_all(const Command& command, const Settings& settings, const JobList& list) {
  return share_out(settings, list.jobs.size(), settings.threads, [&](const Share& share) {
    Worker worker(share.settings, share.gpu, share.progress);
    while (const std::optional<Turn> turn = share.next())
      worker.take(command, list.jobs[turn->index], list.into_folder, turn->remaining);
    worker.finish_batch();
  });
}

}  // namespace

bool process_files(const Command& command, const Settings& settings) {
  JobList list = list_jobs(settings);
  // --skip-existing does not skip an empty output, which a power cut may have left behind.
  const std::size_t skipped = std::erase_if(list.jobs, [&](const Job& job) {
    std::error_code error;
    return settings.skip_existing && !is_stream(job.output) &&
           std::filesystem::exists(job.output, error) &&
           std::filesystem::file_size(job.output, error) != 0;
  });
  const auto [written, warnings] = process_all(command, settings, list);
  const auto [other_files, hidden, unreadable_folders] = list.passed_over;
  const std::size_t failed = list.jobs.size() - written + unsigned(unreadable_folders);
  std::string summary = fmt::format("{} written, {} failed, {} passed over as not images", written,
                                    failed, other_files);
  if (settings.skip_existing) summary += fmt::format(", {} there already", skipped);
  if (hidden > 0) summary += fmt::format(", {} hidden", hidden);
  if (warnings > 0) summary += fmt::format(", {} warning{}", warnings, warnings > 1 ? "s" : "");
  if (list.into_folder) print_message(summary);
  return written + skipped > 0 && failed == 0;
}

}  // namespace subtexel::cli
