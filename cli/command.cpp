#include "command.hpp"

#include <fmt/core.h>

namespace subtexel::cli {

void check_file_type(std::optional<Type> type) {
  if (!type || type == Type::uint8 || type == Type::uint16) return;
  throw UsageError(fmt::format("--dtype='{}' is not offered; use uint8 or uint16", name_of(*type)));
}

}  // namespace subtexel::cli
