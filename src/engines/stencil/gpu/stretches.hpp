// One axis of a filter for a stretch of neighbouring outputs, which share their loads. `read(i)`
// gives the value under tap i of the first output.
#pragma once

#include "engines/stencil/job.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail::stencil {

/// Cuts a run-time number of taps into blocks of compile-time sizes, whose loops unroll. `Sizes`
/// must fall, and end with 1.
template <int... Sizes>
struct TapBlocks {
  /// Calls add(size, first) for each block in order, where `size` is a std::integral_constant and
  /// `first` is the block's first tap.
  template <class Add>
  static SUBTEXEL_DEVICE void cover(int taps, const Add& add) {
    int first = 0;
    const auto add_all = [&](auto size) {
      SUBTEXEL_NO_UNROLL
      for (; taps - first >= size.value; first += size.value) add(size, first);
    };
    (add_all(std::integral_constant<int, Sizes>{}), ...);
  }
};

using ManyBlocks = TapBlocks<15, 13, 11, 9, 7, 5, 3, 1>;
using FewBlocks = TapBlocks<7, 5, 3, 1>;

/// Calls add(output, tap, value) for a block of `Taps` taps, in rising order for each output.
template <int Outputs, int Taps, class Read, class Add>
SUBTEXEL_DEVICE void for_each_tap(const Read& read, int first, const Add& add) {
  SUBTEXEL_UNROLL
  for (int i = 0; i < Outputs + Taps - 1; ++i) {
    const auto value = read(first + i);
    SUBTEXEL_UNROLL
    for (int tap = 0; tap < Taps; ++tap) {
      if (i - tap >= 0 && i - tap < Outputs) add(i - tap, tap, value);
    }
  }
}

/// Adds weight(tap) * difference(output, value) to each sum.
template <class Blocks, int Outputs, class Read, class Weight, class Difference>
SUBTEXEL_DEVICE void add_weighted(const Read& read, int taps, const Weight& weight,
                                  const Difference& difference, float (&sums)[Outputs]) {
  Blocks::cover(taps, [&](auto size, int first) {
    constexpr int kTaps = decltype(size)::value;
    float weights[kTaps];
    SUBTEXEL_UNROLL
    for (int tap = 0; tap < kTaps; ++tap) weights[tap] = weight(first + tap);
    for_each_tap<Outputs, kTaps>(read, first, [&](int output, int tap, float value) {
      sums[output] = fmaf(weights[tap], difference(output, value), sums[output]);
    });
  });
}

/// Reduces the window of each output in a stretch. Windows that are at least as long as the stretch
/// use a form of van Herk/Gil-Werman: the taps that all of them share are combined once, and each
/// output adds a suffix of the taps before those and a prefix of the taps after them.
template <class Reducer, int Outputs, class Read>
SUBTEXEL_DEVICE void reduce_stretch(const Read& read, int taps,
                                    typename Reducer::Value (&results)[Outputs]) {
  using Value = typename Reducer::Value;
  if (taps < Outputs) {
    SUBTEXEL_UNROLL
    for (Value& result : results) result = 0;
    FewBlocks::cover(taps, [&](auto size, int first) {
      for_each_tap<Outputs, decltype(size)::value>(read, first, [&](int output, int, Value value) {
        results[output] = Reducer::combine(results[output], value);
      });
    });
    return;
  }
  Value partial = 0;
  for (int i = Outputs - 1; i < taps; ++i) partial = Reducer::combine(partial, read(i));
  results[Outputs - 1] = partial;
  SUBTEXEL_UNROLL
  for (int i = Outputs - 2; i >= 0; --i) results[i] = Reducer::combine(results[i + 1], read(i));
  partial = 0;
  SUBTEXEL_UNROLL
  for (int i = 1; i < Outputs; ++i) {
    partial = Reducer::combine(partial, read(taps - 1 + i));
    results[i] = Reducer::combine(results[i], partial);
  }
}

/// Calls write(output, element) with each sum as an element of `type`.
template <int Outputs, class Write>
SUBTEXEL_DEVICE void write_sums(Type type, const float (&sums)[Outputs], const Write& write) {
  with_element<TypeSet::filter>(type, [&](auto element) {
    using T = decltype(element);
    SUBTEXEL_UNROLL
    for (int i = 0; i < Outputs; ++i) {
      if constexpr (std::is_same_v<T, std::uint8_t>) {
        write(i, gpu::round_to_byte(sums[i]));
      } else {
        write(i, from_float<T>(sums[i]));
      }
    }
  });
}

}  // namespace subtexel::detail::stencil
