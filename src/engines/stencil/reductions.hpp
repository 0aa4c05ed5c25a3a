// The reducers of the box blur, erode and dilate. lift() turns an element into a Value, combine()
// joins a window's Values in any order with 0 as its identity, and finish() turns the total into an
// element. Floats are never subtracted, as they would be in a running sum, so a NaN or a huge value
// affects only the windows that hold it.
#pragma once

#include "engines/stencil/job.hpp"
#include "engines/stencil/order.hpp"
#include "gpu/grid.hpp"

namespace subtexel::detail {

template <class T, class Word>
struct Extreme {
  using Element = T;
  using Value = Word;

  [[nodiscard]] SUBTEXEL_SHARED Value lift(T element) const { return key_of(element, flip); }
  static SUBTEXEL_SHARED Value combine(Value a, Value b) { return greater(a, b); }
  [[nodiscard]] SUBTEXEL_SHARED T finish(Value key) const {
    return value_of<T>(static_cast<Key<T>>(key), flip);
  }

  Key<T> flip;
};

/// For integer sums below 2^31. Rounds half up.
template <class T>
struct NarrowMean {
  using Element = T;
  using Value = std::uint32_t;

  [[nodiscard]] SUBTEXEL_SHARED Value lift(T element) const { return key_of(element); }
  static SUBTEXEL_SHARED Value combine(Value a, Value b) { return a + b; }
  [[nodiscard]] SUBTEXEL_SHARED T finish(Value sum) const {
    const int mean = area.divide(static_cast<int>(sum) + (area.value() >> 1)).quotient;
    return value_of<T>(static_cast<Key<T>>(mean));
  }

  gpu::Divisor area;
};

template <class T>
struct WideMean {
  using Element = T;
  using Value = double;

  [[nodiscard]] SUBTEXEL_SHARED Value lift(T element) const { return to_float(element); }
  static SUBTEXEL_SHARED Value combine(Value a, Value b) { return a + b; }
  [[nodiscard]] SUBTEXEL_SHARED T finish(Value sum) const {
    return from_double<T>(std::is_integral_v<T> ? floor(sum / area + 0.5) : sum / area);
  }

  double area;
};

/// Calls `visitor` with the reducer for this job. With `WholeWords`, its Value has at least 32
/// bits.
template <bool WholeWords, class Visitor>
inline __attribute__((always_inline)) void with_reducer(const StencilJob& job, Reduction reduction,
                                                        const Visitor& visitor) {
  with_element<TypeSet::filter>(job.source.type, [&](auto element) {
    using T = decltype(element);
    if (reduction != Reduction::mean) {
      using Word = std::conditional_t<WholeWords, std::uint32_t, Key<T>>;
      return visitor(Extreme<T, Word>{reduction == Reduction::least ? kLastKey<T> : Key<T>{}});
    }
    if constexpr (std::is_integral_v<T>) {
      if (job.area() << 8 * sizeof(T) <= INT32_MAX)
        return visitor(NarrowMean<T>{gpu::Divisor(static_cast<int>(job.area()))});
    }
    visitor(WideMean<T>{static_cast<double>(job.area())});
  });
}

}  // namespace subtexel::detail
