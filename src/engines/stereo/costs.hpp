// The arithmetic of cost_volume(), for both devices. Each channel is first converted to a plane of
// 32-bit words, which hold either float32 values or census transforms.
#pragma once

#include "base/bits.hpp"
#include "base/element.hpp"
#include "engines/stereo/job.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail::matching {

/// The 5x5 census transform: a bit for each of the 24 neighbours, set if it is less than the
/// centre. `read(i, j)` takes offsets from -2 to 2.
template <class Read>
SUBTEXEL_SHARED std::uint32_t census_of(const Read& read) {
  const auto centre = read(0, 0);
  std::uint32_t census = 0;
  SUBTEXEL_UNROLL_TAPS
  for (int tap = 0; tap < 25; ++tap) {
    if (tap != 12) census = 2 * census + (read(tap % 5 - 2, tap / 5 - 2) < centre ? 1 : 0);
  }
  return census;
}

template <class T, bool Census>
struct CostWords {
  static SUBTEXEL_SHARED Rect area(const CostJob& job) {
    return {0, 0, job.left.width, job.left.height * job.left.channels};
  }

  static SUBTEXEL_SHARED void at(const CostJob& job, int x, int row) {
    const int c = row / job.left.height;
    const int y = row % job.left.height;
    job.left_words(x, row) = word_of(job.left, x, y, c);
    job.right_words(x, row) = word_of(job.right, x, y, c);
  }

  static SUBTEXEL_SHARED std::uint32_t word_of(const Batch& image, int x, int y, int c) {
    if constexpr (!Census) return bits_of(to_float(element_at<T>(image, x, y, c)));
    return census_of([&](int i, int j) {
      return to_float(element_at<T>(image, clamped_index(x + i, image.width),
                                    clamped_index(y + j, image.height), c));
    });
  }
};

template <stereo::Cost Kind>
SUBTEXEL_SHARED float cost_of(std::uint32_t left, std::uint32_t right) {
  if constexpr (Kind == stereo::Cost::census) {
    return static_cast<float>(count_bits(left ^ right));
  } else {
    const float difference = float_with_bits(left) - float_with_bits(right);
    return Kind == stereo::Cost::ad ? fabsf(difference) : difference * difference;
  }
}

/// Calls `visitor` with std::integral_constant<Cost, cost>.
template <class Visitor>
inline __attribute__((always_inline)) void with_cost(stereo::Cost cost, const Visitor& visitor) {
  using stereo::Cost;
  switch (cost) {
    case Cost::ad: return visitor(std::integral_constant<Cost, Cost::ad>{});
    case Cost::sd: return visitor(std::integral_constant<Cost, Cost::sd>{});
    case Cost::census: return visitor(std::integral_constant<Cost, Cost::census>{});
  }
}

namespace on_cpu {
void find_words(ContextState& state, const CostJob& job);
void write_costs(ContextState& state, const CostJob& job);
}  // namespace on_cpu

namespace on_gpu {
void find_words(ContextState& state, const CostJob& job);
void write_costs(ContextState& state, const CostJob& job);
}  // namespace on_gpu

}  // namespace subtexel::detail::matching
