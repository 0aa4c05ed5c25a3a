#include "runtime/plan_cache.hpp"

#include <algorithm>
#include <atomic>

#include "base/fail.hpp"

namespace subtexel::detail {
namespace {

// Keeps a plan reachable until the process ends, so that a leak checker does not report it.
void keep_forever(std::shared_ptr<const void> plan) {
  struct Kept {
    std::shared_ptr<const void> plan;
    Kept* next = nullptr;
  };
  static std::atomic<Kept*> newest{nullptr};
  auto* kept = new Kept{std::move(plan)};
  kept->next = newest.exchange(kept);
}

}  // namespace

std::vector<std::string> PlanCache::describe() const {
  std::vector<std::string> lines;
  lines.reserve(entries_.size());
  for (const std::shared_ptr<Entry>& entry : entries_) lines.push_back(entry->plan->describe());
  return lines;
}

void PlanCache::refuse_during_capture(const std::string& work) {
  fail(ErrorCode::device,
       "{} is new to this context, and cannot be planned while a CUDA graph is being captured; "
       "make the same call once before the capture",
       work);
}

std::shared_ptr<PlanCache::Entry> PlanCache::make_newest(std::size_t index) {
  const auto found = entries_.begin() + static_cast<std::ptrdiff_t>(index);
  std::rotate(found, found + 1, entries_.end());
  return entries_.back();
}

// A plan that is too large for the cache lasts for its lease alone. In a CUDA context it stays
// until the next new plan, because a capture needs the plan of the call that warmed it up.
std::shared_ptr<PlanCache::Entry> PlanCache::insert(std::shared_ptr<Entry> entry) {
  const std::size_t needed = entry->plan->bytes();
  if (needed > kMaxBytes && queue_ == nullptr) return entry;
  while (size() > 0 && (size() >= kMaxPlans || bytes_ + needed > kMaxBytes)) {
    const auto oldest = std::ranges::find(entries_, false, &Entry::is_pinned);
    (*oldest)->is_cached = false;
    bytes_ -= (*oldest)->plan->bytes();
    entries_.erase(oldest);
  }
  entries_.push_back(entry);
  entry->is_cached = true;
  bytes_ += needed;
  return entry;
}

void PlanCache::end_lease(const std::shared_ptr<Entry>& entry, Ending ending) noexcept {
  if (entry->is_pinned) return;
  if (ending == Ending::mark) queue_->mark_stream();
  if (ending != Ending::pin) return;
  keep_forever(entry);
  entry->is_pinned = true;
  if (!entry->is_cached) return;
  ++pinned_;
  bytes_ -= entry->plan->bytes();
}

}  // namespace subtexel::detail
