#include <tuple>

#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>

#include "bindings.hpp"
#include "gil.hpp"
#include "subtexel/io.hpp"
#include "work.hpp"

namespace subtexel::python {
namespace {

/// A NumPy array, and so on the host. Asking for DLPack's CPU device would refuse pinned memory.
using Values = nb::ndarray<nb::numpy, const float, nb::ndim<1>, nb::c_contig>;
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
  return without_gil([&] { return read_lut(content); });
}

void apply_tables(Call& call, const Lut& lut, Keyword<"filter", LutFilter> filter) {
  const LutOptions options{.filter = *filter};
  const Images target = call.target();
  without_gil([&] { apply_lut(call.context(), call.source.views, target.views, lut, options); });
}

void apply_levels(Call& call, const Images& levels, Keyword<"filter", LutFilter> filter) {
  std::ignore = *filter;  // Levels are not interpolated, but a wrong name is still an error.
  const Images target = call.target();
  without_gil(
      [&] { apply_lut(call.context(), call.source.views, target.views, levels.views.at(0)); });
}

}  // namespace

void bind_lut(nb::module_& module) {
  nb::class_<Lut>(module, "Lut")
      .def("__init__", make_lut, nb::arg("table_1d").none(), nb::arg("table_3d").none())
      .def_prop_ro("table_1d", [](const Lut& lut) { return view_of(lut, lut.table_1d()); })
      .def_prop_ro("table_3d", [](const Lut& lut) { return view_of(lut, lut.table_3d()); });
  module.def("read_lut", read_cube);
  define(module, "apply_lut", apply_tables);
  define(module, "apply_levels", apply_levels);
}

}  // namespace subtexel::python
