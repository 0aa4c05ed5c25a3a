#include "base/simd/target.hpp"
#include "harness/platform.hpp"

namespace subtexel::harness {

std::vector<std::string> backend_names() {
  const std::vector<std::string_view> targets = simd::available_targets();
  std::vector<std::string> names(targets.begin(), targets.end());
  names.emplace_back("cuda");
  return names;
}

Context open_gpu(const std::string& /*name*/) { return Context::cuda(); }

// A real GPU's allocations have no such bound.
void forbid_start(const void* /*memory*/, std::size_t /*bytes*/) {}

}  // namespace subtexel::harness
