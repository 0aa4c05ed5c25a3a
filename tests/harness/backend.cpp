#include "harness/backend.hpp"

#include "base/simd/target.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::harness {

Backend::Backend(std::string name, int threads)
    : name_(std::move(name)),
      context_(name_ == "cuda" || is_emulated() ? Context::cuda() : Context::cpu(threads)) {}

bool Backend::is_present(std::string_view name) {
  static const bool has_gpu = !gpu::list_gpus().empty();
  return name != "cuda" || has_gpu;
}

Context& Backend::context() {
  if (!is_gpu() && simd::current_target() != name_) simd::select_target(name_);
  return context_;
}

std::string_view Backend::last_kernel() const {
  return detail::ContextState::of(context_).last_kernel;
}

}  // namespace subtexel::harness
