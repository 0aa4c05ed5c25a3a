#include "subtexel/camera.hpp"

#include <mutex>

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "base/plane.hpp"
#include "call/checks.hpp"
#include "ops/cameras/checks.hpp"
#include "ops/cameras/lens.hpp"
#include "subtexel/convert.hpp"
#include "subtexel/image.hpp"

namespace subtexel {
namespace detail {

class CameraState {
 public:
  explicit CameraState(CameraParameters parameters)
      : camera(std::move(parameters)), lens_(camera) {}

  void write_map(ContextState& cpu, const Batch& points) const {
    constexpr std::int64_t kWorkPerPixel = 64;
    cpu.for_each_band(1, points.height, 1, kWorkPerPixel * points.width * points.height,
                      [&](const Band& band, Arena&) {
                        for (int y = band.begin; y < band.end; ++y) {
                          for (int x = 0; x < points.width; ++x) {
                            const Point point = lens_.source_of(x, y);
                            element_at<float>(points, x, y, 0) = static_cast<float>(point.x);
                            element_at<float>(points, x, y, 1) = static_cast<float>(point.y);
                          }
                        }
                      });
  }

  std::shared_ptr<const Image> map_for(Context& context, const ImageView& target) {
    const Shape shape{target.width(), target.height(), 2};
    {
      const std::lock_guard lock(mutex_);
      for (const std::shared_ptr<const Image>& map : maps_) {
        if (map->view().shape() == shape && map->view().device() == context.device()) return map;
      }
    }
    auto map = std::make_shared<const Image>(new_map(context, shape));
    const std::lock_guard lock(mutex_);
    if (maps_.size() == kMostMaps) maps_.erase(maps_.begin());
    return maps_.emplace_back(std::move(map));
  }

  const CameraParameters camera;

 private:
  static constexpr std::size_t kMostMaps = 16;

  // On a GPU it is complete on return, so that any stream may read it.
  Image new_map(Context& context, Shape shape) const {
    ContextState& state = ContextState::of(context);
    Image map(Type::float32, shape);
    write_map(state, batch_of(map));
    if (!state.on_gpu()) return map;
    state.queue().run_aside([&] {
      Image uploaded(context, Type::float32, shape);
      copy(context, map, uploaded);
      context.synchronize();
      map = std::move(uploaded);
    });
    return map;
  }

  Lens lens_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<const Image>> maps_;  // oldest first
};

}  // namespace detail

using namespace detail;

Camera::Camera(CameraParameters parameters) {
  check_camera(parameters);
  state_ = std::make_shared<CameraState>(std::move(parameters));
}

const CameraParameters& Camera::parameters() const { return state_->camera; }

void Camera::write_map(const ImageView& points) const {
  ContextState cpu(1);
  check_output("write_map", points);
  check_device("write_map", cpu, "output", {&points, 1}, Device::cpu());
  if (points.type() != Type::float32 || points.channels() != 2) {
    reject("write_map: the output is {}, {}; give float32 with 2 channels", name_of(points.type()),
           describe(points.shape()));
  }
  state_->write_map(cpu, batch_of(points));
}

void Camera::undistort(Context& context, const ImageView& source, const ImageView& target,
                       const WarpOptions& options) const {
  undistort(context, {&source, 1}, {&target, 1}, options);
}

void Camera::undistort(Context& context, Views sources, Views targets,
                       const WarpOptions& options) const {
  check_outputs_of_any_type("undistort", sources, targets);
  if (targets.empty()) return;
  for (const ImageView& source : sources) check_calibrated_size("undistort", parameters(), source);
  const std::shared_ptr<const Image> map = state_->map_for(context, targets.front());
  const Points points(map->view());
  remap(context, sources, {&points, 1}, targets, options);
}

}  // namespace subtexel
