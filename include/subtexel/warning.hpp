// Warnings are about input that gives a result, but probably not the one that was meant.
#pragma once

#include <functional>
#include <string_view>

namespace subtexel {

/// While this exists, `handler` gets the warnings of its thread's calls, and may throw to end them.
/// Without any scope they go to standard error, where one that repeats is printed once.
class WarningScope {
 public:
  using Handler = std::function<void(std::string_view message)>;

  explicit WarningScope(Handler handler);
  WarningScope(const WarningScope&) = delete;
  WarningScope& operator=(const WarningScope&) = delete;
  ~WarningScope();

 private:
  Handler handler_;
  const Handler* outer_;
};

}  // namespace subtexel
