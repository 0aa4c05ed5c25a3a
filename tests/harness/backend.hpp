#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

#include "subtexel/context.hpp"

namespace subtexel::harness {

/// A context for one of backend_names().
class Backend {
 public:
  explicit Backend(std::string name, int threads = 1);

  /// False for "cuda" on a machine without a GPU.
  static bool is_present(std::string_view name);

  /// Also switches the process to this back end's CPU target.
  Context& context();
  [[nodiscard]] bool is_gpu() const { return context_.device().is_cuda(); }
  [[nodiscard]] bool is_emulated() const { return name_.starts_with("emulator"); }

  /// The types of the GPU kernels that were launched since the last call of this, in order.
  std::vector<std::string> take_launches();
  /// The description of the plan that was used last.
  [[nodiscard]] std::string last_plan() const;

 private:
  std::string name_;
  Context context_;
  std::shared_ptr<std::vector<const std::type_info*>> launches_;
};

}  // namespace subtexel::harness
