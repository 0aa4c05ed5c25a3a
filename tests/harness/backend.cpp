#include "harness/backend.hpp"

#include <cxxabi.h>

#include <cstdlib>

#include "base/simd/target.hpp"
#include "harness/platform.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::harness {

Backend::Backend(std::string name, int threads)
    : name_(std::move(name)),
      context_(name_ == "cuda" || is_emulated() ? open_gpu(name_) : Context::cpu(threads)),
      launches_(std::make_shared<std::vector<const std::type_info*>>()) {
  if (!is_gpu()) return;
  detail::ContextState::of(context_).queue().on_launch =
      [all = launches_](const std::type_info& type) { all->push_back(&type); };
}

bool Backend::is_present(std::string_view name) {
  static const bool has_gpu = !gpu::list_gpus().empty();
  return name != "cuda" || has_gpu;
}

Context& Backend::context() {
  if (!is_gpu() && simd::current_target() != name_) simd::select_target(name_);
  return context_;
}

std::vector<std::string> Backend::take_launches() {
  std::vector<std::string> names;
  for (const std::type_info* type : *launches_) {
    char* name = abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr);
    names.emplace_back(name != nullptr ? name : type->name());
    std::free(name);
  }
  launches_->clear();
  return names;
}

std::string Backend::last_plan() const {
  const std::vector<std::string> plans = detail::ContextState::of(context_).plans().describe();
  return plans.empty() ? "" : plans.back();
}

}  // namespace subtexel::harness
