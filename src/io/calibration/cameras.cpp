#include "io/calibration/cameras.hpp"

#include <cmath>

#include <fmt/ranges.h>

namespace subtexel::io {
namespace {

using detail::fail;

const Names kMatrixNames{"camera_matrix", "K", "M", "k", "cameraMatrix", "CM", "mtx"};

int side_from(double value) {
  return static_cast<int>(std::clamp<double>(value, -1, kMaxSide + 1));
}

Matrix matrix_from(double fx, double fy, double cx, double cy) {
  return {fx, 0, cx, 0, fy, cy, 0, 0, 1};
}

Projection projection_from(const Numbers& m) {
  if (m.size() == 9) return {m[0], m[1], m[2], 0, m[3], m[4], m[5], 0, m[6], m[7], m[8], 0};
  Projection projection{};
  std::ranges::copy(m, projection.begin());
  return projection;
}

void set_size(CameraParameters& camera, const Keys& keys) {
  // "resolution" is the image size in the formats that have "intrinsics" or a COLMAP model. In a
  // file with a camera matrix it is a key of the user's own, which may hold anything.
  const Names listed{"resolution"};
  const Names others{"image_size", "imageSize", "S_rect_0"};
  if (const auto size = keys.array<2>(
          keys.has({"intrinsics", "colmap_model"}) && !keys.has(kMatrixNames) ? listed : others)) {
    camera.width = side_from((*size)[0]);
    camera.height = side_from((*size)[1]);
  }
  if (const auto width = keys.array<1>({"image_width", "width"}))
    camera.width = side_from((*width)[0]);
  if (const auto height = keys.array<1>({"image_height", "height"}))
    camera.height = side_from((*height)[0]);
}

// ROS's CameraInfo calibrates the whole sensor, but its images may show only a region of interest,
// with binned pixels. This adapts the size and the matrices to those images.
void crop_and_bin(CameraParameters& camera, const Keys& keys) {
  for (const std::size_t axis : {0U, 1U}) {
    std::optional<int>& side = axis == 0 ? camera.width : camera.height;
    const double offset = keys.number_or_zero({axis == 0 ? "roi.x_offset" : "roi.y_offset"});
    const double length = keys.number_or_zero({axis == 0 ? "roi.width" : "roi.height"});
    const double bin = std::max(keys.number_or_zero({axis == 0 ? "binning_x" : "binning_y"}), 1.0);
    if (length > 0) side = side_from(length);
    if (side) side = side_from(*side / bin);
    detail::move_pixels(camera, axis, 1 / bin, -offset);
  }
}

std::optional<CameraModel> model_in(const Keys& keys) {
  const auto is_any = [](const std::string& name, Names names) {
    return std::ranges::count(names, name) > 0;
  };
  if (const std::string name = keys.text({"distortion_model"}); !name.empty()) {
    if (is_any(name, {"plumb_bob", "rational_polynomial", "radtan", "radial-tangential", "none"}))
      return CameraModel::pinhole;
    if (is_any(name, {"equidistant", "equi", "fisheye"})) return CameraModel::fisheye;
    fail(ErrorCode::file,
         "distortion_model '{:.40}' is unknown; use plumb_bob, rational_polynomial, radtan or "
         "equidistant",
         name);
  }
  const std::string flag = keys.text({"fisheye_model"});
  if (flag.empty()) return std::nullopt;
  if (is_any(flag, {"false", "False", "FALSE"})) return CameraModel::pinhole;
  const bool is_fisheye =
      is_any(flag, {"true", "True", "TRUE"}) || keys.number_or_zero({"fisheye_model"}) != 0;
  return is_fisheye ? CameraModel::fisheye : CameraModel::pinhole;
}

// Kalibr and EuRoC have no camera matrix, but list fx, fy, cx and cy under "intrinsics".
Matrix matrix_in(const Keys& keys) {
  if (keys.has(kMatrixNames) || !keys.has({"intrinsics"})) return keys.required<9>(kMatrixNames);
  if (const std::string model = keys.text({"camera_model"}); !model.empty() && model != "pinhole") {
    fail(ErrorCode::file,
         "camera_model '{:.40}' is not supported; calibrate as pinhole-radtan or pinhole-equi",
         model);
  }
  const auto [fx, fy, cx, cy] = keys.required<4>({"intrinsics"});
  return matrix_from(fx, fy, cx, cy);
}

std::optional<Pose> pose_in(const Keys& keys, Names names) {
  const Numbers m = keys.numbers(names, {12, 16});
  if (m.empty()) return std::nullopt;
  return Pose{{m[0], m[1], m[2], m[4], m[5], m[6], m[8], m[9], m[10]}, {m[3], m[7], m[11]}};
}

// A camera in the format of OpenCV, ROS, Kalibr or EuRoC. The key R is this camera's rectifying
// rotation only if it has a projection P too. Otherwise R is the rotation between a rig's cameras.
FiledCamera lens_camera(const Keys& own) {
  CameraParameters camera{.K = matrix_in(own)};
  const std::optional<CameraModel> model = model_in(own.common());
  camera.model = model.value_or(CameraModel::pinhole);
  const Names distortion{
      "distortion_coefficients", "D", "d", "distCoeffs", "dist_coeffs", "dist_coeff", "dist",
      "distortion_coeffs"};
  if (!own.has(distortion) && own.text({"distortion_model"}) != "none") {
    fail(ErrorCode::file,
         "distortion_coefficients (or {}) is missing; give them, as zeros for none",
         own.key_for("D"));
  }
  camera.D = own.numbers(distortion);
  camera.R = own.array<9>({"rectification_matrix"});
  if (const Numbers p = own.numbers({"projection_matrix", "P", "p"}, {9, 12}); !p.empty()) {
    camera.P = projection_from(p);
    if (!camera.R) camera.R = own.array<9>({"R", "r"});
  }
  set_size(camera, own.common());
  crop_and_bin(camera, own.common());
  const std::optional<Pose> to_body = pose_in(own, {"T_imu_cam", "T_BS"});
  return {camera, model.has_value(), to_body ? inverse_of(*to_body) : pose_in(own, {"T_cam_imu"}),
          pose_in(own, {"T_cn_cnm1"})};
}

// COLMAP's parameters are one or two focal lengths, the principal point, and OpenCV's distortion
// coefficients. COLMAP puts the centre of the first pixel at (0.5, 0.5) and OpenCV at (0, 0), so
// 0.5 is subtracted from the principal point.
FiledCamera colmap_camera(const Keys& keys) {
  struct Model {
    std::size_t focal_lengths;
    std::size_t coefficients;
  };
  const std::map<std::string, Model> models{{"SIMPLE_PINHOLE", {1, 0}},
                                            {"PINHOLE", {2, 0}},
                                            {"SIMPLE_RADIAL", {1, 1}},
                                            {"RADIAL", {1, 2}},
                                            {"OPENCV", {2, 4}},
                                            {"FULL_OPENCV", {2, 8}},
                                            {"SIMPLE_RADIAL_FISHEYE", {1, 1}},
                                            {"RADIAL_FISHEYE", {1, 2}},
                                            {"OPENCV_FISHEYE", {2, 4}}};
  const std::string name = keys.text({"colmap_model"});
  if (!models.contains(name))
    fail(ErrorCode::file,
         "COLMAP's model '{:.40}' is not supported; use FULL_OPENCV or OPENCV_FISHEYE", name);
  const auto [focals, coefficients] = models.at(name);
  const Numbers p = keys.numbers({"params"}, {focals + 2 + coefficients});
  if (p.empty()) fail(ErrorCode::file, "{} is missing", keys.key_for("params"));
  CameraParameters camera{
      .K = matrix_from(p[0], p[focals - 1], p[focals] - 0.5, p[focals + 1] - 0.5),
      .D = {p.end() - static_cast<std::ptrdiff_t>(coefficients), p.end()},
      .model = name.ends_with("FISHEYE") ? CameraModel::fisheye : CameraModel::pinhole};
  set_size(camera, keys);
  return {camera};
}

// Rodrigues's formula. The length of `axis` is the angle in radians.
Matrix rotation_about(const detail::Vector3& axis) {
  const double angle = detail::length_of(axis);
  if (angle == 0) return detail::kIdentity;
  const auto [x, y, z] = detail::scaled(axis, 1 / angle);
  const Matrix cross{0, -z, y, z, 0, -x, -y, x, 0};
  const Matrix twice = detail::times(cross, cross);
  Matrix rotation = detail::kIdentity;
  for (std::size_t i = 0; i < rotation.size(); ++i)
    rotation[i] += std::sin(angle) * cross[i] + (1 - std::cos(angle)) * twice[i];
  return rotation;
}

std::string zed_mode(const Fields& fields, const std::optional<ImageSize>& size) {
  constexpr std::pair<const char*, ImageSize> kModes[] = {
      {"2K", {2208, 1242}}, {"FHD1200", {1920, 1200}}, {"FHD", {1920, 1080}},
      {"HD", {1280, 720}},  {"SVGA", {960, 600}},      {"VGA", {672, 376}}};
  std::vector<std::string> sizes;
  for (const auto& [mode, sides] : kModes) {
    if (!fields.contains(fmt::format("LEFT_CAM_{}.fx", mode))) continue;
    if (size == sides) return mode;
    sizes.push_back(fmt::format("{}x{}", sides[0], sides[1]));
  }
  if (sizes.empty()) fail(ErrorCode::file, "it has none of a ZED's sections, such as LEFT_CAM_HD");
  throw UnmetRequest(fmt::format(
      "a ZED has a calibration for each size of one camera's images; give size as one of {}",
      fmt::join(sizes, ", ")));
}

FiledCamera zed_camera(const Fields& fields, int index, const std::optional<ImageSize>& size) {
  const std::string mode = zed_mode(fields, size);
  const Keys own(fields, fmt::format("{}_CAM_{}.", index == 0 ? "LEFT" : "RIGHT", mode));
  const auto value = [&](std::string_view name) { return own.required<1>({name})[0]; };
  FiledCamera camera{{.K = matrix_from(value("fx"), value("fy"), value("cx"), value("cy")),
                      .D = {value("k1"), value("k2"), own.number_or_zero({"p1"}),
                            own.number_or_zero({"p2"}), own.number_or_zero({"k3"})},
                      .width = size.value()[0],
                      .height = size.value()[1]}};
  if (own.number_or_zero({"k4"}) != 0)
    fail(ErrorCode::file, "{} belongs to an unknown lens model; give k1, k2, k3, p1 and p2",
         own.key_for("k4"));
  if (index == 0) return camera;
  const Keys stereo(fields, "STEREO.");
  const auto of_mode = [&](const std::string& name) {
    return stereo.number_or_zero({name + "_" + mode, name});
  };
  camera.from_previous = {
      rotation_about({of_mode("RX"), of_mode("CV"), of_mode("RZ")}),
      {-stereo.required<1>({"Baseline", "BaseLine"})[0], -of_mode("TY"), -of_mode("TZ")}};
  return camera;
}

FiledCamera rectified_camera(const Projection& p, const Keys& keys) {
  CameraParameters camera{.K = detail::left_columns(p), .P = p};
  set_size(camera, keys);
  return {camera};
}

// Middlebury defines doffs as the difference of the principal points: cx1 = cx0 + doffs.
FiledCamera middlebury_camera(const Keys& keys, int index) {
  Matrix k = keys.required<9>({index == 0 ? "cam0" : "cam1"});
  if (const auto offset = keys.array<1>({"doffs"}); offset && index == 1)
    k[2] = keys.required<9>({"cam0"})[2] + (*offset)[0];
  Projection p = projection_from({k.begin(), k.end()});
  if (index == 1) p[3] = -k[0] * keys.required<1>({"baseline"})[0];
  return rectified_camera(p, keys);
}

enum class Dialect { unknown, middlebury, one_camera, sections, suffixes, kitti, zed };

Keys section_of(const Fields& fields, int index) {
  return Keys(fields, fmt::format("cam{}.", index));
}

bool is_camera(const Keys& keys) {
  return keys.has(kMatrixNames) || keys.has({"intrinsics", "colmap_model"});
}

Dialect dialect_of(const Fields& fields) {
  const Keys keys(fields);
  if (keys.has({"cam0", "cam1"})) return Dialect::middlebury;
  if (keys.has(kMatrixNames)) return Dialect::one_camera;
  if (Keys(fields, "", "1").has(kMatrixNames)) return Dialect::suffixes;
  if (keys.has({"P0", "P_rect_00", "P3", "P_rect_03"})) return Dialect::kitti;
  if (is_camera(section_of(fields, 0))) return Dialect::sections;
  if (keys.has({"intrinsics"})) return Dialect::one_camera;
  const auto next = fields.lower_bound("LEFT_CAM_");
  return next != fields.end() && next->first.starts_with("LEFT_CAM_") ? Dialect::zed
                                                                      : Dialect::unknown;
}

}  // namespace

int camera_count(const Fields& fields) {
  const Dialect dialect = dialect_of(fields);
  if (dialect == Dialect::unknown) {
    fail(ErrorCode::file,
         "there is no camera matrix (camera_matrix, K, M1, K1, intrinsics, cam0 or P0); give a "
         "calibration from OpenCV, ROS, Kalibr, EuRoC, ZED, COLMAP, Middlebury or KITTI");
  }
  if (dialect == Dialect::one_camera) return 1;
  if (dialect != Dialect::sections) return dialect == Dialect::kitti ? 4 : 2;
  int count = 1;
  while (is_camera(section_of(fields, count))) ++count;
  return count;
}

bool has_one_camera(const Fields& fields) {
  return dialect_of(fields) != Dialect::unknown && camera_count(fields) == 1;
}

bool has_kitti_colour(const Fields& fields) {
  return dialect_of(fields) == Dialect::kitti &&
         Keys(fields).has({"P2", "P_rect_02", "P3", "P_rect_03"});
}

FiledCamera camera_in(const Fields& fields, int index, const std::optional<ImageSize>& size) {
  const Keys section = section_of(fields, index);
  const Keys numbered(fields, "", std::to_string(index));
  switch (dialect_of(fields)) {
    case Dialect::middlebury: return middlebury_camera(Keys(fields), index);
    case Dialect::sections:
      return section.has({"colmap_model"}) ? colmap_camera(section) : lens_camera(section);
    case Dialect::suffixes: return lens_camera(Keys(fields, "", std::to_string(index + 1)));
    case Dialect::kitti:
      return rectified_camera(numbered.required<12>({"P_rect_0", "P"}), numbered);
    case Dialect::zed: return zed_camera(fields, index, size);
    case Dialect::one_camera:
    case Dialect::unknown: break;
  }
  return lens_camera(Keys(fields));
}

}  // namespace subtexel::io
