// Options cross from Python as keyword arguments. A parameter of the type Keyword<"fill", Fill>
// states once the keyword's name, its conversion, the name in its errors and its type in the stubs.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <type_traits>
#include <utility>

#include "arguments.hpp"
#include "gil.hpp"
#include "subtexel/detail/spellings.hpp"

namespace subtexel::python {

/// A string literal as a template argument.
template <std::size_t Size>
struct Text {
  constexpr Text(const char (&literal)[Size]) { std::copy_n(literal, Size, letters); }
  char letters[Size]{};
};

/// How a keyword's value becomes a T: `convert` does it, and `kHint` is its type in the stubs.
template <class T>
struct Conversion;

template <auto Convert, Text Hint>
struct ConvertedBy {
  static auto convert(Argument argument) { return Convert(argument); }
  static constexpr auto kHint = nb::detail::const_name(Hint.letters);
};

// clang-format off
template <> struct Conversion<bool> : ConvertedBy<to_bool, "bool"> {};
template <> struct Conversion<int> : ConvertedBy<to_int, "int"> {};
template <> struct Conversion<std::int64_t> : ConvertedBy<to_int64, "int"> {};
template <> struct Conversion<double> : ConvertedBy<to_double, "float"> {};
template <> struct Conversion<std::string_view> : ConvertedBy<to_text, "str"> {};
template <> struct Conversion<Side> : ConvertedBy<to_side, "int"> {};
template <> struct Conversion<Rect> : ConvertedBy<to_rect, "collections.abc.Sequence[int]"> {};
template <> struct Conversion<Box> : ConvertedBy<to_box, "collections.abc.Sequence[float]"> {};
template <> struct Conversion<Domain> : ConvertedBy<to_domain, "collections.abc.Sequence[float]"> {};
template <> struct Conversion<Window> : ConvertedBy<to_window, "int | collections.abc.Sequence[int]"> {};
template <> struct Conversion<Sigma> : ConvertedBy<to_sigma, "float | collections.abc.Sequence[float]"> {};
template <> struct Conversion<Fill> : ConvertedBy<to_fill, "float | collections.abc.Sequence[float]"> {};
template <> struct Conversion<std::vector<double>> : ConvertedBy<to_numbers, "float | collections.abc.Sequence[float]"> {};
// clang-format on

/// The names of the enumerators from the one at `First` on, as in: 'x', 'y', 'magnitude'
template <class Enum, std::size_t First = 0>
constexpr auto quoted_names() {
  constexpr std::string_view kName = detail::kSpellings<Enum>[First];
  nb::detail::descr<kName.size()> name;
  std::ranges::copy(kName, name.text);
  const auto quoted = nb::detail::const_name("'") + name + nb::detail::const_name("'");
  if constexpr (First + 1 == detail::kSpellings<Enum>.size()) {
    return quoted;
  } else {
    return nb::detail::concat(quoted, quoted_names<Enum, First + 1>());
  }
}

template <class Enum>
requires std::is_enum_v<Enum>
struct Conversion<Enum> {
  static Enum convert(Argument argument) {
    return from_name<Enum>(argument.name, to_text(argument));
  }
  static constexpr auto kHint = nb::detail::const_name("typing.Literal[") + quoted_names<Enum>() +
                                nb::detail::const_name("]");
};

template <class T>
struct Conversion<std::optional<T>> : Conversion<T> {
  static std::optional<T> convert(Argument argument) {
    if (argument.value.is_none()) return std::nullopt;
    return Conversion<T>::convert(argument);
  }
};

/// A list with a T for each image. None is the empty list.
template <class T>
struct PerImage;

template <class T>
struct Conversion<PerImage<T>> {
  static auto convert(Argument argument) {
    std::vector<decltype(Conversion<T>::convert(argument))> entries;
    if (argument.value.is_none()) return entries;
    for (const nb::handle entry : argument.value) {
      const std::string name = argument.name + ('[' + std::to_string(entries.size()) + ']');
      entries.push_back(Conversion<T>::convert({name.c_str(), entry}));
    }
    return entries;
  }
  static constexpr auto kHint = nb::detail::const_name("collections.abc.Sequence[") +
                                Conversion<T>::kHint + nb::detail::const_name(" | None]");
};

/// A keyword's value, still as Python gave it. `*keyword` converts it, and so needs the GIL.
template <Text Name, class T>
struct Keyword {
  auto operator*() const {
    return sleeping_at_exit([this] { return Conversion<T>::convert({Name.letters, value}); });
  }
  nb::handle value;
};

/// A keyword that may be None.
template <Text Name, class T>
using OptionalKeyword = Keyword<Name, std::optional<T>>;

/// The name of a parameter that is a Keyword, and otherwise null.
template <class Parameter>
inline constexpr const char* kKeywordName = nullptr;
template <Text Name, class T>
inline constexpr const char* kKeywordName<Keyword<Name, T>> = Name.letters;

template <class Parameter>
inline constexpr bool kIsKeyword = false;
template <Text Name, class T>
inline constexpr bool kIsKeyword<Keyword<Name, T>> = true;

/// Adds `function` to a module or a class. Its Keyword parameters come last, and can be given only
/// by name. nanobind lets None through for each, so that the conversion's error can name it.
template <class Scope, class Result, class... Parameters>
void define(Scope&& scope, const char* name, Result (*function)(Parameters...)) {
  constexpr std::size_t kKeywords = (std::size_t{kIsKeyword<Parameters>} + ...);
  constexpr std::size_t kOthers = sizeof...(Parameters) - kKeywords;
  // nanobind takes no annotation for a method's `self`.
  constexpr std::size_t kSelf = std::is_same_v<std::decay_t<Scope>, nb::module_> ? 0 : 1;
  const std::array names{kKeywordName<Parameters>...};
  [&]<std::size_t... Position, std::size_t... Index>(std::index_sequence<Position...>,
                                                     std::index_sequence<Index...>) {
    scope.def(name, function, (static_cast<void>(Position), nb::arg())..., nb::kw_only(),
              nb::arg(names[kOthers + Index]).none()...);
  }
  (std::make_index_sequence<kOthers - kSelf>(), std::make_index_sequence<kKeywords>());
}

}  // namespace subtexel::python

/// Accepts any object. One that does not suit is refused later, by its Conversion.
template <subtexel::python::Text KeywordName, class T>
struct nanobind::detail::type_caster<subtexel::python::Keyword<KeywordName, T>> {
  using Keyword = subtexel::python::Keyword<KeywordName, T>;
  NB_TYPE_CASTER(Keyword, subtexel::python::Conversion<T>::kHint)

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    value.value = source;
    return true;
  }
};
