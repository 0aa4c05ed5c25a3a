#include "ops/cameras/checks.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "base/algebra.hpp"
#include "base/checks.hpp"
#include "base/fail.hpp"
#include "base/warn.hpp"

namespace subtexel::detail {
namespace {

void check_intrinsics(std::string_view name, const Matrix& k) {
  check_finite(name, k);
  if (k[0] > 0 && k[4] > 0 && k[3] == 0 && k[6] == 0 && k[7] == 0 && k[8] == 1) return;
  reject(
      "{}=({}) is not a camera matrix; give fx, skew, cx; 0, fy, cy; 0, 0, 1, with fx and fy above "
      "0",
      name, fmt::join(k, ", "));
}

}  // namespace

void check_finite(std::string_view name, std::span<const double> values) {
  if (std::ranges::all_of(values, [](double it) { return std::isfinite(it); })) return;
  reject("{}=({:.80}) is not finite; give numbers", name, fmt::to_string(fmt::join(values, ", ")));
}

void check_rotation(std::string_view name, const Matrix& matrix) {
  constexpr double kRoundedInAFile = 0.02;
  const auto near = [](double a, double b) { return std::abs(a - b) < kRoundedInAFile; };
  if (std::ranges::equal(times(matrix, transposed(matrix)), kIdentity, near) &&
      dot(row_of(matrix, 0), cross(row_of(matrix, 1), row_of(matrix, 2))) > 0) {
    return;
  }
  reject("{}=({}) is not a rotation; give one, row by row", name, fmt::join(matrix, ", "));
}

void check_camera(const CameraParameters& camera) {
  check_intrinsics("K", camera.K);
  check_finite("D", camera.D);
  check_known(camera.model);
  const std::size_t most = camera.model == CameraModel::fisheye ? 4 : 14;
  const auto last =
      std::find_if(camera.D.rbegin(), camera.D.rend(), [](double it) { return it != 0; });
  if (camera.D.size() > 14 || static_cast<std::size_t>(camera.D.rend() - last) > most) {
    reject("D has {} coefficients; give at most {} for the {} model", camera.D.size(), most,
           name_of(camera.model));
  }
  if (camera.R) check_rotation("R", *camera.R);
  if (camera.P) {
    check_finite("P", *camera.P);
    check_intrinsics("P", left_columns(*camera.P));
  }
  for (const auto& [name, side] : {std::pair{"width", camera.width}, {"height", camera.height}}) {
    if (side && (*side < 1 || *side > kMaxSide))
      reject("{}={} is out of range; give 1 to {}", name, *side, kMaxSide);
  }
}

void check_calibrated_size(std::string_view operation, const CameraParameters& camera,
                           const ImageView& image) {
  const int width = camera.width.value_or(image.width());
  const int height = camera.height.value_or(image.height());
  if (width != image.width() || height != image.height()) {
    reject(
        "{}: the image is {}x{}, but the camera was calibrated at {}x{}; give an image of that "
        "size, or use scaled()",
        operation, image.width(), image.height(), width, height);
  }
  if (camera.width && camera.height) return;
  // is_far() adds the principal point's distances from the centre along both axes, as fractions of
  // the sides. That gives about 0.5 for an image of twice the calibrated size, and 1 for one of
  // half.
  constexpr double kFarOffCentre = 0.4;
  const auto is_far = [&](const Matrix& k) {
    return std::abs((k[2] + 0.5) / width - 0.5) + std::abs((k[5] + 0.5) / height - 0.5) >
           kFarOffCentre;
  };
  if (is_far(camera.K) && (!camera.P || is_far(left_columns(*camera.P)))) {
    warn(
        "{}: the principal point ({:.1f}, {:.1f}) is far from the centre of this {}x{} image; if "
        "the calibration is for another size, use scaled()",
        operation, camera.K[2], camera.K[5], width, height);
  }
}

}  // namespace subtexel::detail
