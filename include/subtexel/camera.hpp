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

/// 3x4, row by row.
using Projection = std::array<double, 12>;

struct CameraParameters {
  /// fx, skew, cx; 0, fy, cy; 0, 0, 1.
  Matrix K{};
  /// pinhole: up to 14 of k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tau_x, tau_y.
  /// fisheye: up to 4 of k1, k2, k3, k4. Those left out are 0.
  std::vector<double> D = {};
  /// Turns the camera's rays into the undistorted view's. Empty means no turn.
  std::optional<Matrix> R = std::nullopt;
  /// The undistorted view's projection. Empty means K.
  std::optional<Projection> P = std::nullopt;
  CameraModel model = CameraModel::pinhole;
  /// Of the calibrated images. Images of another size are refused.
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

/// It is immutable, and any number of threads and contexts may use it at once. Copies share the
/// maps that undistort() and points() make once for each device, so keep one while a CUDA graph
/// uses them.
class Camera {
 public:
  explicit Camera(CameraParameters parameters);
  // Moves copy too, so that no Camera is ever empty.
  Camera(const Camera&) = default;
  Camera& operator=(const Camera&) = default;

  const CameraParameters& parameters() const;

  /// The camera of images that were resized by `factor`. Its size is rounded as resizing rounds it.
  [[nodiscard]] Camera scaled(double factor) const;

  /// Where each pixel of the undistorted view lies in the camera's image, or NaN beyond the angle
  /// at which the model folds back. `points` is float32 on the host, with two channels.
  void write_map(const ImageView& points) const;

  /// remap() through that map.
  void undistort(Context& context, const ImageView& source, const ImageView& target,
                 const WarpOptions& options = {}) const;
  void undistort(Context& context, std::span<const ImageView> sources,
                 std::span<const ImageView> targets, const WarpOptions& options = {}) const;

  // The next three go between the camera's own, distorted image and its own frame, so R and P play
  // no part. They give NaN for what the camera cannot see.

  /// From x, y and z to the pixel's x and y. Both are float32, or both float64.
  void project(Context& context, const ImageView& points, const ImageView& pixels) const;

  /// The reverse: the point on each pixel's ray whose z is 1, or -1 behind a fisheye.
  void unproject(Context& context, const ImageView& pixels, const ImageView& points) const;

  /// From an image of z, of a pixel type or float64, to float32 x, y and z. A depth that is not
  /// above 0 gives NaN.
  void points(Context& context, const ImageView& depth, const ImageView& target,
              const DepthOptions& options = {}) const;

 private:
  friend class detail::CameraState;

  std::shared_ptr<detail::CameraState> state_;
};

}  // namespace subtexel
