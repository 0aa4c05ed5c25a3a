#include "subtexel/rig.hpp"

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "call/checks.hpp"
#include "engines/stereo/job.hpp"
#include "ops/cameras/checks.hpp"
#include "ops/cameras/rectification.hpp"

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

}  // namespace

Rig::Rig(const Camera& left_camera, const Camera& right_camera, const RigOptions& options)
    : cameras_(rectified(left_camera, right_camera, options)),
      q_(reprojection_of(cameras_[0].parameters().P.value(), cameras_[1].parameters().P.value())) {}

void Rig::rectify(Context& context, const ImageView& left, const ImageView& right,
                  const ImageView& left_target, const ImageView& right_target,
                  const WarpOptions& options) const {
  check_calibrated_size("rectify", left_camera().parameters(), left);
  check_calibrated_size("rectify", right_camera().parameters(), right);
  check_apart("rectify", {&right, 1}, {&left_target, 1});
  check_distinct("rectify", std::array{left_target, right_target});
  left_camera().undistort(context, left, left_target, options);
  right_camera().undistort(context, right, right_target, options);
}

void Rig::depth(Context& context, const ImageView& disparity, const ImageView& target) const {
  reproject("depth", context, *this, disparity, target, 1);
}

void Rig::points(Context& context, const ImageView& disparity, const ImageView& target) const {
  reproject("points", context, *this, disparity, target, 3);
}

}  // namespace subtexel::stereo
