#include "messages.hpp"

#include <algorithm>
#include <climits>
#include <cstdio>
#include <string>

#include <fmt/core.h>

namespace subtexel::cli {

void print_message(std::string_view message) {
  // The start names the argument and the end gives the remedy. Each has room for any real path.
  constexpr std::size_t kKeptAtEachEnd = PATH_MAX;
  std::string shown(message);
  if (shown.size() > 2 * kKeptAtEachEnd)
    shown.replace(kKeptAtEachEnd, shown.size() - 2 * kKeptAtEachEnd, "...");
  std::ranges::replace_if(
      shown, [](char c) { return static_cast<unsigned char>(c) < ' '; }, '?');
  fmt::print(stderr, "subtexel: {}\n", shown);
}

}  // namespace subtexel::cli
