// What the copies of a Camera share.
#pragma once

#include <mutex>

#include "ops/cameras/lens.hpp"
#include "runtime/context_state.hpp"
#include "subtexel/image.hpp"

namespace subtexel::detail {

/// The kinds of map that a camera caches. Each has two channels of float32, and NaN where the
/// camera sees nothing.
enum class CameraMap {
  sources,  ///< for each pixel of the undistorted view, its place in the camera's image
  rays,     ///< for each pixel of the camera's image, x and y of its ray where z is 1
};

class CameraState {
 public:
  explicit CameraState(CameraParameters parameters)
      : camera(std::move(parameters)), lens(lens_of(camera)), rays_of_view_(rays_of_view(camera)) {}

  static CameraState& of(const Camera& camera) { return *camera.state_; }

  void write_map(ContextState& cpu, CameraMap kind, const Batch& map) const;

  /// Returns the map with the size of `image`, on the context's device. The 16 newest maps are
  /// cached.
  std::shared_ptr<const Image> map_for(Context& context, CameraMap kind, const ImageView& image);

  const CameraParameters camera;
  const Lens lens;

 private:
  [[nodiscard]] Point map_at(CameraMap kind, double x, double y) const;
  Image new_map(Context& context, CameraMap kind, Shape shape) const;

  Matrix rays_of_view_;
  std::mutex mutex_;
  std::vector<std::pair<CameraMap, std::shared_ptr<const Image>>> maps_;  // oldest first
};

}  // namespace subtexel::detail
