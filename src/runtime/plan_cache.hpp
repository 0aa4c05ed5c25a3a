#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "gpu/queue.hpp"

namespace subtexel::detail {

/// Immutable data that an engine derives from a job's geometry and options, but not its pixels.
class Plan {
 public:
  virtual ~Plan() = default;
  /// Host and device memory that the plan holds.
  [[nodiscard]] virtual std::size_t bytes() const = 0;
  /// One line that names the kernel or table, and what was chosen for it.
  [[nodiscard]] virtual std::string describe() const = 0;
};

/// What the GPU reads of a plan, in a CUDA context.
enum class Residence {
  host,    ///< Nothing.
  tables,  ///< Tables, which must have been uploaded before a capture starts.
  handle,  ///< An object for an image's address, which a capture may be the first to use.
};

template <class Kind>
class Lease;

/// The most recently used plans, up to a count and a total size.
///
/// Each kind of plan has a key type. A key holds all that the plan depends on, compares with `==`,
/// and has a `kResidence`. One whose residence is `tables` also has `describe()`, which names the
/// work in an error.
class PlanCache {
 public:
  static constexpr std::size_t kMaxPlans = 512;
  static constexpr std::size_t kMaxBytes = std::size_t{64} << 20;

  /// `queue` is null in a CPU context.
  explicit PlanCache(gpu::Queue* queue) : queue_(queue) {}
  PlanCache(const PlanCache&) = delete;
  PlanCache& operator=(const PlanCache&) = delete;

  /// The plan for `key`, which `make()` gives as a std::unique_ptr if there is none yet.
  template <class Key, class Make>
  auto lease(const Key& key, const Make& make) {
    using Kind = typename decltype(make())::element_type;
    const bool on_gpu = queue_ != nullptr && Key::kResidence != Residence::host;
    const Ending ending = !on_gpu             ? Ending::nothing
                          : queue_->capture() ? Ending::pin
                                              : Ending::mark;
    for (std::size_t index = entries_.size(); index-- > 0;) {
      const Entry& entry = *entries_[index];
      if (entry.key_type == &kTypeTag<Key> && static_cast<const Keyed<Key>&>(entry).key == key)
        return Lease<Kind>(*this, make_newest(index), ending);
    }
    if constexpr (Key::kResidence == Residence::tables) {
      if (ending == Ending::pin) refuse_during_capture(key.describe());
    }
    return Lease<Kind>(*this, insert(std::make_shared<Keyed<Key>>(key, make())), ending);
  }

  /// Of the plans that can be evicted.
  [[nodiscard]] std::size_t size() const { return entries_.size() - pinned_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// A line for each plan, from the oldest to the one that was used last.
  [[nodiscard]] std::vector<std::string> describe() const;

 private:
  template <class Kind>
  friend class Lease;

  /// What the end of a lease does to keep its plan for the work that was queued.
  enum class Ending { nothing, mark, pin };

  /// Its address stands for the type.
  template <class Key>
  static inline char kTypeTag = 0;  // NOLINT(readability-identifier-naming)

  struct Entry {
    const char* key_type;
    std::unique_ptr<const Plan> plan;
    bool is_cached = false;
    bool is_pinned = false;
  };

  template <class Key>
  struct Keyed : Entry {
    Keyed(const Key& its_key, std::unique_ptr<const Plan> its_plan)
        : Entry{&kTypeTag<Key>, std::move(its_plan)}, key(its_key) {}

    Key key;
  };

  [[noreturn]] static void refuse_during_capture(const std::string& work);
  std::shared_ptr<Entry> make_newest(std::size_t index);
  std::shared_ptr<Entry> insert(std::shared_ptr<Entry> entry);
  void end_lease(const std::shared_ptr<Entry>& entry, Ending ending) noexcept;

  gpu::Queue* queue_;
  // Oldest first. A repeated call finds its plan in a step or two, so keys need no hash.
  std::vector<std::shared_ptr<Entry>> entries_;
  std::size_t pinned_ = 0;
  std::size_t bytes_ = 0;
};

/// A call's use of a plan, which must last until its launches have been queued. It then marks the
/// stream, so that the plan's tables outlive that work. During a capture it pins the plan instead:
/// a pinned plan is never freed, since the graph may outlive the context.
template <class Kind>
class [[nodiscard]] Lease {
 public:
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease() { cache_.end_lease(entry_, ending_); }

  const Kind& operator*() const { return static_cast<const Kind&>(*entry_->plan); }
  const Kind* operator->() const { return &**this; }

 private:
  friend class PlanCache;

  Lease(PlanCache& cache, std::shared_ptr<PlanCache::Entry> entry, PlanCache::Ending ending)
      : cache_(cache), entry_(std::move(entry)), ending_(ending) {}

  PlanCache& cache_;
  std::shared_ptr<PlanCache::Entry> entry_;
  PlanCache::Ending ending_;
};

}  // namespace subtexel::detail
