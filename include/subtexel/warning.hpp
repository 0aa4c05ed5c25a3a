// Warnings are about input that gives a result, but probably not the one that was meant.
#pragma once

#include <functional>
#include <string_view>

namespace subtexel {

/// While a scope exists, the warnings of calls on its thread go to `handler`, which may throw to
/// end the call. The innermost scope wins. Without a scope, warnings go to standard error, and one
/// that repeats the one before is not printed again.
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
