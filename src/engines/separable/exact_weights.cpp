#include "engines/separable/exact_weights.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "subtexel/detail/taps.hpp"

#include "base/gaussian.hpp"
#include "base/interrupt.hpp"

namespace subtexel::detail {
namespace {

// Builds an axis's table, and normalises each output's weights to a sum of one.
// `place(scaled_index, weights)` writes at most `max_taps` weights into a zeroed array, and returns
// their window.
template <class Place>
Weights<double> tabulate(const Axis& axis, double max_taps, const Place& place) {
  Weights<double> table;
  table.max_taps = static_cast<int>(std::min<double>(max_taps, axis.source_size));
  table.values.resize(static_cast<std::size_t>(axis.size) * static_cast<unsigned>(table.max_taps));
  table.windows.reserve(static_cast<std::size_t>(axis.size));
  for (int output = 0; output < axis.size; ++output) {
    allow_interrupt();
    double* weights = table.values.data() + std::ptrdiff_t{output} * table.max_taps;
    const Interval window = place(axis.offset + output, weights);
    const double sum = std::accumulate(weights, weights + window.count, 0.0);
    if (sum != 0) std::for_each_n(weights, window.count, [sum](double& weight) { weight /= sum; });
    table.windows.push_back(window);
  }
  return table;
}

Weights<double> copy_weights(const Axis& axis) {
  return tabulate(axis, 1, [&](int index, double* weights) {
    weights[0] = 1;
    return Interval{static_cast<int>(axis.begin) + index, 1};
  });
}

// A tap outside the image adds to the pixel that the border puts there.
Weights<double> blur_weights(const Axis& axis, Border border) {
  const std::vector<double> bell = gaussian_weights(axis.sigma, axis.blur_taps);
  const int reach = axis.blur_taps / 2;
  return tabulate(axis, axis.blur_taps, [&](int index, double* weights) {
    const Interval window = window_within(axis.source_size, index - reach, index + reach + 1);
    int pixel = index - reach;
    for (const double weight : bell)
      weights[bordered(pixel++, axis.source_size, border) - window.first] += weight;
    return window;
  });
}

// Each source pixel counts by the length of it that the output pixel covers.
Weights<double> coverage_weights(const Axis& axis) {
  const auto edge = [&](int index) {
    return axis.begin + (axis.end - axis.begin) * index / axis.scaled_size;
  };
  return tabulate(axis, std::ceil(axis.ratio()) + 2, [&](int index, double* weights) {
    const double left = edge(index);
    const double right = edge(index + 1);
    const Interval window = window_within(axis.source_size, std::floor(left), std::ceil(right));
    for (int tap = 0; tap < window.count; ++tap) {
      const double pixel = window.first + tap;
      weights[tap] = window.count == 1 ? 1 : std::min(right, pixel + 1) - std::max(left, pixel);
    }
    return window;
  });
}

Weights<double> convolution_weights(const Axis& axis, FilterShape shape, bool antialias) {
  const Convolution convolution = convolution_of(axis, shape, antialias);
  return tabulate(axis, convolution.max_taps(), [&](int index, double* weights) {
    const Interval window = convolution.window(index);
    for (int tap = 0; tap < window.count; ++tap)
      weights[tap] = shape.weight(convolution.distance(index, window.first + tap));
    return window;
  });
}

// Plain interpolation: the filter is not stretched by the ratio, and the edge pixels are
// replicated. `position_of(index)` is the source coordinate of an output's centre.
template <class PositionOf>
Weights<double> interpolation_weights(const Axis& axis, FilterShape shape,
                                      const PositionOf& position_of) {
  const int reach = static_cast<int>(shape.support());
  return tabulate(axis, 2 * reach, [&](int index, double* weights) {
    const double position = position_of(index);
    const int first = static_cast<int>(std::floor(position)) - reach + 1;
    const Interval window = window_within(axis.source_size, first, first + 2 * reach);
    for (int pixel = first; pixel < first + 2 * reach; ++pixel) {
      weights[std::clamp(pixel - window.first, 0, window.count - 1)] +=
          shape.weight(pixel - position);
    }
    return window;
  });
}

}  // namespace

// As in Pillow, the box's edges and their difference are float32.
Convolution convolution_of(const Axis& axis, FilterShape shape, bool antialias) {
  const auto begin = static_cast<float>(axis.begin);
  const double ratio = double{static_cast<float>(axis.end) - begin} / axis.scaled_size;
  const double stretch = antialias ? std::max(ratio, 1.0) : 1.0;
  return {begin, ratio, shape.support() * stretch, 1 / stretch, axis.source_size};
}

bool opencv_averages(const Recipe& recipe) {
  return recipe.filter == Filter::area && recipe.x.ratio() >= 1 && recipe.y.ratio() >= 1;
}

OpencvAxis opencv_axis_of(const Recipe& recipe, const Axis& axis) {
  return {axis.source_size, axis.scaled_size, recipe.filter == Filter::area, &axis == &recipe.x};
}

Weights<double> exact_weights(const Recipe& recipe, const Axis& axis) {
  if (axis.is_copy()) return copy_weights(axis);
  if (axis.blur_taps > 0) return blur_weights(axis, recipe.border);
  if (recipe.match == Match::opencv && !opencv_averages(recipe)) {
    return interpolation_weights(axis, opencv_shape_of(recipe.filter), [&](int index) {
      const auto [pixel, fraction] = opencv_axis_of(recipe, axis).position(index);
      return pixel + double{fraction};
    });
  }
  if (recipe.match == Match::torch && !recipe.antialias) {
    return interpolation_weights(axis, opencv_shape_of(recipe.filter),
                                 [&](int index) { return axis.ratio() * (index + 0.5) - 0.5; });
  }
  if (recipe.filter == Filter::area) return coverage_weights(axis);
  return convolution_weights(axis, {recipe.filter}, recipe.antialias);
}

}  // namespace subtexel::detail
