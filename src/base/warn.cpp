#include "base/warn.hpp"

#include <cstdio>

#include "subtexel/warning.hpp"

namespace subtexel {
namespace {

thread_local const WarningScope::Handler* innermost = nullptr;

}  // namespace

WarningScope::WarningScope(Handler handler)
    : handler_(std::move(handler)), outer_(std::exchange(innermost, &handler_)) {}

WarningScope::~WarningScope() { innermost = outer_; }

void detail::pass_on_warning(const std::string& message) {
  if (innermost != nullptr) return (*innermost)(message);
  thread_local std::string last;
  // Unlike fmt::print(), this does not throw if standard error is closed.
  if (std::exchange(last, message) != message)
    std::fprintf(stderr, "subtexel: warning: %s\n", message.c_str());
}

}  // namespace subtexel
