#include "base/simd/target.hpp"

#include <atomic>
#include <cstdlib>

#include <fmt/ranges.h>
#include <hwy/targets.h>

#include "base/fail.hpp"

namespace subtexel::simd {
namespace {

struct Target {
  std::string_view name;
  std::int64_t bit;
};

constexpr Target kVectorTargets[] = {{"avx512", HWY_AVX3}, {"avx2", HWY_AVX2}, {"neon", HWY_NEON}};
constexpr std::string_view kPortable = "portable";

std::atomic<std::int64_t> disabled_bits{0};
std::atomic<bool> limit_applied{false};

// Highway reports only the targets that are enabled; the disabled ones were seen before.
bool can_run(const Target& target) {
  return ((hwy::SupportedTargets() | disabled_bits) & HWY_TARGETS & target.bit) != 0;
}

// Call this after hwy::SupportedTargets(), which resets dispatch to every target of the CPU, the
// disabled ones included.
void dispatch_again() { hwy::DisableTargets(disabled_bits); }

}  // namespace

std::vector<std::string_view> available_targets() {
  std::vector<std::string_view> names;
  for (const Target& target : kVectorTargets) {
    if (can_run(target)) names.push_back(target.name);
  }
  names.push_back(kPortable);
  dispatch_again();
  return names;
}

void select_target(std::string_view name) {
  std::int64_t better = 0;
  bool found = name == kPortable;
  for (const Target& target : kVectorTargets) {
    if (!can_run(target)) continue;
    if (target.name == name) {
      found = true;
      break;
    }
    better |= target.bit;
  }
  if (!found) {
    detail::reject("SUBTEXEL_CPU_TARGET='{}' is not available on this CPU; use one of {}", name,
                   fmt::join(available_targets(), ", "));
  }
  disabled_bits = better;
  dispatch_again();
}

void apply_target_limit() {
  if (limit_applied) return;
  if (const char* name = std::getenv("SUBTEXEL_CPU_TARGET")) select_target(name);
  limit_applied = true;
}

}  // namespace subtexel::simd
