#pragma once

#include <string>
#include <string_view>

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
  [[nodiscard]] bool is_emulated() const { return name_ == "emulator"; }
  [[nodiscard]] std::string_view last_kernel() const;

 private:
  std::string name_;
  Context context_;
};

}  // namespace subtexel::harness
