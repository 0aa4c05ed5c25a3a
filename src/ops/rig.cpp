#include "subtexel/rig.hpp"

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "call/matching.hpp"
#include "call/sampling.hpp"
#include "ops/cameras/camera_state.hpp"
#include "ops/cameras/checks.hpp"
#include "ops/cameras/rectification.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::stereo {

using namespace detail;

namespace {

void reproject(std::string_view operation, Context& context, const Rig& rig,
               const ImageView& disparity, const ImageView& target, int channels) {
  ContextState& state = ContextState::of(context);
  if (disparity.type() != Type::float32) {
    fail(ErrorCode::unsupported_type, "{}: the disparity is {}; give float32 pixels", operation,
         name_of(disparity.type()));
  }
  if (disparity.channels() != 1)
    reject("{}: the disparity has {} channels; give one", operation, disparity.channels());
  check_calibrated_size(operation, rig.left_camera().parameters(), disparity);
  check_device(operation, state, "disparity", {&disparity, 1}, state.device());
  check_float_output(operation, state, target, {disparity.width(), disparity.height(), channels});
  check_apart(operation, {&disparity, 1}, {&target, 1});
  ReprojectJob job{batch_of(disparity), batch_of(target), {}};
  std::ranges::copy(rig.Q(), job.q);
  run_job(state, job);
}

/// A raw image, rectified into memory that lasts for the call.
class RectifiedEye {
 public:
  RectifiedEye(Context& context, const Camera& camera, const ImageView& raw)
      : pixels_(ContextState::of(context), batch_of(raw)),
        map_(CameraState::of(camera).map_for(context, CameraMap::sources, raw)) {
    const ImageView target = ImageView::interleaved(pixels_.batch().data, raw.type(), raw.shape());
    remap(context, raw, Points(map_->view()), target.on(context.device()),
          {.border = Border::constant});
  }

  [[nodiscard]] matching::Eye eye() const {
    return {.image = pixels_.batch(), .sensor_points = batch_of(*map_)};
  }

 private:
  Temporary pixels_;
  std::shared_ptr<const Image> map_;
};

void match_raw(Context& context, const Rig& rig, const Pairs& pair, const MatchOptions& options) {
  ContextState& state = ContextState::of(context);
  check_match(state, pair, options);
  check_calibrated_size("match", rig.left_camera().parameters(), pair.lefts[0]);
  check_calibrated_size("match", rig.right_camera().parameters(), pair.rights[0]);
  if (is_stacked(rig.left_camera().parameters().P.value(),
                 rig.right_camera().parameters().P.value())) {
    reject(
        "match: these cameras were rectified for matching along columns; give the Rig their R and "
        "T without any P");
  }
  const RectifiedEye left(context, rig.left_camera(), pair.lefts[0]);
  const RectifiedEye right(context, rig.right_camera(), pair.rights[0]);
  match_eyes(state, left.eye(), right.eye(), pair, 0, options);
}

}  // namespace

Rig::Rig(const Camera& left_camera, const Camera& right_camera, const RigOptions& options)
    : cameras_(rectified(left_camera, right_camera, options)),
      q_(reprojection_of(cameras_[0].parameters().P.value(), cameras_[1].parameters().P.value())) {}

Rig Rig::scaled(double factor) const {
  return {left_camera().scaled(factor), right_camera().scaled(factor)};
}

void Rig::rectify(Context& context, const ImageView& left, const ImageView& right,
                  const ImageView& left_target, const ImageView& right_target,
                  const WarpOptions& options) const {
  check_calibrated_size("rectify", left_camera().parameters(), left);
  check_calibrated_size("rectify", right_camera().parameters(), right);
  check_apart("rectify", {&right, 1}, {&left_target, 1});
  check_distinct("rectify", std::array{left_target, right_target});
  // The right pair must be refused before the left target is written.
  checked_warp("rectify", ContextState::of(context), {&right, 1}, {&right_target, 1}, options);
  left_camera().undistort(context, left, left_target, options);
  right_camera().undistort(context, right, right_target, options);
}

void Rig::match(Context& context, const ImageView& left, const ImageView& right,
                const ImageView& disparity, const MatchOptions& options) const {
  match_raw(context, *this, {{&left, 1}, {&right, 1}, {&disparity, 1}, {}}, options);
}

void Rig::match(Context& context, const ImageView& left, const ImageView& right,
                const ImageView& disparity, const ImageView& confidence,
                const MatchOptions& options) const {
  match_raw(context, *this, {{&left, 1}, {&right, 1}, {&disparity, 1}, {&confidence, 1}}, options);
}

void Rig::depth(Context& context, const ImageView& disparity, const ImageView& target) const {
  reproject("depth", context, *this, disparity, target, 1);
}

void Rig::points(Context& context, const ImageView& disparity, const ImageView& target) const {
  reproject("points", context, *this, disparity, target, 3);
}

}  // namespace subtexel::stereo
