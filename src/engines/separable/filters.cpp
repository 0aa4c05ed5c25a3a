// Pillow's bytes depend on the last bit of these, so the order of operations is part of each.
#include "engines/separable/filters.hpp"

#include <cmath>
#include <numbers>

#include "engines/separable/convolution.hpp"

namespace subtexel::detail {
namespace {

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
    case Filter::linear: return {triangle_weight, 1};
    case Filter::hamming: return {hamming, 1};
    case Filter::cubic: return {keys_weight<-2>, 2};
    case Filter::mitchell: return {mitchell, 2};
    case Filter::lanczos: return {lanczos<3>, 3};
    case Filter::nearest:
    case Filter::area:
    case Filter::box: break;
  }
  return {box_weight, 0.5};
}

FilterShape opencv_shape_of(Filter filter) {
  if (filter == Filter::cubic) return {keys_weight<-3>, 2};
  if (filter == Filter::lanczos) return {lanczos<4>, 4};
  return {triangle_weight, 1};
}

}  // namespace subtexel::detail
