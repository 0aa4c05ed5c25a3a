#include <cstdlib>
#include <map>

#include "base/simd/target.hpp"
#include "harness/platform.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::harness {

std::vector<std::string> backend_names() {
  const std::vector<std::string_view> targets = simd::available_targets();
  std::vector<std::string> names(targets.begin(), targets.end());
  names.emplace_back("cuda");
  return names;
}

// SUBTEXEL_TEST_LIMITS=75, 80 or 86 gives the planners the limits of a T4, an A100 or an A40. The
// queue gives kernels no more shared memory than that, so a plan that passes it fails to launch.
Context open_gpu(const std::string& /*name*/) {
  Context context = Context::cuda();
  if (const char* generation = std::getenv("SUBTEXEL_TEST_LIMITS")) {
    const std::map<std::string, gpu::Limits> older{{"75", {40, 64 << 10, 64 << 10, 75}},
                                                   {"80", {108, 163 << 10, 164 << 10, 80}},
                                                   {"86", {84, 99 << 10, 100 << 10, 86}}};
    const gpu::Limits& limits = detail::ContextState::of(context).queue().limits();
    const_cast<gpu::Limits&>(limits) = older.at(generation);
  }
  return context;
}

// A real GPU's allocations have no such bound.
void forbid_start(const void* /*memory*/, std::size_t /*bytes*/) {}

}  // namespace subtexel::harness
