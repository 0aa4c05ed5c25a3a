// What the keys of each calibration format mean.
#pragma once

#include <stdexcept>

#include "base/algebra.hpp"
#include "io/calibration/keys.hpp"

namespace subtexel::io {

using ImageSize = std::array<int, 2>;

/// The file is sound, but does not have what the caller's options ask for.
struct UnmetRequest : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A rigid transform: the point X of one coordinate frame is r X + t in the other.
struct Pose {
  Matrix r = detail::kIdentity;
  detail::Vector3 t = {};
};

struct FiledCamera {
  CameraParameters parameters;
  bool is_model_named = true;
  /// The transform into this camera's frame from one that all cameras share, such as their robot's.
  std::optional<Pose> from_body = std::nullopt;
  /// The transform into this camera's frame from that of the previous camera.
  std::optional<Pose> from_previous = std::nullopt;
};

/// The number of cameras that the fields describe. Throws Error if they describe none.
int camera_count(const Fields& fields);

/// Whether the fields describe exactly one camera. Such a file is not merged with other files.
bool has_one_camera(const Fields& fields);

/// Whether cameras 2 and 3 are KITTI's colour pair.
bool has_kitti_colour(const Fields& fields);

/// The camera at `index`. A ZED's file has a calibration for each image size, and `size` chooses
/// one. Throws Error or UnmetRequest.
FiledCamera camera_in(const Fields& fields, int index, const std::optional<ImageSize>& size);

inline Pose inverse_of(const Pose& pose) {
  const Matrix back = detail::transposed(pose.r);
  return {back, detail::times(back, detail::scaled(pose.t, -1))};
}

/// The transform that applies `first` and then `second`.
inline Pose chained(const Pose& first, const Pose& second) {
  const detail::Vector3 moved = detail::times(second.r, first.t);
  return {detail::times(second.r, first.r),
          {moved[0] + second.t[0], moved[1] + second.t[1], moved[2] + second.t[2]}};
}

}  // namespace subtexel::io
