// Two cameras, and the geometry between their disparities and space.
#pragma once

#include "subtexel/camera.hpp"
#include "subtexel/stereo.hpp"

namespace subtexel::stereo {

/// The relative pose of two cameras: a point X in the left camera's frame is R X + T in the
/// right's.
struct RigOptions {
  std::optional<Matrix> R = std::nullopt;  ///< Empty means the identity.
  std::optional<std::array<double, 3>> T = std::nullopt;
  /// OpenCV's alpha, from 0 to 1, which zooms the rectified views. At 0 they show only pixels that
  /// the sensors saw, and at 1 they show all of those pixels. The cameras must have a size. Empty
  /// or -1 keeps the focal length.
  std::optional<double> alpha = std::nullopt;
};

/// A calibrated stereo pair, with its rectification.
class Rig {
 public:
  /// If the cameras' own R and P already rectify the pair, they are kept. Otherwise the
  /// rectification is computed from `options`, and Error is thrown if T is missing, is zero, or
  /// runs along the line of sight.
  Rig(const Camera& left_camera, const Camera& right_camera, const RigOptions& options = {});

  /// The two cameras, with the R and P that rectify them.
  [[nodiscard]] const Camera& left_camera() const { return cameras_[0]; }
  [[nodiscard]] const Camera& right_camera() const { return cameras_[1]; }

  /// OpenCV's 4x4 reprojection matrix, row by row. It maps (x, y, disparity, 1) to a homogeneous
  /// 3-D point.
  [[nodiscard]] const std::array<double, 16>& Q() const { return q_; }  // NOLINT(*-naming)

  /// Returns the rig for images that were resized by `factor`; see Camera::scaled().
  [[nodiscard]] Rig scaled(double factor) const;

  /// Rectifies a raw pair, by each camera's undistort(). `left_target` must not overlap `right` or
  /// `right_target`.
  void rectify(Context& context, const ImageView& left, const ImageView& right,
               const ImageView& left_target, const ImageView& right_target,
               const WarpOptions& options = {}) const;

  /// Rectifies a raw pair and matches it as stereo::match() does. Pixels that a sensor did not see
  /// are unknown. The results, and any mask, are in the coordinates of the rectified left image.
  void match(Context& context, const ImageView& left, const ImageView& right,
             const ImageView& disparity, const MatchOptions& options = {}) const;
  void match(Context& context, const ImageView& left, const ImageView& right,
             const ImageView& disparity, const ImageView& confidence,
             const MatchOptions& options = {}) const;

  /// Turns disparities into depths (z) in the baseline's units, or NaN where the point is not in
  /// front of the camera. Both images have one size and one channel of float32, and must not
  /// overlap.
  void depth(Context& context, const ImageView& disparity, const ImageView& target) const;

  /// As depth(), but `target` has three channels: x to the right, y down and z ahead, in the frame
  /// of the rectified left camera.
  void points(Context& context, const ImageView& disparity, const ImageView& target) const;

 private:
  std::array<Camera, 2> cameras_;
  std::array<double, 16> q_;
};

}  // namespace subtexel::stereo
