// Pillow's bytes depend on the last bit of these, so the order of operations is part of each.
#include "separable/filters.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

namespace subtexel::detail {
namespace {

double box(double distance) { return distance > -0.5 && distance <= 0.5 ? 1 : 0; }

double triangle(double distance) { return std::fmax(0.0, 1 - std::abs(distance)); }

double sinc(double distance) {
  const double angle = distance * std::numbers::pi;
  return distance == 0 ? 1 : std::sin(angle) / angle;
}

// The window's two constants are float32.
double hamming(double distance) {
  const double d = std::abs(distance);
  if (d == 0) return 1;
  return d < 1 ? sinc(d) * (double{0.54F} + double{0.46F} * std::cos(d * std::numbers::pi)) : 0;
}

// Keys's cubic, with a = Quarters / 4.
template <int Quarters>
double keys(double distance) {
  constexpr double kA = Quarters / 4.0;
  const double d = std::abs(distance);
  if (d < 1) return ((kA + 2) * d - (kA + 3)) * d * d + 1;
  return d < 2 ? (((d - 5) * d + 8) * d - 4) * kA : 0;
}

// Mitchell and Netravali's cubic, with B = C = 1/3.
double mitchell(double distance) {
  const double d = std::abs(distance);
  if (d < 1) return ((21 * d - 36) * d * d + 16) / 18;
  return d < 2 ? (((36 - 7 * d) * d - 60) * d + 32) / 18 : 0;
}

template <int Lobes>
double lanczos(double distance) {
  return distance >= -Lobes && distance < Lobes ? sinc(distance) * sinc(distance / Lobes) : 0;
}

}  // namespace

FilterShape shape_of(Filter filter) {
  switch (filter) {
    case Filter::linear: return {triangle, 1};
    case Filter::hamming: return {hamming, 1};
    case Filter::cubic: return {keys<-2>, 2};
    case Filter::mitchell: return {mitchell, 2};
    case Filter::lanczos: return {lanczos<3>, 3};
    default: return {box, 0.5};
  }
}

FilterShape opencv_shape_of(Filter filter) {
  switch (filter) {
    case Filter::cubic: return {keys<-3>, 2};
    case Filter::lanczos: return {lanczos<4>, 4};
    default: return {triangle, 1};
  }
}

std::vector<double> gaussian_weights(double sigma, int taps) {
  std::vector<double> weights;
  for (int distance = -taps / 2; distance <= taps / 2; ++distance)
    weights.push_back(std::exp(-0.5 * (distance / sigma) * (distance / sigma)));
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= sum;
  return weights;
}

}  // namespace subtexel::detail
