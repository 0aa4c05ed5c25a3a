#pragma once

#include <string>
#include <utility>

#include <fmt/format.h>

namespace subtexel::detail {

/// Sends a warning to the calling thread's WarningScope, or to standard error if it has none. Do
/// not call this on the pool's threads, which do not see the caller's scope.
void pass_on_warning(const std::string& message);

template <class... Args>
void warn(fmt::format_string<Args...> message, Args&&... args) {
  pass_on_warning(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace subtexel::detail
