#pragma once

#include <string>
#include <utility>

#include <fmt/core.h>

namespace subtexel::detail {

/// To the calling thread's WarningScope, so not from the pool's threads.
void pass_on_warning(const std::string& message);

template <class... Args>
void warn(fmt::format_string<Args...> message, Args&&... args) {
  pass_on_warning(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace subtexel::detail
