// The sine as one fixed sequence of IEEE operations, so that a GPU gets the host's bits. It is
// within one ulp for angles up to a few turns, which is all that a filter needs.
#pragma once

#include "base/integers.hpp"

namespace subtexel::detail {

/// The Taylor series of sin x (odd Power) or cos x (even Power) from the term in x^Power on,
/// divided by x^Power. `square` is x^2.
template <int Power>
SUBTEXEL_SHARED double taylor_tail(double square) {
  constexpr double kCoefficient = [] {
    double factorial = 1;
    for (int factor = 2; factor <= Power; ++factor) factorial *= factor;
    return (Power / 2 % 2 == 0 ? 1 : -1) / factorial;
  }();
  if constexpr (Power > 16) {
    return kCoefficient;
  } else {
    return kCoefficient + square * taylor_tail<Power + 2>(square);
  }
}

/// sin(angle + quarter_turns * pi / 2), for an angle that is not negative.
SUBTEXEL_SHARED double sine(double angle, int quarter_turns = 0) {
  // Cody and Waite's reduction. pi / 2 is the sum of these, and the first has only 33 bits, so its
  // multiples are exact.
  constexpr double kQuarterTurn = 0x1.921fb544p0;
  constexpr double kQuarterTurnRest = 0x1.0b4611a626331p-34;
  const int turns = static_cast<int>(angle * (1 / kQuarterTurn) + 0.5);  // NOLINT(*-roundings)
  const double near = angle - turns * kQuarterTurn;
  const double x = near - turns * kQuarterTurnRest;
  const double lost = (near - x) - turns * kQuarterTurnRest;
  const double square = x * x;
  const double cosine = 1 - square / 2;  // its first two terms
  const int quadrant = turns + quarter_turns;
  const double value = quadrant % 2 == 0
                           ? x + (x * square * taylor_tail<3>(square) + lost * cosine)
                           : cosine + (((1 - cosine) - square / 2) +
                                       (square * square * taylor_tail<4>(square) - x * lost));
  return quadrant % 4 < 2 ? value : -value;
}

}  // namespace subtexel::detail
