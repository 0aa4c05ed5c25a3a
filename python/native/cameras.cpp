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

void make_rig(Rig* rig, const Camera& left, const Camera& right, const std::optional<Matrix>& r,
              const std::optional<std::array<double, 3>>& t) {
  new (rig) Rig(left, right, {r, t});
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

Rig read_rig(const std::vector<std::filesystem::path>& paths,
             Keyword<"kitti_gray", bool> kitti_gray) {
  return stereo::read_calibration(paths, {.kitti_gray = *kitti_gray});
}

void write_ply(const std::filesystem::path& path, const Images& points, const Images& colors) {
  without_gil([&] { stereo::write_cloud(path, points.views.at(0), colors.views.at(0)); });
}

}  // namespace

void bind_cameras(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Camera> camera(module, "Camera");
  define(camera, "__init__", make_camera);
  define(camera, "map", map_of);
  camera.def_prop_ro("fields", fields_of).def("undistort", undistort);
  nb::class_<Rig>(module, "Rig")
      .def("__init__", make_rig, "left"_a, "right"_a, "r"_a.none(), "t"_a.none())
      .def_prop_ro("cameras", cameras_of, nb::rv_policy::move)
      .def_prop_ro("q", &Rig::Q)
      .def("reproject", reproject);
  module.def("read_camera", read_camera);
  define(module, "read_calibration", read_rig);
  module.def("write_cloud", write_ply);
}

}  // namespace subtexel::python
