#pragma once

#include <cstdint>

#include "base/integers.hpp"

namespace subtexel::detail {

SUBTEXEL_SHARED int count_bits(std::uint32_t word) {
#ifdef __CUDA_ARCH__
  return __popc(word);
#else
  return __builtin_popcount(word);
#endif
}

}  // namespace subtexel::detail
