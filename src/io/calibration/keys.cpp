#include "io/calibration/keys.hpp"

#include <charconv>
#include <cmath>

#include <fmt/ranges.h>

namespace subtexel::io {

using detail::fail;

const Fields::value_type* Keys::find(Names names) const {
  for (const std::string_view name : names) {
    const auto found = fields_.find(key_for(name));
    if (found != fields_.end()) return &*found;
  }
  return nullptr;
}

std::string Keys::text(Names names) const {
  const auto* field = find(names);
  return field == nullptr ? "" : fmt::to_string(fmt::join(field->second, " "));
}

Numbers Keys::numbers(Names names, std::initializer_list<std::size_t> counts) const {
  const auto* field = find(names);
  if (field == nullptr) return {};
  Numbers values;
  for (const std::string& word : field->second) {
    const char* end = word.data() + word.size();
    const auto [stop, error] =
        std::from_chars(word.data() + (word[0] == '+' ? 1 : 0), end, values.emplace_back());
    if (stop != end || error != std::errc() || !std::isfinite(values.back()))
      fail(ErrorCode::file, "{} holds '{:.40}', which is not a finite number", field->first, word);
  }
  if (counts.size() != 0 && std::ranges::count(counts, values.size()) == 0)
    fail(ErrorCode::file, "{} has {} numbers; give {}", field->first, values.size(),
         fmt::join(counts, " or "));
  return values;
}

}  // namespace subtexel::io
