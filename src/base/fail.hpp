#pragma once

#include <utility>

#include <fmt/format.h>

#include "subtexel/error.hpp"

namespace subtexel::detail {

template <class... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<Args...> message, Args&&... args) {
  throw Error(code, fmt::format(message, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void reject(fmt::format_string<Args...> message, Args&&... args) {
  fail(ErrorCode::invalid_argument, message, std::forward<Args>(args)...);
}

}  // namespace subtexel::detail
