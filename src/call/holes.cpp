#include "call/holes.hpp"

#include <cmath>

#include "base/checks.hpp"
#include "base/fail.hpp"

namespace subtexel::detail {

Fill fill_with_holes(std::string_view operation, Views sources, std::optional<double> invalid,
                     const Fill& fill, Alpha alpha) {
  if (!invalid) return fill;
  for (const ImageView& source : sources) {
    check_element(fmt::format("{}: invalid", operation), *invalid, source.type());
    if (traits_of(source.type()).is_integer && *invalid != std::floor(*invalid)) {
      reject("{}: no pixel of {} can be invalid={}; give a whole number", operation,
             name_of(source.type()), *invalid);
    }
  }
  for (const double value : fill.values()) {
    if (value == 0 || value == *invalid || (std::isnan(value) && std::isnan(*invalid))) continue;
    reject("{}: with invalid={}, all outside the image is a hole; leave out fill={}", operation,
           *invalid, value);
  }
  if (alpha != Alpha::none)
    reject("{}: invalid={} and alpha='straight' both weigh the pixels; leave one out", operation,
           *invalid);
  return *invalid;
}

void check_filter_for_holes(std::string_view operation, Filter filter, std::string_view remedy) {
  if (filter != Filter::cubic && filter != Filter::mitchell && filter != Filter::lanczos) return;
  reject(
      "{}: filter='{}' has negative weights, which invent values beside holes; with invalid, use "
      "{}",
      operation, name_of(filter), remedy);
}

}  // namespace subtexel::detail
