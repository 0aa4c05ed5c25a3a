#include "call/matrix.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/ranges.h>

#include "base/checks.hpp"
#include "base/fail.hpp"

namespace subtexel::detail {
namespace {

struct Turn {
  double cosine;
  double sine;
};

Turn turn_of(double degrees) {
  if (!std::isfinite(degrees)) reject("rotate: degrees={} is not finite; give an angle", degrees);
  int quarters = 0;
  const double rest = std::remquo(degrees, 90.0, &quarters) * (std::numbers::pi / 180);
  Turn turn{std::cos(rest), std::sin(rest)};
  for (int quarter = 0; quarter < (quarters & 3); ++quarter) turn = {-turn.sine, turn.cosine};
  return turn;
}

}  // namespace

Homography to_source(const Matrix& matrix, bool is_inverse) {
  const auto at = [&](int row, int column) {
    return matrix.at(static_cast<std::size_t>(row % 3 * 3 + column % 3));
  };
  Homography adjugate{};
  double determinant = 0;
  double magnitude = 0;  // of the determinant's terms, before they cancel
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      const double plus = at(row + 1, column + 1) * at(row + 2, column + 2);
      const double minus = at(row + 1, column + 2) * at(row + 2, column + 1);
      adjugate.m[column * 3 + row] = plus - minus;
      if (row != 2) continue;
      determinant += at(row, column) * (plus - minus);
      magnitude += std::abs(at(row, column)) * (std::abs(plus) + std::abs(minus));
    }
  }
  Homography result{};
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    result.m[i] = is_inverse ? matrix.at(i) : adjugate.m[i] / determinant;
  }
  const bool finite = std::ranges::all_of(matrix, is_finite);
  if (!finite || !(std::abs(determinant) > 1e-15 * magnitude) ||
      !std::ranges::all_of(result.m, is_finite)) {
    reject("warp: matrix=({}) is {}; give one that can be inverted", fmt::join(matrix, ", "),
           finite ? "singular" : "not finite");
  }
  return result;
}

Homography rotation_to_source(double degrees, Shape source, Shape target) {
  const auto [cosine, sine] = turn_of(degrees);
  const Point from{(source.width - 1) / 2.0, (source.height - 1) / 2.0};
  const Point to{(target.width - 1) / 2.0, (target.height - 1) / 2.0};
  return {{cosine, -sine, from.x - cosine * to.x + sine * to.y,  //
           sine, cosine, from.y - sine * to.x - cosine * to.y,   //
           0, 0, 1}};
}

Shape shape_around_rotated(Shape source, double degrees) {
  check_shape(source);
  const Turn turn = turn_of(degrees);
  const auto side = [&](int along, int across) {
    const double length = along * std::abs(turn.cosine) + across * std::abs(turn.sine);
    return static_cast<int>(std::ceil(length - 1e-6));
  };
  const Shape shape{side(source.width, source.height), side(source.height, source.width),
                    source.channels};
  check_shape(shape);
  return shape;
}

}  // namespace subtexel::detail
