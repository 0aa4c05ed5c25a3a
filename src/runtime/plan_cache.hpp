#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <memory>

namespace subtexel::detail {

/// Everything that a plan depends on. The first entry is a PlanKind.
using PlanKey = std::array<std::int64_t, 30>;

enum class PlanKind {
  cpu_resize,
  gpu_resize,
  gpu_route,
  cpu_lut,
  gpu_lut,
  texture,
  texture_verdict,
  gaussian
};

/// Immutable data that an operation derives from its geometry and options, but not its pixels.
class Plan {
 public:
  virtual ~Plan() = default;
  /// Host and device memory that the plan holds.
  [[nodiscard]] virtual std::size_t bytes() const = 0;
};

/// The most recently used plans, up to a count and a total size. The newest always stays.
class PlanCache {
 public:
  static constexpr std::size_t kMaxPlans = 512;
  static constexpr std::size_t kMaxBytes = std::size_t{64} << 20;

  /// Null if there is none. A plan lives until the next insert().
  Plan* find(const PlanKey& key);
  Plan* insert(const PlanKey& key, std::unique_ptr<Plan> plan);
  /// Exempts a plan from eviction and from the limits, because a CUDA graph refers to it.
  void pin(const PlanKey& key);

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  struct Entry {
    std::unique_ptr<Plan> plan;
    std::list<PlanKey>::iterator age;  // by_age_.end() once pinned
  };

  std::map<PlanKey, Entry> entries_;
  std::list<PlanKey> by_age_;  // oldest first
  std::size_t bytes_ = 0;
};

}  // namespace subtexel::detail
