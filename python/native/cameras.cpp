#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "gil.hpp"
#include "subtexel/io.hpp"
#include "work.hpp"

namespace subtexel::python {
namespace {

using stereo::Rig;

void make_camera(Camera* camera, const Matrix& k, const std::vector<double>& d,
                 const std::optional<Matrix>& r, const std::optional<Projection>& p,
                 Keyword<"model", CameraModel> model, OptionalKeyword<"width", int> width,
                 OptionalKeyword<"height", int> height) {
  new (camera)
      Camera({.K = k, .D = d, .R = r, .P = p, .model = *model, .width = *width, .height = *height});
}

// Pickles hold these, in this order.
auto fields_of(const Camera& camera) {
  const auto& [k, d, r, p, model, width, height] = camera.parameters();
  return std::tuple(k, d, r, p, name_of(model), width, height);
}

NumPyArray map_of(const Camera& camera, Keyword<"width", int> width,
                  Keyword<"height", int> height) {
  Image points(Type::float32, {*width, *height, 2});
  camera.write_map(points);
  return to_numpy(std::move(points));
}

void undistort(const Camera& camera, const Call& call, const Images& target,
               const WarpOptions& options) {
  without_gil([&] { camera.undistort(call.context(), call.source.views, target.views, options); });
}

template <class Scalable>
Scalable scaled_by(const Scalable& scalable, Keyword<"factor", double> factor) {
  return scalable.scaled(*factor);
}

void pass_lens(const Camera& camera, const Work& work, const Images& source, const Images& target) {
  const auto operation = target.shape.channels == 2 ? &Camera::project : &Camera::unproject;
  without_gil([&] {
    for (std::size_t i = 0; i < source.views.size(); ++i)
      (camera.*operation)(work.context(), source.views[i], target.views.at(i));
  });
}

void depth_to_points(const Camera& camera, const Work& work, const Images& depth,
                     const Images& target, Keyword<"scale", double> scale) {
  const DepthOptions options{.scale = *scale};
  without_gil([&] {
    for (std::size_t i = 0; i < depth.views.size(); ++i)
      camera.points(work.context(), depth.views[i], target.views.at(i), options);
  });
}

void make_rig(Rig* rig, const Camera& left, const Camera& right, const std::optional<Matrix>& r,
              const std::optional<std::array<double, 3>>& t,
              OptionalKeyword<"alpha", double> alpha) {
  new (rig) Rig(left, right, {r, t, *alpha});
}

void reproject(const Rig& rig, const Work& work, const Images& disparity, const Images& target) {
  const auto operation = target.shape.channels == 3 ? &Rig::points : &Rig::depth;
  without_gil([&] {
    for (std::size_t i = 0; i < disparity.views.size(); ++i)
      (rig.*operation)(work.context(), disparity.views[i], target.views.at(i));
  });
}

std::pair<Camera, Camera> cameras_of(const Rig& rig) {
  return {rig.left_camera(), rig.right_camera()};
}

using TwoIntegers = std::array<int, 2>;

Camera read_one_camera(const std::filesystem::path& path, const std::optional<TwoIntegers>& size,
                       OptionalKeyword<"model", CameraModel> model, Keyword<"camera", int> camera) {
  const ReadCameraOptions options{.model = *model, .size = size, .camera = *camera};
  return without_gil([&] { return read_camera(path, options); });
}

Rig read_rig(const std::vector<std::filesystem::path>& paths,
             const std::optional<TwoIntegers>& size, const TwoIntegers& cameras,
             Keyword<"kitti_gray", bool> kitti_gray, OptionalKeyword<"model", CameraModel> model,
             OptionalKeyword<"alpha", double> alpha) {
  const stereo::CalibrationOptions options{.kitti_gray = *kitti_gray,
                                           .model = *model,
                                           .size = size,
                                           .cameras = cameras,
                                           .alpha = *alpha};
  return without_gil([&] { return stereo::read_calibration(paths, options); });
}

void write_ply(const std::filesystem::path& path, const Images& points, const Images& colors) {
  without_gil([&] { stereo::write_cloud(path, points.views.at(0), colors.views.at(0)); });
}

}  // namespace

void bind_cameras(nb::module_& module) {
  nb::class_<Camera> camera(module, "Camera");
  define(camera, "__init__", make_camera);
  define(camera, "map", map_of);
  define(camera, "scaled", scaled_by<Camera>);
  define(camera, "points", depth_to_points);
  camera.def_prop_ro("fields", fields_of).def("undistort", undistort).def("pass_lens", pass_lens);
  nb::class_<Rig> rig(module, "Rig");
  define(rig, "__init__", make_rig);
  define(rig, "scaled", scaled_by<Rig>);
  rig.def_prop_ro("cameras", cameras_of, nb::rv_policy::move)
      .def_prop_ro("q", &Rig::Q)
      .def("reproject", reproject);
  define(module, "read_camera", read_one_camera);
  define(module, "read_calibration", read_rig);
  module.def("write_cloud", write_ply);
}

}  // namespace subtexel::python
