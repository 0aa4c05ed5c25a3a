#include "subtexel/names.hpp"

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "subtexel/detail/spellings.hpp"

namespace subtexel {

template <class Enum>
std::string_view name_of(Enum value) {
  const auto& names = detail::kSpellings<Enum>;
  const auto index = static_cast<std::size_t>(value);
  if (index >= names.size()) {
    detail::reject("the enumerator {} is unknown; use one of {}", static_cast<int>(value),
                   fmt::join(names, ", "));
  }
  return names[index];
}

template <class Enum>
Enum from_name(std::string_view argument, std::string_view name) {
  const auto& names = detail::kSpellings<Enum>;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (names[index] == name) return static_cast<Enum>(index);
  }
  detail::reject("{}='{}' is unknown; use one of {}", argument, name, fmt::join(names, ", "));
}

#define SUBTEXEL_NAMED(Enum)                     \
  template std::string_view name_of<Enum>(Enum); \
  template Enum from_name<Enum>(std::string_view, std::string_view)

SUBTEXEL_NAMED(Type);
SUBTEXEL_NAMED(Format);
SUBTEXEL_NAMED(YuvMatrix);
SUBTEXEL_NAMED(YuvRange);
SUBTEXEL_NAMED(Chroma);
SUBTEXEL_NAMED(Siting);
SUBTEXEL_NAMED(Demosaic);
SUBTEXEL_NAMED(BitPacking);
SUBTEXEL_NAMED(CropRounding);
SUBTEXEL_NAMED(Filter);
SUBTEXEL_NAMED(Fit);
SUBTEXEL_NAMED(Border);
SUBTEXEL_NAMED(Precision);
SUBTEXEL_NAMED(Fetch);
SUBTEXEL_NAMED(Gradient);
SUBTEXEL_NAMED(Alpha);
SUBTEXEL_NAMED(Match);
SUBTEXEL_NAMED(Anchor);
SUBTEXEL_NAMED(StepKind);
SUBTEXEL_NAMED(Color);
SUBTEXEL_NAMED(Palette);
SUBTEXEL_NAMED(Damaged);
SUBTEXEL_NAMED(Subsampling);
SUBTEXEL_NAMED(LutFilter);
SUBTEXEL_NAMED(CameraModel);
SUBTEXEL_NAMED(stereo::Method);
SUBTEXEL_NAMED(stereo::Quality);
SUBTEXEL_NAMED(stereo::Cost);

}  // namespace subtexel
