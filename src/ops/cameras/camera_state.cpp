#include "ops/cameras/camera_state.hpp"

#include "runtime/plain_stages.hpp"
#include "subtexel/convert.hpp"

namespace subtexel::detail {

Point CameraState::map_at(CameraMap kind, double x, double y) const {
  if (kind == CameraMap::sources) {
    const Vector3 ray = times(rays_of_view_, Vector3{x, y, 1});
    return lens.pixel_of({ray[0], ray[1], ray[2]});
  }
  const Ray ray = lens.ray_of({x, y});
  return ray.z > 0 ? Point{ray.x, ray.y} : Point{NAN, NAN};
}

void CameraState::write_map(ContextState& cpu, CameraMap kind, const Batch& map) const {
  constexpr std::int64_t kWorkPerPixel = 64;
  run_plainly(cpu, map, kWorkPerPixel, [&](PixelIndex at) {
    const Point point = map_at(kind, at.x, at.y);
    element_at<float>(map, at, 0) = static_cast<float>(point.x);
    element_at<float>(map, at, 1) = static_cast<float>(point.y);
  });
}

std::shared_ptr<const Image> CameraState::map_for(Context& context, CameraMap kind,
                                                  const ImageView& image) {
  constexpr std::size_t kMostMaps = 16;
  const Shape shape{image.width(), image.height(), 2};
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [its_kind, map] : maps_) {
      if (its_kind == kind && map->view().shape() == shape &&
          map->view().device() == context.device())
        return map;
    }
  }
  auto map = std::make_shared<const Image>(new_map(context, kind, shape));
  const std::lock_guard lock(mutex_);
  if (maps_.size() == kMostMaps) maps_.erase(maps_.begin());
  return maps_.emplace_back(kind, std::move(map)).second;
}

// On a GPU, this waits for the upload, so that any stream may read the map afterwards.
Image CameraState::new_map(Context& context, CameraMap kind, Shape shape) const {
  ContextState& state = ContextState::of(context);
  Image map(Type::float32, shape);
  write_map(state, kind, batch_of(map));
  if (!state.on_gpu()) return map;
  state.queue().run_aside([&] {
    Image uploaded(context, Type::float32, shape);
    copy(context, map, uploaded);
    context.synchronize();
    map = std::move(uploaded);
  });
  return map;
}

}  // namespace subtexel::detail
