// What the stencil kernels take.
#pragma once

#include <span>

#include "base/batch.hpp"
#include "base/conversion.hpp"
#include "base/element.hpp"
#include "subtexel/detail/taps.hpp"
#include "subtexel/neighbourhood.hpp"

namespace subtexel::detail {

/// Images with packed rows of up to 4 channels. Kernels see a row as one run of elements, in which
/// the next tap is `channels` further on.
struct StencilJob {
  Batch source;
  Batch target;
  Window size;
  Border border;
  Colour fill;  ///< of the source's type

  [[nodiscard]] SUBTEXEL_SHARED int row_elements() const { return source.width * source.channels; }
  [[nodiscard]] SUBTEXEL_SHARED std::int64_t area() const {
    return std::int64_t{size.width} * size.height;
  }

  /// The source's column and row under a window's tap, or -1 for the fill.
  [[nodiscard]] SUBTEXEL_SHARED int column_at(int x, int tap) const {
    return bordered(x + tap - size.width / 2, source.width, border);
  }
  [[nodiscard]] SUBTEXEL_SHARED int row_at(int y, int tap) const {
    return bordered(y + tap - size.height / 2, source.height, border);
  }

  template <class T>
  [[nodiscard]] SUBTEXEL_SHARED T fill_of(int channel) const {
    return element_with_bits<T>(fill.bits[channel]);
  }
};

struct SeparableWeights {
  std::span<const float> across;
  std::span<const float> down;
  /// The weights sum to one, and are applied to each tap's difference from the central one. So a
  /// flat image stays flat, however they were rounded.
  bool centred;
};

/// What the taps of centred weights are measured from.
SUBTEXEL_SHARED float base_for(float centre) { return fabsf(centre) < INFINITY ? centre : 0; }

inline bool is_small_side(int side) { return side == 3 || side == 5 || side == 7; }

/// Calls `visitor` with std::integral_constant<int, side>, for a small side.
template <class Visitor>
inline __attribute__((always_inline)) void with_small_side(int side, const Visitor& visitor) {
  switch (side) {
    case 3: return visitor(std::integral_constant<int, 3>{});
    case 5: return visitor(std::integral_constant<int, 5>{});
    default: return visitor(std::integral_constant<int, 7>{});
  }
}

}  // namespace subtexel::detail
