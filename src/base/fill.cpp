#include "base/fill.hpp"

#include <bit>

namespace subtexel::detail {

std::uint64_t wide_element_bits(Type type, double value) {
  const TypeTraits traits = traits_of(type);
  if (traits.is_in(TypeSet::filter)) return element_bits(type, value);
  if (traits.is_integer) {
    const auto magnitude = static_cast<std::uint64_t>(std::nearbyint(std::abs(value)));
    return value < 0 ? -magnitude : magnitude;
  }
  if (type == Type::bfloat16) return from_double<BFloat16>(value).bits;
  if (type == Type::complex64) return bits_of(static_cast<float>(value));
  return std::bit_cast<std::uint64_t>(value);
}

}  // namespace subtexel::detail
