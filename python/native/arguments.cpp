#include "arguments.hpp"

#include <array>
#include <utility>

#include <fmt/format.h>

#include "gil.hpp"

namespace subtexel::python {
namespace {

// A torch tensor can stand for a number. To convert or print one, torch reads it without a check.
void check_storage(Argument argument) {
  if (PyLong_Check(argument.value.ptr()) || PyFloat_Check(argument.value.ptr())) return;
  static nb::handle check;  // the GIL guards it, and it is never released
  if (!check) {
    check = nb::object(nb::module_::import_("subtexel._libraries").attr("check_storage")).release();
  }
  call_function(check, nb::str(argument.name), argument.value);
}

std::string spelled(Argument argument) {
  PyErr_Clear();
  check_storage(argument);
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
bool has_items(Argument argument) {
  const nb::handle value = argument.value;
  if (PyList_Check(value.ptr()) || PyTuple_Check(value.ptr())) return true;
  check_storage(argument);
  const bool sized = PySequence_Check(value.ptr()) != 0 && PySequence_Size(value.ptr()) >= 0;
  PyErr_Clear();
  return sized && !nb::isinstance<nb::str>(value);
}

template <class Rectangle, class Edge>
Rectangle to_rectangle(Argument argument, Edge (*to_edge)(Argument)) {
  if (!has_items(argument)) reject_type(argument, "(left, top, right, bottom)");
  std::array<Edge, 4> edges{};
  if (nb::len(argument.value) != edges.size()) {
    reject_value(argument, "does not have four values; give (left, top, right, bottom)");
  }
  std::string name = std::string(argument.name) + "[0]";
  for (std::size_t index = 0; index < edges.size(); ++index) {
    name[name.size() - 2] = "0123"[index];
    edges.at(index) = to_edge({name.c_str(), nb::object(argument.value[index])});
  }
  return {edges[0], edges[1], edges[2], edges[3]};
}

}  // namespace

std::int64_t to_int64(Argument argument) {
  check_storage(argument);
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

Side to_side(Argument argument) {
  const int pixels = to_int(argument);
  if (pixels >= 1 && pixels <= kMaxSide) return {pixels};
  throw nb::value_error(
      fmt::format("{}={} is out of range; give 1 to {}", argument.name, pixels, kMaxSide).c_str());
}

double to_double(Argument argument) {
  check_storage(argument);
  const double value = PyFloat_AsDouble(argument.value.ptr());
  if (PyErr_Occurred() != nullptr) reject_type(argument, "a number that a float holds");
  return value;
}

// Any text would count as true, "false" too, so only numbers that equal a bool pass.
bool to_bool(Argument argument) {
  check_storage(argument);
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
  if (!has_items(argument) || nb::len(argument.value) != 2) reject_type(argument, "(first, last)");
  return {to_double({argument.name, nb::object(argument.value[0])}),
          to_double({argument.name, nb::object(argument.value[1])})};
}

Window to_window(Argument argument) {
  if (!has_items(argument)) return to_int(argument);
  if (nb::len(argument.value) != 2) reject_type(argument, "an integer, or (width, height)");
  return {to_int({argument.name, nb::object(argument.value[0])}),
          to_int({argument.name, nb::object(argument.value[1])})};
}

Sigma to_sigma(Argument argument) {
  if (!has_items(argument)) return to_double(argument);
  if (nb::len(argument.value) != 2) reject_type(argument, "a number, or (x, y)");
  return {to_double({argument.name, nb::object(argument.value[0])}),
          to_double({argument.name, nb::object(argument.value[1])})};
}

std::vector<double> to_numbers(Argument argument) {
  if (!has_items(argument)) return {to_double(argument)};
  std::vector<double> values;
  values.reserve(4);
  for (const nb::handle item : argument.value) values.push_back(to_double({argument.name, item}));
  if (values.empty()) reject_value(argument, "is empty; give one value, or one for each channel");
  return values;
}

Fill to_fill(Argument argument) {
  return has_items(argument) ? Fill(to_numbers(argument)) : to_double(argument);
}

}  // namespace subtexel::python
