// Lenses, as OpenCV models them.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "subtexel/warp.hpp"

namespace subtexel {

enum class CameraModel { pinhole, fisheye };

/// A 3x4 projection matrix, row by row.
using Projection = std::array<double, 12>;

struct CameraParameters {
  /// The camera matrix: fx, skew, cx; 0, fy, cy; 0, 0, 1. Both focal lengths are above 0.
  Matrix K{};
  /// The distortion coefficients, in OpenCV's order. A pinhole has up to 14 (k1, k2, p1, p2, k3,
  /// k4, k5, k6, s1, s2, s3, s4, tau_x, tau_y), and a fisheye up to 4 (k1, k2, k3, k4). Those left
  /// out are 0.
  std::vector<double> D = {};
  /// The rotation from the camera's frame to the undistorted view's. Empty means the identity.
  std::optional<Matrix> R = std::nullopt;
  /// The undistorted view's projection. Empty means K.
  std::optional<Projection> P = std::nullopt;
  CameraModel model = CameraModel::pinhole;
  /// The size of the images that were calibrated. If it is given, other sizes are refused.
  std::optional<int> width = std::nullopt;
  std::optional<int> height = std::nullopt;
};

struct DepthOptions {
  /// Depths are multiplied by this, such as 0.001 to turn millimetres into metres.
  double scale = 1;
};

namespace detail {
class CameraState;
}

/// A calibrated camera. It is immutable, and any number of threads and contexts may use it at once.
/// undistort() and points() build a map on their first call for each device and size. Copies of a
/// Camera share those maps, so keep a copy alive while a CUDA graph uses them.
class Camera {
 public:
  /// Throws Error if a number is not finite, K or the left 3x3 of P is not a camera matrix, R is
  /// not a rotation, D has too many coefficients for the model, or a side is outside 1..kMaxSide.
  explicit Camera(CameraParameters parameters);
  // Moves copy too, so that no Camera is ever empty.
  Camera(const Camera&) = default;
  Camera& operator=(const Camera&) = default;

  const CameraParameters& parameters() const;

  /// Returns the camera for images that were resized by `factor`, which is finite and above 0. Its
  /// size is rounded as resized_shape() rounds it.
  [[nodiscard]] Camera scaled(double factor) const;

  /// Writes, for each pixel of the undistorted view, its x and y in the camera's image. Rays beyond
  /// the angle at which the distortion model folds back give NaN. `points` is float32 on the host,
  /// with two channels.
  void write_map(const ImageView& points) const;

  /// Removes the lens distortion, by remap() through the map of write_map(). The target's size is
  /// the size of the undistorted view.
  void undistort(Context& context, const ImageView& source, const ImageView& target,
                 const WarpOptions& options = {}) const;
  void undistort(Context& context, std::span<const ImageView> sources,
                 std::span<const ImageView> targets, const WarpOptions& options = {}) const;

  // project(), unproject() and points() relate the camera's distorted image to its own 3-D frame,
  // so they ignore R and P. They give NaN for what the camera cannot see. Both images are on the
  // context's device, have one size, and must not overlap.

  /// Projects `points` (x, y and z as three channels) to `pixels` (x and y as two). Both images are
  /// float32, or both float64.
  void project(Context& context, const ImageView& points, const ImageView& pixels) const;

  /// The inverse of project(): gives the point on each pixel's ray whose z is 1, or -1 where a
  /// fisheye's ray points backwards.
  void unproject(Context& context, const ImageView& pixels, const ImageView& points) const;

  /// Turns an image of depths (z) into float32 x, y and z. `depth` has one channel of a pixel type
  /// or float64. A depth that is not above 0 gives NaN.
  void points(Context& context, const ImageView& depth, const ImageView& target,
              const DepthOptions& options = {}) const;

 private:
  friend class detail::CameraState;

  std::shared_ptr<detail::CameraState> state_;
};

}  // namespace subtexel
