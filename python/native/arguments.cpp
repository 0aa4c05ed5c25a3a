#include "arguments.hpp"

#include <array>
#include <utility>

#include <fmt/core.h>

namespace subtexel::python {
namespace {

std::string spelled(Argument argument) {
  PyErr_Clear();
  return fmt::format("{}={:.80}", argument.name, nb::repr(argument.value).c_str());
}

[[noreturn]] void reject_type(Argument argument, std::string_view wanted) {
  throw nb::type_error(
      fmt::format("{} has the wrong type; give {}", spelled(argument), wanted).c_str());
}

[[noreturn]] void reject_value(Argument argument, std::string_view fault) {
  throw nb::value_error(fmt::format("{} {}", spelled(argument), fault).c_str());
}

// Lists, tuples and arrays, but not arrays without axes, which count as numbers.
bool has_items(nb::handle value) {
  const bool sized = PySequence_Check(value.ptr()) != 0 && PySequence_Size(value.ptr()) >= 0;
  PyErr_Clear();
  return sized && !nb::isinstance<nb::str>(value);
}

template <class Rectangle, class Edge>
Rectangle to_rectangle(Argument argument, Edge (*to_edge)(Argument)) {
  if (!has_items(argument.value)) reject_type(argument, "(left, top, right, bottom)");
  std::array<Edge, 4> edges{};
  if (nb::len(argument.value) != edges.size()) {
    reject_value(argument, "does not have four values; give (left, top, right, bottom)");
  }
  for (std::size_t index = 0; index < edges.size(); ++index) {
    const std::string name = std::string(argument.name) + '[' + "0123"[index] + ']';
    edges.at(index) = to_edge({name.c_str(), nb::object(argument.value[index])});
  }
  return {edges[0], edges[1], edges[2], edges[3]};
}

}  // namespace

std::int64_t to_int64(Argument argument) {
  const nb::object whole = nb::steal(PyNumber_Index(argument.value.ptr()));
  if (!whole.is_valid() || PyBool_Check(argument.value.ptr())) reject_type(argument, "an integer");
  int overflow = 0;
  const std::int64_t value = PyLong_AsLongLongAndOverflow(whole.ptr(), &overflow);
  if (overflow != 0) reject_value(argument, "is out of range; give a value nearer to 0");
  return value;
}

int to_int(Argument argument) {
  const std::int64_t value = to_int64(argument);
  if (!std::in_range<int>(value)) {
    reject_value(argument, "is out of range; give a value nearer to 0");
  }
  return static_cast<int>(value);
}

double to_double(Argument argument) {
  const double value = PyFloat_AsDouble(argument.value.ptr());
  if (PyErr_Occurred() != nullptr) reject_type(argument, "a number that a float holds");
  return value;
}

// Any text would count as true, "false" too, so only numbers that equal a bool pass.
bool to_bool(Argument argument) {
  const double value = PyFloat_AsDouble(argument.value.ptr());
  if (value != 0 && value != 1) reject_type(argument, "True or False");
  return value == 1;
}

std::string_view to_text(Argument argument) {
  Py_ssize_t size = 0;
  const char* text = PyUnicode_AsUTF8AndSize(argument.value.ptr(), &size);
  if (text == nullptr) reject_type(argument, "its name as a string");
  return {text, static_cast<std::size_t>(size)};
}

Rect to_rect(Argument argument) { return to_rectangle<Rect>(argument, to_int); }

Box to_box(Argument argument) { return to_rectangle<Box>(argument, to_double); }

Domain to_domain(Argument argument) {
  if (!has_items(argument.value) || nb::len(argument.value) != 2)
    reject_type(argument, "(first, last)");
  return {to_double({argument.name, nb::object(argument.value[0])}),
          to_double({argument.name, nb::object(argument.value[1])})};
}

Window to_window(Argument argument) {
  if (!has_items(argument.value)) return to_int(argument);
  if (nb::len(argument.value) != 2) reject_type(argument, "an integer, or (width, height)");
  return {to_int({argument.name, nb::object(argument.value[0])}),
          to_int({argument.name, nb::object(argument.value[1])})};
}

Sigma to_sigma(Argument argument) {
  if (!has_items(argument.value)) return to_double(argument);
  if (nb::len(argument.value) != 2) reject_type(argument, "a number, or (x, y)");
  return {to_double({argument.name, nb::object(argument.value[0])}),
          to_double({argument.name, nb::object(argument.value[1])})};
}

std::vector<double> to_numbers(Argument argument) {
  if (!has_items(argument.value)) return {to_double(argument)};
  std::vector<double> values;
  values.reserve(4);
  for (const nb::handle item : argument.value) values.push_back(to_double({argument.name, item}));
  if (values.empty()) reject_value(argument, "is empty; give one value, or one for each channel");
  return values;
}

Fill to_fill(Argument argument) {
  return has_items(argument.value) ? Fill(to_numbers(argument)) : to_double(argument);
}

WarpOptions to_warp_options(const nb::tuple& values) {
  return {.inverse = to_bool({"inverse", values[0]}),
          .filter = to_enum<Filter>({"filter", values[1]}),
          .border = to_enum<Border>({"border", values[2]}),
          .fill = to_fill({"fill", values[3]}),
          .antialias = to_bool({"antialias", values[4]}),
          .alpha = to_enum<Alpha>({"alpha", values[5]}),
          .precision = to_enum<Precision>({"precision", values[6]}),
          .fetch = to_enum<Fetch>({"fetch", values[7]})};
}

}  // namespace subtexel::python
