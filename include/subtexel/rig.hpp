// Two cameras, and the geometry between their disparities and space.
#pragma once

#include "subtexel/camera.hpp"
#include "subtexel/stereo.hpp"

namespace subtexel::stereo {

/// A point X of the left camera's frame is R X + T in the right's.
struct RigOptions {
  std::optional<Matrix> R = std::nullopt;  ///< empty means no turn
  std::optional<std::array<double, 3>> T = std::nullopt;
  /// Zooms the rectified views: at 0 they show only what the sensors saw, and at 1 all of it. The
  /// cameras must have a size. Empty or -1 keeps the focal length.
  std::optional<double> alpha = std::nullopt;
};

class Rig {
 public:
  /// If the cameras' own R and P rectify them, those are kept. Otherwise T is needed.
  Rig(const Camera& left_camera, const Camera& right_camera, const RigOptions& options = {});

  /// With the R and P that rectify them.
  [[nodiscard]] const Camera& left_camera() const { return cameras_[0]; }
  [[nodiscard]] const Camera& right_camera() const { return cameras_[1]; }

  /// 4x4, row by row: from (x, y, disparity, 1) to a homogeneous point.
  [[nodiscard]] const std::array<double, 16>& Q() const { return q_; }  // NOLINT(*-naming)

  /// For images that were resized by `factor`; see Camera::scaled().
  [[nodiscard]] Rig scaled(double factor) const;

  void rectify(Context& context, const ImageView& left, const ImageView& right,
               const ImageView& left_target, const ImageView& right_target,
               const WarpOptions& options = {}) const;

  /// Rectifies a raw pair and matches it. Pixels that a sensor did not see are unknown. The results
  /// and any mask lie as the rectified left image does.
  void match(Context& context, const ImageView& left, const ImageView& right,
             const ImageView& disparity, const MatchOptions& options = {}) const;
  void match(Context& context, const ImageView& left, const ImageView& right,
             const ImageView& disparity, const ImageView& confidence,
             const MatchOptions& options = {}) const;

  /// Z in the baseline's units, or NaN for a point that is not in front. All images are float32.
  void depth(Context& context, const ImageView& disparity, const ImageView& target) const;

  /// The same with three channels: x to the right, y down and z ahead of the rectified left camera.
  void points(Context& context, const ImageView& disparity, const ImageView& target) const;

 private:
  std::array<Camera, 2> cameras_;
  std::array<double, 16> q_;
};

}  // namespace subtexel::stereo
