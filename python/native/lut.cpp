#include <tuple>

#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>

#include "arrays.hpp"
#include "bindings.hpp"
#include "subtexel/io.hpp"

namespace subtexel::python {
namespace {

using Values = nb::ndarray<nb::numpy, const float, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
/// A LutTable's fields.
using Table = std::tuple<Values, std::array<float, 3>, std::array<float, 3>>;

std::optional<LutTable> copy_of(const std::optional<Table>& table) {
  if (!table) return std::nullopt;
  const auto& [values, min, max] = *table;
  return LutTable{{values.data(), values.data() + values.size()}, min, max};
}

// The array keeps the Lut alive.
std::optional<Table> view_of(const Lut& lut, const std::optional<LutTable>& table) {
  if (!table) return std::nullopt;
  return Table{Values(table->values.data(), {table->values.size()}, nb::find(lut)),
               table->domain_min, table->domain_max};
}

void make_lut(Lut* lut, const std::optional<Table>& table_1d,
              const std::optional<Table>& table_3d) {
  new (lut) Lut(copy_of(table_1d), copy_of(table_3d));
}

Lut read_cube(const nb::bytes& file) {
  const std::span content(static_cast<const std::byte*>(file.data()), file.size());
  const nb::gil_scoped_release released;
  return read_lut(content);
}

void apply_tables(Context& context, const Images& source, const Images& target, nb::handle lut,
                  const nb::tuple& values) {
  const LutOptions options{.filter = to_enum<LutFilter>({"filter", values[0]})};
  if (nb::isinstance<Lut>(lut)) {
    const auto& tables = nb::cast<const Lut&>(lut);
    const nb::gil_scoped_release released;
    apply_lut(context, source.views, target.views, tables, options);
  } else {
    const ImageView& levels = nb::cast<const Images&>(lut).views.at(0);
    const nb::gil_scoped_release released;
    apply_lut(context, source.views, target.views, levels);
  }
}

}  // namespace

void bind_lut(nb::module_& module) {
  nb::class_<Lut>(module, "Lut")
      .def("__init__", make_lut, nb::arg().none(), nb::arg().none())
      .def_prop_ro("table_1d", [](const Lut& lut) { return view_of(lut, lut.table_1d()); })
      .def_prop_ro("table_3d", [](const Lut& lut) { return view_of(lut, lut.table_3d()); });
  module.def("read_lut", read_cube);
  module.def("apply_lut", apply_tables);
}

}  // namespace subtexel::python
