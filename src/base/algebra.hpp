// Vectors and matrices of three dimensions.
#pragma once

#include <cmath>

#include "subtexel/camera.hpp"

namespace subtexel::detail {

using Vector3 = std::array<double, 3>;

inline constexpr Matrix kIdentity{1, 0, 0, 0, 1, 0, 0, 0, 1};

inline Vector3 row_of(const Matrix& m, std::size_t row) {
  return {m[3 * row], m[3 * row + 1], m[3 * row + 2]};
}

inline Matrix with_rows(const Vector3& a, const Vector3& b, const Vector3& c) {
  return {a[0], a[1], a[2], b[0], b[1], b[2], c[0], c[1], c[2]};
}

inline Matrix left_columns(const Projection& p) {
  return {p[0], p[1], p[2], p[4], p[5], p[6], p[8], p[9], p[10]};
}

inline double dot(const Vector3& a, const Vector3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

inline Vector3 cross(const Vector3& a, const Vector3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline double length_of(const Vector3& v) { return std::sqrt(dot(v, v)); }

inline Vector3 scaled(const Vector3& v, double factor) {
  return {v[0] * factor, v[1] * factor, v[2] * factor};
}

inline Matrix transposed(const Matrix& m) {
  return {m[0], m[3], m[6], m[1], m[4], m[7], m[2], m[5], m[8]};
}

inline Vector3 times(const Matrix& m, const Vector3& v) {
  return {dot(row_of(m, 0), v), dot(row_of(m, 1), v), dot(row_of(m, 2), v)};
}

inline Matrix times(const Matrix& a, const Matrix& b) {
  const Matrix columns = transposed(b);
  return with_rows(times(columns, row_of(a, 0)), times(columns, row_of(a, 1)),
                   times(columns, row_of(a, 2)));
}

/// Changes K and P for images that were shifted and then resized along one axis. Resizing keeps the
/// edges in place, so a pixel x becomes (x + shift + 0.5) ratio - 0.5.
inline void move_pixels(CameraParameters& camera, std::size_t axis, double ratio, double shift) {
  const auto move = [&](auto& matrix) {
    const std::size_t columns = matrix.size() / 3;
    for (std::size_t column = 0; column < columns; ++column) {
      double& value = matrix[axis * columns + column];
      value = value * ratio + matrix[2 * columns + column] * ((shift + 0.5) * ratio - 0.5);
    }
  };
  move(camera.K);
  if (camera.P) move(*camera.P);
}

}  // namespace subtexel::detail
