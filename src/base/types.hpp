// The one table of element types, and the dispatch from a Type to the C++ type that stores it.
//
// No switch over a Type has a default, so the compiler lists those that lack a new enumerator.
// Once a type joins a TypeSet, every kernel of that set is compiled for it.
#pragma once

#include <cstdint>
#include <limits>
#include <stdexcept>
#include <type_traits>

#include "subtexel/detail/arithmetic.hpp"
#include "subtexel/view.hpp"

// Lets a __host__ __device__ template call a visitor that exists only on the host or only on the
// device.
#ifdef __CUDACC__
#define SUBTEXEL_CALLS_EITHER_SIDE _Pragma("nv_exec_check_disable")
#else
#define SUBTEXEL_CALLS_EITHER_SIDE
#endif

namespace subtexel::detail {

/// The upper half of a float32, as storage only.
struct BFloat16 {
  std::uint16_t bits;
};

/// The types that a group of operations takes or gives. Every set holds float32.
enum class TypeSet {
  pixel,   ///< what every operation takes
  filter,  ///< what resizing, sampling, the filters and convert() take
  sum,     ///< what an integral image holds
  tensor,  ///< what preprocess() gives
  any,     ///< what a view can describe
};

struct TypeTraits {
  bool is_integer;
  double lowest;  ///< the range of the values that both an element and a double can hold
  double highest;
  float white;    ///< the value of full brightness
  unsigned sets;  ///< a bit for each TypeSet that holds the type

  [[nodiscard]] constexpr bool is_in(TypeSet set) const {
    return set == TypeSet::any || (sets >> static_cast<unsigned>(set) & 1) != 0;
  }
};

constexpr TypeTraits traits_of(Type type) {
  using enum TypeSet;
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const auto in = [](auto... sets) { return ((1U << static_cast<unsigned>(sets)) | ...); };
  switch (type) {
    case Type::uint8: return {true, 0, 255, 255, in(pixel, filter, tensor)};
    case Type::uint16: return {true, 0, 65535, 65535, in(pixel, filter, tensor)};
    case Type::float16: return {false, -kInfinity, kInfinity, 1, in(pixel, filter, tensor)};
    case Type::float32: return {false, -kInfinity, kInfinity, 1, in(pixel, filter, sum, tensor)};
    case Type::int16: return {true, -32768, 32767, 32767, in(filter)};
    case Type::int32: return {true, -0x1p31, 0x1p31 - 1, 1, in(sum)};
    case Type::int64: return {true, -0x1p63, 0x1p63 - 0x1p10, 1, in(sum)};
    case Type::float64: return {false, -kInfinity, kInfinity, 1, in(sum)};
    case Type::bfloat16: return {false, -kInfinity, kInfinity, 1, in(tensor)};
    case Type::boolean: return {true, 0, 1, 1, 0};
    case Type::int8: return {true, -128, 127, 1, 0};
    case Type::uint32: return {true, 0, 0x1p32 - 1, 1, 0};
    case Type::uint64: return {true, 0, 0x1p64 - 0x1p11, 1, 0};
    case Type::complex64: return {false, -kInfinity, kInfinity, 1, 0};
  }
  return {};
}

template <Type Which, TypeSet Set>
inline constexpr bool kIsIn = traits_of(Which).is_in(Set);

/// For a switch's cases that the checks of arguments rule out.
[[noreturn]] SUBTEXEL_SHARED void ruled_out() {
#ifdef __CUDA_ARCH__
  __builtin_unreachable();
#else
  throw std::logic_error("a kernel was given a value that the checks should have refused");
#endif
}

SUBTEXEL_CALLS_EITHER_SIDE
template <bool IsInSet, class T, class Result, class Visitor>
SUBTEXEL_SHARED Result visit_element(Visitor& visitor) {
  if constexpr (IsInSet) {
    return visitor(T{});
  } else {
    ruled_out();
  }
}

/// Calls `visitor` with a value of the C++ type that stores `type`, which is in `Set`.
SUBTEXEL_CALLS_EITHER_SIDE
template <TypeSet Set = TypeSet::pixel, class Visitor>
SUBTEXEL_SHARED auto with_element(Type type, Visitor&& visitor) {
  using R = decltype(visitor(float{}));
  switch (type) {
    case Type::uint8: return visit_element<kIsIn<Type::uint8, Set>, std::uint8_t, R>(visitor);
    case Type::uint16: return visit_element<kIsIn<Type::uint16, Set>, std::uint16_t, R>(visitor);
    case Type::float16: return visit_element<kIsIn<Type::float16, Set>, Half, R>(visitor);
    case Type::float32: return visit_element<kIsIn<Type::float32, Set>, float, R>(visitor);
    case Type::int16: return visit_element<kIsIn<Type::int16, Set>, std::int16_t, R>(visitor);
    case Type::int32: return visit_element<kIsIn<Type::int32, Set>, std::int32_t, R>(visitor);
    case Type::int64: return visit_element<kIsIn<Type::int64, Set>, std::int64_t, R>(visitor);
    case Type::float64: return visit_element<kIsIn<Type::float64, Set>, double, R>(visitor);
    case Type::bfloat16: return visit_element<kIsIn<Type::bfloat16, Set>, BFloat16, R>(visitor);
    case Type::boolean:  // These are only ever moved; see with_bits().
    case Type::int8:
    case Type::uint32:
    case Type::uint64:
    case Type::complex64: break;
  }
  ruled_out();
}

/// Calls `visitor` with an unsigned integer of `bytes` bytes, for code that only moves elements.
template <class Visitor>
inline __attribute__((always_inline)) auto with_bits(int bytes, Visitor&& visitor) {
  switch (bytes) {
    case 1: return visitor(std::uint8_t{});
    case 2: return visitor(std::uint16_t{});
    case 4: return visitor(std::uint32_t{});
    case 8: return visitor(std::uint64_t{});
    default: ruled_out();
  }
}

/// Calls `visitor` with std::integral_constant<int, channels>, for 1 to 4 channels.
template <class Visitor>
inline __attribute__((always_inline)) auto with_channels(int channels, Visitor&& visitor) {
  switch (channels) {
    case 1: return visitor(std::integral_constant<int, 1>{});
    case 2: return visitor(std::integral_constant<int, 2>{});
    case 3: return visitor(std::integral_constant<int, 3>{});
    default: return visitor(std::integral_constant<int, 4>{});
  }
}

}  // namespace subtexel::detail
