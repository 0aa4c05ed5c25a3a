// Each general kernel's table of one axis, built on the host.
#include <bit>
#include <cmath>

#include "base/fail.hpp"
#include "engines/separable/convolution.hpp"
#include "engines/separable/gpu/general_plan.hpp"

namespace subtexel::detail::general {
namespace {

template <class Window>
AxisPlace add_windows(PackedArrays& tables, const std::vector<Window>& windows, int precision = 0) {
  return {static_cast<std::int64_t>(tables.add(windows).offset), 0,
          static_cast<int>(windows.size()), precision};
}

template <class Weight>
AxisPlace add_weights(PackedArrays& tables, const Weights<Weight>& weights) {
  AxisPlace place = add_windows(tables, weights.windows, weights.precision);
  place.weights = static_cast<std::int64_t>(tables.add(by_tap(weights)).offset);
  return place;
}

AxisPlace add_pairs(PackedArrays& tables, const Recipe& recipe, const Axis& axis) {
  if (recipe.method == Method::opencv_linear)
    return add_windows(tables, opencv_tap_pairs(recipe, axis));
  std::vector<TapPair> pairs;
  if (recipe.method == Method::nearest) {
    for (const int pixel : nearest_indices(recipe, axis))
      pairs.push_back({{pixel, pixel}, {pair_weight(1, 0), 0}});
    return add_windows(tables, pairs);
  }
  const FixedWeights weights = fixed_weights(recipe, axis);
  for (int output = 0; output < weights.size(); ++output) {
    const Interval window = weights.window(output);
    pairs.push_back({{window.first, window.end() - 1},
                     {pair_weight(weights.taps(output)[0], weights.precision),
                      pair_weight(weights.weight(output, window.first + 1), weights.precision)}});
  }
  return add_windows(tables, pairs);
}

AxisPlace add_float_pairs(PackedArrays& tables, const FloatWeights& weights) {
  std::vector<FloatPair> pairs;
  for (int output = 0; output < weights.size(); ++output) {
    const Interval window = weights.window(output);
    pairs.push_back({{window.first, window.end() - 1},
                     {weights.taps(output)[0], weights.weight(output, window.first + 1)}});
  }
  return add_windows(tables, pairs);
}

FloatWeights any_float_weights(const Recipe& recipe, const Axis& axis) {
  if (recipe.method != Method::nearest) return float_weights(recipe, axis);
  const std::vector<int> pixels = nearest_indices(recipe, axis);
  FloatWeights table{{}, 1, std::vector(pixels.size(), 1.0F)};
  for (const int pixel : pixels) table.windows.push_back({pixel, 1});
  return table;
}

AxisPlace add_row_groups(PackedArrays& tables, const FloatWeights& y, Type type,
                         const Recipe& recipe) {
  const TypeTraits traits = traits_of(type);
  const float absent = traits.is_integer ? 0 : NAN;
  // See QuadFilter::kDenormal.
  const bool is_denormal =
      traits.is_integer && traits.lowest == 0 && !recipe.premultiply && !recipe.linear_light;
  std::vector<RowGroup> groups;
  std::vector<RowWeights> weights;
  for (int top = 0; top < y.size(); top += kRowsInGroup) {
    const int count = std::min(kRowsInGroup, y.size() - top);
    const Interval rows = y.footprint(top, top + count);
    RowGroup& group =
        groups.emplace_back(RowGroup{{}, rows.end() - 1, 0, static_cast<int>(weights.size()), 0});
    for (int row = 0; row < kRowsInGroup; ++row) {
      const Interval window = y.window(top + std::min(row, count - 1));
      group.firsts.at[row] = window.first;
      group.taps = std::max(group.taps, window.count);
    }
    // A tap costs about twice as much when each output reads its own row, so rows are shared if
    // that makes at most 1.9 times as many taps. With linear light they always are, as decoding is
    // slow.
    group.shares_rows = recipe.linear_light || 10 * rows.count <= 19 * group.taps ? 1 : 0;
    if (group.shares_rows != 0) group.taps = rows.count;
    weights.resize(weights.size() + unsigned(round_up(group.taps, kRowsInFlight)),
                   {{absent, absent, absent, absent}});
    for (int row = 0; row < count; ++row) {
      const Interval window = y.window(top + row);
      const int start = group.shares_rows != 0 ? window.first - rows.first : 0;
      for (int tap = 0; tap < window.count; ++tap) {
        weights[unsigned(group.weights + start + tap)].at[row] =
            y.taps(top + row)[tap] * (is_denormal ? 0x1p126F : 1);
      }
    }
  }
  return {static_cast<std::int64_t>(tables.add(groups).offset),
          static_cast<std::int64_t>(tables.add(weights).offset), y.size(), 0};
}

}  // namespace

AxisFacts add_axis(PackedArrays& tables, Kernel kernel, Type type, const Recipe& recipe,
                   const Axis& axis) {
  switch (kernel) {
    case Kernel::nearest:
      return {add_windows(tables, nearest_indices(recipe, axis)), 1, axis.ratio()};
    case Kernel::pairs: return {add_pairs(tables, recipe, axis), 2, axis.ratio()};
    case Kernel::fixed: {
      const FixedWeights weights = fixed_weights(recipe, axis);
      return {add_weights(tables, weights), weights.max_taps, axis.ratio()};
    }
    case Kernel::float_pairs:
      return {add_float_pairs(tables, float_weights(recipe, axis)), 2, axis.ratio()};
    case Kernel::floating:
    case Kernel::converting_float: break;
  }
  const FloatWeights weights = any_float_weights(recipe, axis);
  AxisFacts facts{{}, weights.max_taps, axis.ratio()};
  if (kernel == Kernel::floating && &axis == &recipe.y) {
    facts.place = add_row_groups(tables, weights, type, recipe);
    return facts;
  }
  facts.place = add_weights(tables, weights);
  // Zero weights are trimmed from the windows, so their edges do not advance by exactly `ratio`.
  // The breadth is therefore measured over all outputs.
  double earliest = HUGE_VAL;
  double latest = -HUGE_VAL;
  for (int output = 0; output < weights.size(); ++output) {
    earliest = std::min(earliest, weights.window(output).first - output * facts.ratio);
    latest = std::max(latest, weights.window(output).end() - output * facts.ratio);
  }
  facts.breadth = latest - earliest;
  return facts;
}

}  // namespace subtexel::detail::general
