#include "runtime/plan_cache.hpp"

namespace subtexel::detail {

Plan* PlanCache::find(const PlanKey& key) {
  const auto found = entries_.find(key);
  if (found == entries_.end()) return nullptr;
  const Entry& entry = found->second;
  if (entry.age != by_age_.end()) by_age_.splice(by_age_.end(), by_age_, entry.age);
  return entry.plan.get();
}

Plan* PlanCache::insert(const PlanKey& key, std::unique_ptr<Plan> plan) {
  while (!by_age_.empty() && (by_age_.size() >= kMaxPlans || bytes_ + plan->bytes() > kMaxBytes)) {
    const auto oldest = entries_.find(by_age_.front());
    bytes_ -= oldest->second.plan->bytes();
    entries_.erase(oldest);
    by_age_.pop_front();
  }
  bytes_ += plan->bytes();
  const auto age = by_age_.insert(by_age_.end(), key);
  return entries_.emplace(key, Entry{std::move(plan), age}).first->second.plan.get();
}

void PlanCache::pin(const PlanKey& key) {
  Entry& entry = entries_.at(key);
  if (entry.age == by_age_.end()) return;
  bytes_ -= entry.plan->bytes();
  by_age_.erase(entry.age);
  entry.age = by_age_.end();
}

}  // namespace subtexel::detail
