#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "bindings.hpp"
#include "subtexel/io.hpp"

namespace subtexel::python {
namespace {

using stereo::Rig;

void make_camera(Camera* camera, const Matrix& k, const std::vector<double>& d,
                 const std::optional<Matrix>& r, const std::optional<Projection>& p,
                 const nb::tuple& rest) {
  new (camera)
      Camera({k, d, r, p, to_enum<CameraModel>({"model", rest[0]}),
              unless_none(to_int, {"width", rest[1]}), unless_none(to_int, {"height", rest[2]})});
}

nb::tuple fields_of(const Camera& camera) {
  const auto& [k, d, r, p, model, width, height] = camera.parameters();
  return nb::make_tuple(k, d, r, p, name_of(model), width, height);
}

nb::object map_of(const Camera& camera, const nb::tuple& size) {
  Image points(Type::float32, {to_int({"width", size[0]}), to_int({"height", size[1]}), 2});
  camera.write_map(points);
  return to_numpy(std::move(points));
}

void undistort(const Camera& camera, Context& context, const Images& source, const Images& target,
               const nb::tuple& values) {
  const WarpOptions options = to_warp_options(values);
  const nb::gil_scoped_release released;
  camera.undistort(context, source.views, target.views, options);
}

void make_rig(Rig* rig, const Camera& left, const Camera& right, const std::optional<Matrix>& r,
              const std::optional<std::array<double, 3>>& t) {
  new (rig) Rig(left, right, {r, t});
}

void reproject(const Rig& rig, Context& context, const Images& disparity, const Images& target) {
  const auto operation = target.shape.channels == 3 ? &Rig::points : &Rig::depth;
  const nb::gil_scoped_release released;
  for (std::size_t i = 0; i < disparity.views.size(); ++i)
    (rig.*operation)(context, disparity.views[i], target.views.at(i));
}

Rig read_rig(const std::vector<std::filesystem::path>& paths, const nb::tuple& values) {
  return stereo::read_calibration(paths, {.kitti_gray = to_bool({"kitti_gray", values[0]})});
}

void write_ply(const std::filesystem::path& path, const Images& points, const Images& colors) {
  const nb::gil_scoped_release released;
  stereo::write_cloud(path, points.views.at(0), colors.views.at(0));
}

}  // namespace

void bind_cameras(nb::module_& module) {
  nb::class_<Camera>(module, "Camera")
      .def("__init__", make_camera, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
           nb::arg())
      .def_prop_ro("fields", fields_of)
      .def("map", map_of)
      .def("undistort", undistort);
  nb::class_<Rig>(module, "Rig")
      .def("__init__", make_rig, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none())
      .def_prop_ro("cameras",
                   [](const Rig& rig) {
                     return nb::make_tuple(Camera(rig.left_camera()), Camera(rig.right_camera()));
                   })
      .def_prop_ro("q", &Rig::Q)
      .def("reproject", reproject);
  module.def("read_camera", read_camera);
  module.def("read_calibration", read_rig);
  module.def("write_cloud", write_ply);
}

}  // namespace subtexel::python
