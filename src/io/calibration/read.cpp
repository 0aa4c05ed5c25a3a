// From calibration files and the caller's options to a Camera or a Rig.
#include <fmt/ranges.h>

#include "base/checks.hpp"
#include "base/warn.hpp"
#include "io/calibration/cameras.hpp"
#include "io/file.hpp"

namespace subtexel {
namespace io {
namespace {

using detail::fail;
using Paths = std::span<const std::filesystem::path>;

std::string names_of(Paths paths) {
  return fmt::format("'{}'",
                     fmt::join(std::vector<std::string>(paths.begin(), paths.end()), "', '"));
}

// Runs `action`, and adds the files' names to its errors. An UnmetRequest becomes an invalid
// argument. Any Error becomes a file error, since the values that caused it came from the files.
template <class Action>
auto reading(Paths paths, const Action& action) {
  try {
    return action();
  } catch (const UnmetRequest& request) {
    detail::reject("{}: {}", names_of(paths), request.what());
  } catch (const Error& error) {
    fail(ErrorCode::file, "cannot read {}: {}", names_of(paths), error.what());
  }
}

/// The cameras that some files describe. If any file holds exactly one camera, each such file gives
/// one, in order. The fields of all other files are merged, as for OpenCV's intrinsics and
/// extrinsics.
class Calibration {
 public:
  Calibration(Paths paths, std::optional<CameraModel> model, std::optional<ImageSize> size)
      : paths_(paths), model_(model), size_(size) {
    if (model) detail::check_known(*model);
    for (const int side : size.value_or(ImageSize{1, 1}))
      detail::check_between("calibration", "size", side, 1, kMaxSide);
    for (const std::filesystem::path& path : paths) {
      reading({&path, 1}, [&] {
        Fields fields = fields_of(load_file(path));
        if (!has_one_camera(fields)) return merged_.merge(fields);
        singles_.emplace_back(&path, std::move(fields));
      });
    }
    count_ = singles_.empty() ? reading(paths, [&] { return camera_count(merged_); })
                              : static_cast<int>(singles_.size());
  }

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] bool has_kitti_colour() const {
    return singles_.empty() && io::has_kitti_colour(merged_);
  }

  Camera camera(int index) {
    if (index < 0 || index >= count_) {
      detail::reject("{}: there is no camera {}; give 0 to {}", names_of(paths_), index,
                     count_ - 1);
    }
    FiledCamera filed = filed_camera(index);
    doubts_model_ |= !model_ && !filed.is_model_named && filed.parameters.D.size() == 4;
    return reading(paths_of(index), [&] { return Camera(as_requested(std::move(filed))); });
  }

  /// The transform from the left camera's frame to the right's. It is unset if the files give none.
  [[nodiscard]] stereo::RigOptions geometry(int left, int right) const {
    std::optional<Pose> pose = along_chain(std::min(left, right), std::max(left, right));
    if (pose && left > right) pose = inverse_of(*pose);
    const std::optional<Pose> to_left = filed_camera(left).from_body;
    const std::optional<Pose> to_right = filed_camera(right).from_body;
    if (!pose && to_left && to_right) pose = chained(inverse_of(*to_left), *to_right);
    if (!pose) return {};
    return {pose->r, pose->t};
  }

  void pass_on_doubts() const {
    if (!doubts_model_) return;
    detail::warn(
        "{}: four distortion coefficients are read as a pinhole's k1, k2, p1 and p2, but a fisheye "
        "has four too; give the model as fisheye or pinhole",
        names_of(paths_));
  }

 private:
  [[nodiscard]] Paths paths_of(int index) const {
    return singles_.empty() ? paths_ : Paths(singles_[unsigned(index)].first, 1);
  }

  [[nodiscard]] FiledCamera filed_camera(int index) const {
    return reading(paths_of(index), [&] {
      return singles_.empty() ? camera_in(merged_, index, size_)
                              : camera_in(singles_[unsigned(index)].second, 0, size_);
    });
  }

  [[nodiscard]] CameraParameters as_requested(FiledCamera filed) const {
    CameraParameters& camera = filed.parameters;
    if (model_ && filed.is_model_named && model_ != camera.model) {
      throw UnmetRequest(fmt::format("the camera's model is {}, not {}; leave the model out",
                                     name_of(camera.model), name_of(*model_)));
    }
    camera.model = model_.value_or(camera.model);
    if (!size_) return camera;
    const ImageSize own{camera.width.value_or((*size_)[0]), camera.height.value_or((*size_)[1])};
    if (own != size_) {
      throw UnmetRequest(fmt::format(
          "the camera was calibrated at {}, not {}; leave the size out, and use scaled()",
          fmt::join(own, "x"), fmt::join(*size_, "x")));
    }
    camera.width = own[0];
    camera.height = own[1];
    return camera;
  }

  // The transform from the frame of camera `index` - 1 to that of camera `index`. OpenCV's R and T
  // give it for index 1.
  [[nodiscard]] std::optional<Pose> step_to(int index) const {
    const Keys keys(merged_);
    if (index != 1 || !keys.has({"T"})) return filed_camera(index).from_previous;
    return reading(paths_, [&] {
      return Pose{keys.array<9>({"R"}).value_or(detail::kIdentity), keys.required<3>({"T"})};
    });
  }

  [[nodiscard]] std::optional<Pose> along_chain(int first, int last) const {
    Pose pose;
    for (int index = first + 1; index <= last; ++index) {
      const std::optional<Pose> step = step_to(index);
      if (!step) return std::nullopt;
      pose = chained(pose, *step);
    }
    return pose;
  }

  Paths paths_;
  std::optional<CameraModel> model_;
  std::optional<ImageSize> size_;
  std::vector<std::pair<const std::filesystem::path*, Fields>> singles_;
  Fields merged_;
  int count_ = 0;
  bool doubts_model_ = false;
};

}  // namespace
}  // namespace io

Camera read_camera(const std::filesystem::path& path) { return read_camera(path, {}); }

Camera read_camera(const std::filesystem::path& path, const ReadCameraOptions& options) {
  io::Calibration calibration({&path, 1}, options.model, options.size);
  const bool is_colour =
      calibration.has_kitti_colour() && (options.camera == 0 || options.camera == 1);
  const Camera camera = calibration.camera(options.camera + (is_colour ? 2 : 0));
  calibration.pass_on_doubts();
  return camera;
}

stereo::Rig stereo::read_calibration(std::span<const std::filesystem::path> paths,
                                     const CalibrationOptions& options) {
  using namespace io;
  if (paths.empty()) detail::reject("read_calibration: no file was given; give one or more");
  auto [left, right] = options.cameras;
  if (left == right)
    detail::reject("read_calibration: cameras=({0}, {0}) names one twice; give two", left);
  Calibration calibration(paths, options.model, options.size);
  if (calibration.count() == 1) {
    calibration.camera(0);  // An error in that camera is reported first.
    fail(
        ErrorCode::file,
        "cannot read {}: the number of cameras is 1; give the left one's file and then the right's",
        names_of(paths));
  }
  if (calibration.has_kitti_colour() && !options.kitti_gray &&
      std::minmax(left, right) == std::minmax(0, 1)) {
    left += 2;
    right += 2;
  }
  const std::array cameras{calibration.camera(left), calibration.camera(right)};
  RigOptions geometry = calibration.geometry(left, right);
  Rig rig = reading(paths, [&] { return Rig(cameras[0], cameras[1], geometry); });
  geometry.alpha = options.alpha;
  if (options.alpha) rig = Rig(cameras[0], cameras[1], geometry);
  calibration.pass_on_doubts();
  if (rig.Q()[14] < 0) {
    detail::warn(
        "{}: the second camera stands to the left of the first, so disparities are negative; the "
        "two are probably swapped",
        names_of(paths));
  }
  return rig;
}

}  // namespace subtexel
