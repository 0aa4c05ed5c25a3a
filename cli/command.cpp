#include "command.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "choices.hpp"

namespace subtexel::cli {

void check_file_type(std::optional<Type> type) {
  if (!type || std::ranges::find(kFileTypes, *type) != kFileTypes.end()) return;
  throw UsageError(fmt::format("--dtype='{}' is not offered; use {}", name_of(*type),
                               list_of<Type>(kFileTypes)));
}

}  // namespace subtexel::cli
