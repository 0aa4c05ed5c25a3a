#include "runtime/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "base/interrupt.hpp"
#include "runtime/machine.hpp"

namespace subtexel::detail {

class ThreadPool::Crew {
 public:
  ~Crew() {
    {
      const std::lock_guard lock(mutex_);
      closing_ = true;
    }
    work_posted_.notify_all();
    for (std::thread& worker : workers_) worker.join();
  }

  void run(const Job& job, int helpers) {
    while (std::ssize(workers_) < helpers) {
      workers_.emplace_back(
          [this, worker = static_cast<int>(workers_.size()) + 1] { serve(worker); });
    }
    std::unique_lock lock(mutex_);
    job_ = job;
    next_ = 0;
    has_failed_ = false;
    vacancies_ = helpers;
    lock.unlock();
    work_posted_.notify_all();
    take_tasks(0);
    lock.lock();
    // A worker that has not woken yet has nothing left to do, so the caller does not wait for it.
    vacancies_ = 0;
    constexpr std::chrono::milliseconds kPatience(50);
    while (!all_idle_.wait_for(lock, kPatience, [this] { return busy_ == 0; })) {
      lock.unlock();
      if (!has_failed_) attempt(allow_interrupt);
      lock.lock();
    }
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  /// Ends a worker's task because another has failed.
  struct Abandoned {};

  void serve(int worker) {
    const InterruptScope scope(
        [](void* crew) {
          if (static_cast<Crew*>(crew)->has_failed_) throw Abandoned();
        },
        this);
    std::unique_lock lock(mutex_);
    while (true) {
      work_posted_.wait(lock, [this] { return closing_ || vacancies_ > 0; });
      if (closing_) return;
      --vacancies_;
      ++busy_;
      lock.unlock();
      take_tasks(worker);
      lock.lock();
      if (--busy_ == 0) all_idle_.notify_one();
    }
  }

  void take_tasks(int worker) {
    attempt([&] {
      for (std::int64_t index = next_++; index < job_.count && !has_failed_; index = next_++) {
        job_.call(job_.closure, index, worker);
      }
    });
  }

  template <class Work>
  void attempt(const Work& work) {
    try {
      work();
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      has_failed_ = true;
    }
  }

  std::mutex mutex_;
  std::condition_variable work_posted_;
  std::condition_variable all_idle_;
  Job job_;
  std::atomic<std::int64_t> next_{0};
  int vacancies_ = 0;
  int busy_ = 0;
  bool closing_ = false;
  std::atomic<bool> has_failed_{false};
  std::exception_ptr failure_;
  std::vector<std::thread> workers_;
};

ThreadPool::ThreadPool(int threads)
    : threads_(threads > 0 ? threads : default_threads()), is_default_(threads == 0) {}

ThreadPool::~ThreadPool() { abandon_crew_after_fork(); }

void ThreadPool::set_threads(int threads) {
  if (threads == (is_default_ ? 0 : threads_)) return;
  abandon_crew_after_fork();
  crew_.reset();
  threads_ = threads > 0 ? threads : default_threads();
  is_default_ = threads == 0;
}

void ThreadPool::share(const Job& job) {
  abandon_crew_after_fork();
  if (!crew_) {
    crew_ = std::make_unique<Crew>();
    generation_ = process_generation();
  }
  crew_->run(job, static_cast<int>(std::min<std::int64_t>(threads_, job.count)) - 1);
}

// The child has none of the threads, and their locks may be held: the crew cannot be destroyed.
void ThreadPool::abandon_crew_after_fork() {
  if (generation_ != process_generation()) std::ignore = crew_.release();
}

}  // namespace subtexel::detail
