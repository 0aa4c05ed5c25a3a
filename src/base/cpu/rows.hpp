// CPU kernels work on packed rows. These bring rows with any other strides to them and back.
#pragma once

#include <cstdint>

#include "base/batch.hpp"

namespace subtexel::detail {

/// Copies `count` pixels, from the one at `first` on, to `packed`.
void gather_pixels(const Batch& batch, const std::uint8_t* first, int count, void* packed);

/// The inverse of gather_pixels().
void scatter_pixels(const void* packed, int count, const Batch& batch, std::uint8_t* first);

/// The pixels themselves if they are packed, or else a copy in `buffer`.
inline const std::uint8_t* packed_pixels(const Batch& batch, const std::uint8_t* first, int count,
                                         std::uint8_t* buffer) {
  if (batch.packed_rows()) return first;
  gather_pixels(batch, first, count, buffer);
  return buffer;
}

/// Calls write(packed) to produce `count` pixels at `first`, through `buffer` if need be.
template <class Write>
inline __attribute__((always_inline)) void write_pixels(const Batch& batch, std::uint8_t* first,
                                                        int count, std::uint8_t* buffer,
                                                        const Write& write) {
  write(batch.packed_rows() ? first : buffer);
  if (!batch.packed_rows()) scatter_pixels(buffer, count, batch, first);
}

}  // namespace subtexel::detail
