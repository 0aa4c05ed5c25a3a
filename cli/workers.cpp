#include "workers.hpp"

#include <algorithm>
#include <future>
#include <set>

namespace subtexel::cli {

Tally share_out(const Settings& settings, std::size_t count, int most_workers,
                const std::function<void(const Share&)>& work) {
  const std::size_t workers =
      std::clamp<std::size_t>(count, 1, unsigned(std::min(settings.threads, most_workers)));
  Settings shared_out = settings;
  shared_out.threads = settings.threads / static_cast<int>(workers);
  Progress progress(count);
  OptionalGpu gpu(open_first_gpu, [&](const std::string& message) { progress.warn(message); });
  std::atomic<std::size_t> taken = 0;
  const Share share{shared_out, gpu, progress, [&]() -> std::optional<Turn> {
                      const std::size_t index = taken++;
                      if (index >= count) return std::nullopt;
                      return Turn{index, (count - index - 1) / workers + 1};
                    }};
  std::mutex mutex;
  std::set<std::string> warned;
  const auto run = [&] {
    const WarningScope printing([&](std::string_view message) {
      const std::lock_guard lock(mutex);
      if (warned.emplace(message).second) progress.warn("warning: " + std::string(message));
    });
    work(share);
  };
  std::vector<std::future<void>> others(workers - 1);
  for (std::future<void>& other : others) other = std::async(std::launch::async, run);
  run();
  for (std::future<void>& other : others) other.get();
  return progress.tally();
}

}  // namespace subtexel::cli
