#pragma once

#include <cstdint>
#include <memory>

#include "base/fork.hpp"

namespace subtexel::detail {

/// Workers that start when first needed. A forked child abandons its parent's and starts its own.
class ThreadPool {
 public:
  /// `threads` counts the caller. 0 means default_threads(), but only one in a forked child, which
  /// is most likely one worker among many.
  explicit ThreadPool(int threads);
  ~ThreadPool();

  [[nodiscard]] int threads() const { return is_default_ && is_forked_child() ? 1 : threads_; }
  void set_threads(int threads);

  /// Calls task(index, worker) for each index in 0..count - 1, and rethrows the first exception,
  /// which also interrupts the other tasks. `worker` is below threads(), and no two tasks that run
  /// together have the same one.
  template <class Task>
  void run(std::int64_t count, const Task& task) {
    if (count == 1 || threads() == 1) {
      for (std::int64_t index = 0; index < count; ++index) task(index, 0);
      return;
    }
    share({count, &task, [](const void* closure, std::int64_t index, int worker) {
             (*static_cast<const Task*>(closure))(index, worker);
           }});
  }

  /// The same for task(index).
  template <class Task>
  void for_each(std::size_t count, const Task& task) {
    if (count == 0) return;
    run(static_cast<std::int64_t>(count),
        [&](std::int64_t index, int /*worker*/) { task(static_cast<std::size_t>(index)); });
  }

 private:
  struct Job {
    std::int64_t count = 0;
    const void* closure = nullptr;
    void (*call)(const void*, std::int64_t, int) = nullptr;
  };
  class Crew;

  void share(const Job& job);
  void abandon_crew_after_fork();

  int threads_;
  bool is_default_;
  unsigned generation_ = 0;
  std::unique_ptr<Crew> crew_;
};

}  // namespace subtexel::detail
