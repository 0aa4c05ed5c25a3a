#include "subtexel/camera.hpp"

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "call/checks.hpp"
#include "call/geometry.hpp"
#include "engines/stereo/job.hpp"
#include "ops/cameras/camera_state.hpp"
#include "ops/cameras/checks.hpp"

namespace subtexel {

using namespace detail;

namespace {

void pass_lens(std::string_view operation, Context& context, const Lens& lens,
               const ImageView& source, const ImageView& target, int channels) {
  ContextState& state = ContextState::of(context);
  if (source.type() != Type::float32 && source.type() != Type::float64) {
    fail(ErrorCode::unsupported_type, "{}: the input is {}; give float32 or float64", operation,
         name_of(source.type()));
  }
  if (source.channels() != channels)
    reject("{}: the input has {} coordinates; give {}", operation, source.channels(), channels);
  check_views(operation, state, {&source, 1}, {&target, 1});
  check_output_type(operation, target, source.type());
  check_output_shape(operation, target, {source.width(), source.height(), channels == 2 ? 3 : 2});
  check_apart(operation, {&source, 1}, {&target, 1});
  run_job(state, LensJob{batch_of(source), batch_of(target), lens});
}

}  // namespace

Camera::Camera(CameraParameters parameters) {
  check_camera(parameters);
  state_ = std::make_shared<CameraState>(std::move(parameters));
}

const CameraParameters& Camera::parameters() const { return state_->camera; }

Camera Camera::scaled(double factor) const {
  if (!(factor > 0) || !std::isfinite(factor))
    reject("scaled: factor={} is out of range; give a number above 0", factor);
  CameraParameters camera = parameters();
  for (std::size_t axis = 0; axis < 2; ++axis) {
    std::optional<int>& side = axis == 0 ? camera.width : camera.height;
    double ratio = factor;
    if (side) {
      const double rounded = rounded_side(*side * factor);
      if (rounded > kMaxSide)
        reject("scaled: factor={} makes a side of {}; give at most {}", factor, rounded, kMaxSide);
      ratio = rounded / *side;
      side = static_cast<int>(rounded);
    }
    move_pixels(camera, axis, ratio, 0);
  }
  return Camera(std::move(camera));
}

void Camera::write_map(const ImageView& points) const {
  ContextState cpu(1);
  check_output("write_map", points);
  check_device("write_map", cpu, "output", {&points, 1}, Device::cpu());
  if (points.type() != Type::float32 || points.channels() != 2) {
    reject("write_map: the output is {}, {}; give float32 with 2 channels", name_of(points.type()),
           describe(points.shape()));
  }
  state_->write_map(cpu, CameraMap::sources, batch_of(points));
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
  const std::shared_ptr<const Image> map =
      state_->map_for(context, CameraMap::sources, targets.front());
  const Points points(map->view());
  remap(context, sources, {&points, 1}, targets, options);
}

void Camera::project(Context& context, const ImageView& points, const ImageView& pixels) const {
  pass_lens("project", context, state_->lens, points, pixels, 3);
}

void Camera::unproject(Context& context, const ImageView& pixels, const ImageView& points) const {
  pass_lens("unproject", context, state_->lens, pixels, points, 2);
}

void Camera::points(Context& context, const ImageView& depth, const ImageView& target,
                    const DepthOptions& options) const {
  ContextState& state = ContextState::of(context);
  if (!(options.scale > 0) || !std::isfinite(options.scale))
    reject("points: scale={} is out of range; give a number above 0", options.scale);
  if (depth.type() != Type::float64) check_pixel_type("points", depth.type());
  check_one_channel("points", "depth", depth);
  check_calibrated_size("points", parameters(), depth);
  check_device("points", state, "depth", {&depth, 1}, state.device());
  check_float_output("points", state, target, {depth.width(), depth.height(), 3});
  check_apart("points", {&depth, 1}, {&target, 1});
  const std::shared_ptr<const Image> rays = state_->map_for(context, CameraMap::rays, depth);
  run_job(state, DepthJob{batch_of(depth), batch_of(*rays), batch_of(target), options.scale});
}

}  // namespace subtexel
