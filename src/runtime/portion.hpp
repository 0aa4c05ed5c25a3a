#pragma once

#include <algorithm>

#include "runtime/context_state.hpp"

namespace subtexel::detail {

/// How many of `count` things to work on at once, if each needs `bytes_each` of working memory.
/// Together they stay within `most_bytes` and suit the budget, but there is always at least one.
inline int portion_of(ContextState& state, int count, std::int64_t bytes_each,
                      std::int64_t most_bytes) {
  const std::int64_t fitting = state.working_memory().share(most_bytes) / bytes_each;
  return static_cast<int>(std::clamp<std::int64_t>(fitting, 1, count));
}

}  // namespace subtexel::detail
