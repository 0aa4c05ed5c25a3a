// Small medians by sorting networks, which use only minima and maxima, going down a column of
// outputs. Each row of a window is sorted once. Two vertically adjacent outputs have Size - 1 rows
// in common, which are merged once for both. The compiler removes the comparisons on which no
// median depends.
//
// `Order` supplies a type `Value`, which may hold several lanes, and the compare-exchange
// `sort(Value& low, Value& high)`.
#pragma once

#include "base/integers.hpp"

#ifdef __CUDACC__
#define SUBTEXEL_NETWORK __device__ __forceinline__
#define SUBTEXEL_EACH_WIRE SUBTEXEL_UNROLL
#else
#define SUBTEXEL_NETWORK SUBTEXEL_SHARED
#define SUBTEXEL_EACH_WIRE _Pragma("GCC unroll 32")
#endif

namespace subtexel::detail {

template <class Order, int Size>
class MedianColumn {
 public:
  using Value = typename Order::Value;

  /// Makes `rows` medians, which must be an even number. It gets the taps of `rows` + Size - 1
  /// source rows from column.read(row, tap, value), and passes each result to column.write(row,
  /// median).
  template <class Column>
  static SUBTEXEL_NETWORK void run(const Column& column, int rows) {
    Wires<Size> evens[kPairs + 1];
    Wires<2 * Size> pairs[kPairs];  // rows 1 and 2, 3 and 4, ...
    evens[0] = sorted_row(column, 0);
    SUBTEXEL_EACH_WIRE
    for (int pair = 0; pair + 1 < kPairs; ++pair) {
      evens[pair + 1] = sorted_row(column, 2 * pair + 2);
      pairs[pair] = merged(sorted_row(column, 2 * pair + 1), evens[pair + 1]);
    }
    Wires<Size> odd = sorted_row(column, Size - 2);
    for (int row = 0; row < rows; row += 2) {
      evens[kPairs] = sorted_row(column, row + Size - 1);
      pairs[kPairs - 1] = merged(odd, evens[kPairs]);
      const auto common = all_merged<kPairs>(pairs);
      odd = sorted_row(column, row + Size);
      write_median(column, row, common, evens[0]);
      write_median(column, row + 1, common, odd);
      SUBTEXEL_EACH_WIRE
      for (int pair = 0; pair < kPairs; ++pair) {
        evens[pair] = evens[pair + 1];
        if (pair + 1 < kPairs) pairs[pair] = pairs[pair + 1];
      }
    }
  }

 private:
  static constexpr int kPairs = Size / 2;

  template <int Count>
  struct Wires {
    Wires() = default;
    // Copies element by element, since g++ keeps an array out of registers if it is copied whole.
    SUBTEXEL_NETWORK Wires(const Wires& other) { *this = other; }
    SUBTEXEL_NETWORK Wires& operator=(const Wires& other) {  // NOLINT(*-self-assignment)
      SUBTEXEL_EACH_WIRE
      for (int i = 0; i < Count; ++i) at[i] = other.at[i];
      return *this;
    }

    Value at[greater(Count, 1)];
  };

  template <int First, int Count>
  static SUBTEXEL_NETWORK Wires<(Count + 1 - First) / 2> every_other(const Wires<Count>& all) {
    Wires<(Count + 1 - First) / 2> some;
    SUBTEXEL_EACH_WIRE
    for (int i = First; i < Count; i += 2) some.at[i / 2] = all.at[i];
    return some;
  }

  // Batcher's odd-even merge.
  template <int A, int B>
  static SUBTEXEL_NETWORK Wires<A + B> merged(const Wires<A>& a, const Wires<B>& b) {
    if constexpr (A == 0) {
      return b;
    } else if constexpr (B == 0) {
      return a;
    } else if constexpr (A + B == 2) {
      Wires<2> both;
      both.at[0] = a.at[0];
      both.at[1] = b.at[0];
      Order::sort(both.at[0], both.at[1]);
      return both;
    } else {
      constexpr int kOdds = A / 2 + B / 2;
      constexpr int kEvens = A + B - kOdds;
      const Wires<kEvens> evens = merged(every_other<0>(a), every_other<0>(b));
      const Wires<kOdds> odds = merged(every_other<1>(a), every_other<1>(b));
      Wires<A + B> all;
      SUBTEXEL_EACH_WIRE
      for (int i = 0; i < kEvens; ++i) all.at[lesser(2 * i, A + B - 1)] = evens.at[i];
      SUBTEXEL_EACH_WIRE
      for (int i = 0; i < kOdds; ++i) {
        all.at[2 * i + 1] = odds.at[i];
        if (2 * i + 2 < A + B) Order::sort(all.at[2 * i + 1], all.at[2 * i + 2]);
      }
      return all;
    }
  }

  template <int Count>
  static SUBTEXEL_NETWORK Wires<Count> sorted(const Wires<Count>& wires) {
    if constexpr (Count == 1) {
      return wires;
    } else {
      return merged(sorted(every_other<0>(wires)), sorted(every_other<1>(wires)));
    }
  }

  template <int Count>
  static SUBTEXEL_NETWORK Wires<2 * Size * Count> all_merged(const Wires<2 * Size>* pairs) {
    if constexpr (Count == 1) {
      return pairs[0];
    } else {
      return merged(all_merged<Count - 1>(pairs), pairs[Count - 1]);
    }
  }

  template <class Column>
  static SUBTEXEL_NETWORK Wires<Size> sorted_row(const Column& column, int row) {
    Wires<Size> taps;
    SUBTEXEL_EACH_WIRE
    for (int tap = 0; tap < Size; ++tap) column.read(row, tap, taps.at[tap]);
    return sorted(taps);
  }

  // Selects the median without merging the last row. The value of rank m in the union of two sorted
  // lists is the least of common[m] and of max(common[m - n], own[n - 1]) for n = 1..Size.
  template <class Column>
  static SUBTEXEL_NETWORK void write_median(const Column& column, int row,
                                            const Wires<Size*(Size - 1)>& common,
                                            const Wires<Size>& own) {
    constexpr int kMiddle = Size * Size / 2;
    Value median = common.at[kMiddle];
    SUBTEXEL_EACH_WIRE
    for (int n = 1; n <= Size; ++n) {
      Value low = own.at[n - 1];
      Value high = common.at[kMiddle - n];
      Order::sort(low, high);
      Order::sort(median, high);
    }
    column.write(row, median);
  }
};

}  // namespace subtexel::detail
