#include "engines/separable/weights.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "base/interrupt.hpp"
#include "engines/separable/exact_weights.hpp"

namespace subtexel::detail {
namespace {

// `round_row(exact, count, rounded)` converts one output's weights. Zeros at the ends of a window
// are then dropped, so that they cost nothing and a NaN under them does not spread. Some are kept,
// where that is needed so that the windows' starts and ends never decrease.
template <class Weight, class RoundRow>
Weights<Weight> round_table(const Weights<double>& exact, const RoundRow& round_row) {
  Weights<Weight> padded{exact.windows, exact.max_taps, std::vector<Weight>(exact.values.size())};
  Weights<Weight> table{exact.windows, 0, {}};
  int end = 0;
  for (int output = 0; output < exact.size(); ++output) {
    allow_interrupt();
    Weight* row = padded.values.data() + std::ptrdiff_t{output} * exact.max_taps;
    Interval& window = table.windows[static_cast<std::size_t>(output)];
    round_row(exact.taps(output), window.count, row);
    while (window.count > 1 && row[window.count - 1] == 0) --window.count;
    for (; window.count > 1 && *row == 0; ++row) window = {window.first + 1, window.count - 1};
    end = std::max(end, window.end());
    window.count = end - window.first;
  }
  int first = table.windows.back().first;
  for (auto window = table.windows.rbegin(); window != table.windows.rend(); ++window) {
    first = std::min(first, window->first);
    *window = {first, window->end() - first};
    table.max_taps = std::max(table.max_taps, window->count);
  }
  table.values.reserve(table.windows.size() * static_cast<unsigned>(table.max_taps));
  for (int output = 0; output < table.size(); ++output) {
    for (int tap = 0; tap < table.max_taps; ++tap) {
      table.values.push_back(padded.weight(output, table.window(output).first + tap));
    }
  }
  return table;
}

template <class Weight>
void round_keeping_sum(const double* exact, int count, double scale, double unit, Weight* rounded) {
  SumKeeper keeper{scale};
  for (int tap = 0; tap < count; ++tap)
    rounded[tap] = static_cast<Weight>(keeper.next(exact[tap], tap + 1 == count) * unit);
}

// torch uses the highest precision at which the largest weight of the whole axis fits int16.
// Finding that weight takes longer than a GPU's whole resize, and sizes recur within a data set, so
// each thread caches its answers.
int torch_precision(const Recipe& recipe, Axis axis) {
  constexpr std::size_t kMostKnown = 4096;
  thread_local std::map<std::tuple<int, int, Filter, bool>, int> known;
  const std::tuple key(axis.source_size, axis.scaled_size, recipe.filter, recipe.antialias);
  if (const auto found = known.find(key); found != known.end()) return found->second;
  axis.offset = 0;
  axis.size = axis.scaled_size;
  const double largest = std::ranges::max(exact_weights(recipe, axis).values);
  int precision = 0;
  while (precision < kPillowPrecision && std::ldexp(largest, precision + 1) + 0.5 < 1 << 15) {
    ++precision;
  }
  if (known.size() == kMostKnown) known.clear();
  return known[key] = precision;
}

}  // namespace

int precision_for(const Recipe& recipe, const Axis& axis) {
  if (axis.blur_taps > 0) return kBlurPrecision;
  if (recipe.match == Match::torch) return torch_precision(recipe, axis);
  return recipe.antialias && !axis.is_copy() ? kPillowPrecision : kShortPrecision;
}

bool keeps_sum(const Recipe& recipe) {
  return recipe.match != Match::torch && (!recipe.antialias || recipe.filter == Filter::mitchell);
}

FixedWeights fixed_weights(const Recipe& recipe, const Axis& axis) {
  const int precision = precision_for(recipe, axis);
  const double scale = std::ldexp(1.0, precision);
  FixedWeights table = round_table<std::int32_t>(
      exact_weights(recipe, axis), [&](const double* exact, int count, std::int32_t* rounded) {
        if (keeps_sum(recipe)) return round_keeping_sum(exact, count, scale, 1, rounded);
        std::transform(exact, exact + count, rounded,
                       [scale](double weight) { return rounded_weight(weight, scale); });
      });
  if (axis.blur_taps > 0) std::ranges::replace(table.values, 1 << precision, INT16_MAX);
  table.precision = precision;
  return table;
}

FloatWeights float_weights(const Recipe& recipe, const Axis& axis) {
  FloatWeights table = round_table<float>(
      exact_weights(recipe, axis), [](const double* exact, int count, float* rounded) {
        // Weights are rounded to multiples of `unit`, which is one float32 ulp of the largest sum
        // that a block of taps can reach. Adding them up is then exact.
        double largest = 0;
        for (int tap = 0; tap < count; ++tap) largest = std::max(largest, std::abs(exact[tap]));
        int exponent = 0;
        std::frexp(std::min(1.0, largest * 1.01 * kTapsPerBlock), &exponent);
        const double unit = std::ldexp(1.0, exponent - 24);
        round_keeping_sum(exact, count, 1 / unit, unit, rounded);
      });
  if (recipe.has_headroom && &axis == &recipe.y) {
    for (float& weight : table.values) weight /= kHeadroom;
  }
  return table;
}

std::vector<int> nearest_indices(const Recipe& recipe, const Axis& axis) {
  const double length = axis.end - axis.begin;
  // Pillow adds its step once for each pixel, and the rounding errors decide ties.
  const auto begin = static_cast<float>(axis.begin);
  const double pillow_step = double{static_cast<float>(axis.end) - begin} / axis.scaled_size;
  double pillow_position = begin + pillow_step * 0.5;
  const auto position_of = [&](int index) -> double {
    switch (recipe.match) {
      case Match::pillow:
      case Match::pillow13: return pillow_position;
      case Match::opencv: return index * (1 / (axis.scaled_size / length));
      case Match::torch:
        return static_cast<float>(index) *
               (static_cast<float>(length) / static_cast<float>(axis.scaled_size));
      case Match::none: break;
    }
    return axis.begin + (2.0 * index + 1) * length / (2.0 * axis.scaled_size);
  };
  std::vector<int> indices;
  indices.reserve(static_cast<std::size_t>(axis.size));
  for (int index = 0; index < axis.offset + axis.size; ++index, pillow_position += pillow_step) {
    if (index < axis.offset) continue;
    indices.push_back(std::min(static_cast<int>(position_of(index)), axis.source_size - 1));
  }
  return indices;
}

std::vector<TapPair> opencv_tap_pairs(const Recipe& recipe, const Axis& axis) {
  const OpencvAxis opencv = opencv_axis_of(recipe, axis);
  std::vector<TapPair> pairs;
  pairs.reserve(static_cast<std::size_t>(axis.size));
  for (int index = axis.offset; index < axis.offset + axis.size; ++index)
    pairs.push_back(opencv.pair(index));
  return pairs;
}

bool fits_16_bits(const FixedWeights& weights) {
  return std::ranges::all_of(weights.values, [](std::int32_t weight) {
    return weight == static_cast<std::int16_t>(weight);
  });
}

}  // namespace subtexel::detail
