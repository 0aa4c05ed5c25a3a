// Not public. IEEE operations for the host and the device that no compiler flag changes.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define SUBTEXEL_SHARED __host__ __device__ __forceinline__
#else
#define SUBTEXEL_SHARED inline __attribute__((always_inline))
#endif

#ifdef __CUDA_ARCH__
#define SUBTEXEL_UNROLL _Pragma("unroll")
#define SUBTEXEL_NO_UNROLL _Pragma("unroll 1")
#else
#define SUBTEXEL_UNROLL
#define SUBTEXEL_NO_UNROLL
#endif

namespace subtexel::detail {

/// IEEE binary16, as storage only.
struct Half {
  std::uint16_t bits;
};

SUBTEXEL_SHARED std::uint32_t bits_of(float value) {
  std::uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

SUBTEXEL_SHARED float float_with_bits(std::uint32_t bits) {
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/// The one NaN that results hold, so that their bytes are equal on all devices.
SUBTEXEL_SHARED float quiet_nan() { return float_with_bits(0x7FC00000); }

template <class T>
SUBTEXEL_SHARED float to_float(T value) {
  return static_cast<float>(value);
}

SUBTEXEL_SHARED float to_float(Half value) {
#ifdef __CUDA_ARCH__
  float result;
  asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(value.bits));
  return result;
#else
  const std::uint32_t sign = (value.bits & 0x8000U) << 16;
  const std::uint32_t magnitude = value.bits & 0x7FFFU;
  if (magnitude < 0x0400) {
    return float_with_bits(sign | bits_of(static_cast<float>(magnitude) * 0x1p-24F));
  }
  // The exponent's bias goes from 15 to 127, and all ones (infinity, NaN) stays all ones.
  const std::uint32_t rebias = magnitude >= 0x7C00 ? 255 - 31 : 127 - 15;
  return float_with_bits(sign | ((magnitude << 13) + (rebias << 23)));
#endif
}

SUBTEXEL_SHARED std::int64_t wide_bits_of(double value) {
  std::int64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

/// Returns `value` through an optimisation barrier, so that the host's compiler cannot fuse or
/// reorder the arithmetic around it, even with -ffast-math.
template <class T>
SUBTEXEL_SHARED T opaque(T value) {
#ifndef __CUDA_ARCH__
  asm("" : "+r"(value));
#endif
  return value;
}

/// a * b + c, rounded once.
SUBTEXEL_SHARED float exact_fma(float a, float b, float c) {
#ifdef __CUDA_ARCH__
  asm("fma.rn.f32 %0, %1, %2, %0;" : "+f"(c) : "f"(a), "f"(b));
  return c;
#else
  return opaque(std::fma(a, b, c));
#endif
}

SUBTEXEL_SHARED double exact_fma(double a, double b, double c) {
#ifdef __CUDA_ARCH__
  return __fma_rn(a, b, c);
#else
  return opaque(std::fma(a, b, c));
#endif
}

SUBTEXEL_SHARED float exact_product(float a, float b) {
#ifdef __CUDA_ARCH__
  asm("mul.rn.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
#else
  return opaque(a * b);
#endif
}

SUBTEXEL_SHARED float exact_quotient(float a, float b) {
#ifdef __CUDA_ARCH__
  asm("div.rn.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
#else
  return opaque(a / opaque(b));
#endif
}

SUBTEXEL_SHARED bool is_finite(double value) {
  return (opaque(wide_bits_of(value)) >> 52 & 0x7FF) != 0x7FF;
}

}  // namespace subtexel::detail
