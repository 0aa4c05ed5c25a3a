// Reads numbers from a calibration's fields, and throws Error for malformed values.
#pragma once

#include <algorithm>
#include <array>

#include "base/fail.hpp"
#include "io/calibration/fields.hpp"

namespace subtexel::io {

using Numbers = std::vector<double>;
/// The alternative names of one key. The first that the file has is used.
using Names = std::initializer_list<std::string_view>;

/// Looks up one camera's keys, which share a section, such as "cam0.", or a suffix, as K1 and D1
/// do.
class Keys {
 public:
  explicit Keys(const Fields& fields, std::string section = {}, std::string suffix = {})
      : fields_(fields), section_(std::move(section)), suffix_(std::move(suffix)) {}

  /// The same section's keys that have no suffix.
  [[nodiscard]] Keys common() const { return Keys(fields_, section_); }

  [[nodiscard]] std::string key_for(std::string_view name) const {
    return section_ + std::string(name) + suffix_;
  }
  [[nodiscard]] bool has(Names names) const { return find(names) != nullptr; }

  /// Empty if the key is absent.
  [[nodiscard]] std::string text(Names names) const;

  /// Returns no numbers if the key is absent. Otherwise it throws Error unless the number of values
  /// is one of `counts`, where an empty list allows any number.
  [[nodiscard]] Numbers numbers(Names names, std::initializer_list<std::size_t> counts = {}) const;

  [[nodiscard]] double number_or_zero(Names names) const {
    return array<1>(names).value_or(std::array{0.0})[0];
  }

  template <std::size_t Count>
  [[nodiscard]] std::optional<std::array<double, Count>> array(Names names) const {
    const Numbers values = numbers(names, {Count});
    if (values.empty()) return std::nullopt;
    std::array<double, Count> result{};
    std::ranges::copy(values, result.begin());
    return result;
  }

  template <std::size_t Count>
  [[nodiscard]] std::array<double, Count> required(Names names) const {
    if (const auto values = array<Count>(names)) return *values;
    detail::fail(ErrorCode::file, "{} is missing; give the whole calibration",
                 key_for(*names.begin()));
  }

 private:
  [[nodiscard]] const Fields::value_type* find(Names names) const;

  const Fields& fields_;
  std::string section_;
  std::string suffix_;
};

}  // namespace subtexel::io
