#pragma once

#include <optional>
#include <span>
#include <string>

#include "subtexel/detail/spellings.hpp"

namespace subtexel::cli {

/// The names of `choices` for the help or an error, as in "x, y or magnitude (default)".
template <class Enum>
std::string list_of(std::span<const Enum> choices, std::optional<Enum> usual = std::nullopt) {
  std::string list;
  for (const Enum choice : choices) {
    if (!list.empty()) list += choice == choices.back() ? " or " : ", ";
    list += detail::spelling(choice);
    if (choice == usual) list += " (default)";
  }
  return list;
}

}  // namespace subtexel::cli
