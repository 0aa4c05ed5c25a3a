#pragma once

#include <cmath>
#include <numeric>
#include <vector>

namespace subtexel::detail {

/// A Gaussian sampled at an odd number of taps, and scaled to a sum of one.
inline std::vector<double> gaussian_weights(double sigma, int taps) {
  std::vector<double> weights;
  for (int distance = -taps / 2; distance <= taps / 2; ++distance)
    weights.push_back(std::exp(-0.5 * (distance / sigma) * (distance / sigma)));
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= sum;
  return weights;
}

}  // namespace subtexel::detail
