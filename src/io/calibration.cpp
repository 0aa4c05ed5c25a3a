// What the keys of OpenCV's, ROS's, Middlebury's and KITTI's calibration files mean.
#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/ranges.h>

#include "base/algebra.hpp"
#include "io/calibration_fields.hpp"
#include "io/file.hpp"

namespace subtexel {
namespace io {
namespace {

using detail::fail;
using Numbers = std::vector<double>;
using Names = std::initializer_list<std::string_view>;

/// One camera's keys, such as K1 and D1, share a suffix. A value may go by any of several names.
class Keys {
 public:
  explicit Keys(const Fields& fields, std::string suffix = {})
      : fields_(fields), suffix_(std::move(suffix)) {}

  [[nodiscard]] const Fields::value_type* find(Names names) const {
    for (const std::string_view name : names) {
      const auto found = fields_.find(std::string(name) + suffix_);
      if (found != fields_.end()) return &*found;
    }
    return nullptr;
  }

  /// Empty if the key is absent. `counts` are the lengths that it may have; none means any.
  [[nodiscard]] Numbers numbers(Names names, std::initializer_list<std::size_t> counts = {}) const {
    const auto* field = find(names);
    if (field == nullptr) return {};
    Numbers values;
    for (const std::string& word : field->second) {
      const char* end = word.data() + word.size();
      const auto [stop, error] =
          std::from_chars(word.data() + (word[0] == '+' ? 1 : 0), end, values.emplace_back());
      if (stop != end || error != std::errc() || !std::isfinite(values.back()))
        fail(ErrorCode::file, "{} holds '{:.40}', which is not a finite number", field->first,
             word);
    }
    if (counts.size() != 0 && std::ranges::count(counts, values.size()) == 0)
      fail(ErrorCode::file, "{} has {} numbers; give {}", field->first, values.size(),
           fmt::join(counts, " or "));
    return values;
  }

  template <std::size_t Count>
  [[nodiscard]] std::optional<std::array<double, Count>> array(Names names) const {
    const Numbers values = numbers(names, {Count});
    if (values.empty()) return std::nullopt;
    std::array<double, Count> result{};
    std::ranges::copy(values, result.begin());
    return result;
  }

  template <std::size_t Count>
  [[nodiscard]] std::array<double, Count> required(Names names) const {
    if (const auto values = array<Count>(names)) return *values;
    fail(ErrorCode::file, "{}{} is missing; give the whole calibration", *names.begin(), suffix_);
  }

 private:
  const Fields& fields_;
  std::string suffix_;
};

const Names kMatrixNames{"camera_matrix", "K", "M", "k", "cameraMatrix", "CM", "mtx"};

void set_size(CameraParameters& camera, const Keys& keys) {
  const auto side = [](double value) {
    return static_cast<int>(std::clamp<double>(value, -1, kMaxSide + 1));
  };
  if (const auto size = keys.array<2>({"image_size", "imageSize", "S_rect_0"})) {
    camera.width = side((*size)[0]);
    camera.height = side((*size)[1]);
  }
  if (const auto width = keys.array<1>({"image_width", "width"})) camera.width = side((*width)[0]);
  if (const auto height = keys.array<1>({"image_height", "height"}))
    camera.height = side((*height)[0]);
}

CameraModel model_in(const Keys& keys) {
  const auto* field = keys.find({"distortion_model"});
  if (field == nullptr) {
    const bool fisheye = keys.numbers({"fisheye_model"}, {1}) == Numbers{1};
    return fisheye ? CameraModel::fisheye : CameraModel::pinhole;
  }
  const std::string name = fmt::to_string(fmt::join(field->second, " "));
  if (name == "plumb_bob" || name == "rational_polynomial") return CameraModel::pinhole;
  if (name == "equidistant" || name == "fisheye") return CameraModel::fisheye;
  fail(ErrorCode::file,
       "distortion_model '{:.40}' is unknown; use plumb_bob, rational_polynomial or equidistant",
       name);
}

Projection projection_from(const Numbers& m) {
  if (m.size() == 9) return {m[0], m[1], m[2], 0, m[3], m[4], m[5], 0, m[6], m[7], m[8], 0};
  Projection projection{};
  std::ranges::copy(m, projection.begin());
  return projection;
}

// OpenCV and ROS. Without a suffix, R is a rig's and not this camera's, unless there is a P too.
CameraParameters lens_camera(const Fields& fields, const std::string& suffix) {
  const Keys own(fields, suffix);
  CameraParameters camera{.K = own.required<9>(kMatrixNames), .model = model_in(Keys(fields))};
  const Names distortion{
      "distortion_coefficients", "D", "d", "distCoeffs", "dist_coeffs", "dist_coeff", "dist"};
  if (own.find(distortion) == nullptr)
    fail(ErrorCode::file,
         "distortion_coefficients (or D{}) is missing; give them, as zeros for none", suffix);
  camera.D = own.numbers(distortion);
  camera.R = own.array<9>({"rectification_matrix"});
  if (const Numbers p = own.numbers({"projection_matrix", "P", "p"}, {9, 12}); !p.empty()) {
    camera.P = projection_from(p);
    if (!camera.R) camera.R = own.array<9>({"R", "r"});
  }
  set_size(camera, Keys(fields));
  return camera;
}

CameraParameters rectified_camera(const Projection& p) {
  return {.K = detail::left_columns(p), .P = p};
}

// The right camera's centre is cam0's plus doffs, by that format's definition.
CameraParameters middlebury_camera(const Keys& keys, int index) {
  Matrix k = keys.required<9>({index == 0 ? "cam0" : "cam1"});
  if (const auto offset = keys.array<1>({"doffs"}); offset && index == 1)
    k[2] = keys.required<9>({"cam0"})[2] + (*offset)[0];
  Projection p = projection_from({k.begin(), k.end()});
  if (index == 1) p[3] = -k[0] * keys.required<1>({"baseline"})[0];
  CameraParameters camera = rectified_camera(p);
  set_size(camera, keys);
  return camera;
}

CameraParameters kitti_camera(const Keys& keys) {
  CameraParameters camera = rectified_camera(keys.required<12>({"P_rect_0", "P"}));
  set_size(camera, keys);
  return camera;
}

bool has_one_camera(const Fields& fields) { return Keys(fields).find(kMatrixNames) != nullptr; }

/// `index` is 0 for the left or only camera, and 1 for the right.
Camera camera_in(const Fields& fields, int index, bool grey) {
  const auto has = [&](Names names) { return Keys(fields).find(names) != nullptr; };
  if (has({"cam0", "cam1"})) return Camera(middlebury_camera(Keys(fields), index));
  if (has_one_camera(fields)) return Camera(lens_camera(fields, ""));
  if (Keys(fields, "1").find(kMatrixNames) != nullptr)
    return Camera(lens_camera(fields, std::to_string(index + 1)));
  if (has({"P0", "P_rect_00", "P3", "P_rect_03"})) {
    const bool colour = !grey && has({"P2", "P_rect_02", "P3", "P_rect_03"});
    return Camera(kitti_camera(Keys(fields, std::to_string(colour ? index + 2 : index))));
  }
  fail(ErrorCode::file,
       "there is no camera matrix (camera_matrix, K, M1, K1, cam0 or P0); give a calibration "
       "from OpenCV, ROS, Middlebury or KITTI");
}

// A wrong value in a file is the file's fault.
template <class Action>
auto reading(std::span<const std::filesystem::path> paths, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    std::vector<std::string> names(paths.begin(), paths.end());
    fail(ErrorCode::file, "cannot read '{}': {}", fmt::join(names, "', '"), error.what());
  }
}

}  // namespace
}  // namespace io

Camera read_camera(const std::filesystem::path& path) {
  return io::reading({&path, 1},
                     [&] { return io::camera_in(io::fields_of(io::load_file(path)), 0, false); });
}

stereo::Rig stereo::read_calibration(std::span<const std::filesystem::path> paths,
                                     const CalibrationOptions& options) {
  using namespace io;
  if (paths.empty()) detail::reject("read_calibration: no file was given; give one or more");
  std::vector<Camera> cameras;
  Fields shared;
  for (const std::filesystem::path& path : paths) {
    reading({&path, 1}, [&] {
      Fields fields = fields_of(load_file(path));
      if (has_one_camera(fields)) return cameras.push_back(camera_in(fields, 0, false));
      shared.merge(fields);
    });
  }
  return reading(paths, [&] {
    if (cameras.empty())
      cameras = {camera_in(shared, 0, options.kitti_gray),
                 camera_in(shared, 1, options.kitti_gray)};
    if (cameras.size() != 2)
      fail(ErrorCode::file,
           "the number of cameras is {}; give the left one's file and then the right's",
           cameras.size());
    return Rig(cameras[0], cameras[1],
               {Keys(shared).array<9>({"R"}), Keys(shared).array<3>({"T"})});
  });
}

}  // namespace subtexel
