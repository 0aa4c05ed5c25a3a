// The spelling of enumerators in Python and on the command line.
#pragma once

#include <string_view>

namespace subtexel {

/// The name of an enumerator of Type, Format, or any option.
template <class Enum>
std::string_view name_of(Enum value);

/// The enumerator called `name`. If there is none, the Error names `argument` and the choices.
template <class Enum>
Enum from_name(std::string_view argument, std::string_view name);

}  // namespace subtexel
