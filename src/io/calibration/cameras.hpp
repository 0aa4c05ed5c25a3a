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

/// A point X of one frame is r X + t in the other.
struct Pose {
  Matrix r = detail::kIdentity;
  detail::Vector3 t = {};
};

struct FiledCamera {
  CameraParameters parameters;
  bool is_model_named = true;
  /// From a frame that the cameras share, such as their robot's, to this one's.
  std::optional<Pose> from_body = std::nullopt;
  std::optional<Pose> from_previous = std::nullopt;  ///< from the frame of the camera before it
};

/// Throws Error if there is none.
int camera_count(const Fields& fields);

/// Whether the fields are a whole camera, and need not be merged with other files'.
bool has_one_camera(const Fields& fields);

/// Whether cameras 2 and 3 are KITTI's colour pair.
bool has_kitti_colour(const Fields& fields);

/// `size` picks among the calibrations of a ZED. Throws Error or UnmetRequest.
FiledCamera camera_in(const Fields& fields, int index, const std::optional<ImageSize>& size);

inline Pose inverse_of(const Pose& pose) {
  const Matrix back = detail::transposed(pose.r);
  return {back, detail::times(back, detail::scaled(pose.t, -1))};
}

/// `first`, and then `second`.
inline Pose chained(const Pose& first, const Pose& second) {
  const detail::Vector3 moved = detail::times(second.r, first.t);
  return {detail::times(second.r, first.r),
          {moved[0] + second.t[0], moved[1] + second.t[1], moved[2] + second.t[2]}};
}

}  // namespace subtexel::io
