// Python values to C++ ones. Unlike nanobind's own errors, these name the argument.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <nanobind/nanobind.h>

#include "subtexel/subtexel.hpp"

namespace subtexel::python {

namespace nb = nanobind;

/// `message` is for Python's str.format().
template <class... Values>
[[noreturn]] void raise(PyObject* exception, const char* message, const Values&... values) {
  PyErr_SetObject(exception, nb::str(message).format(values...).ptr());
  throw nb::python_error();
}

/// A name that is quick to look up.
inline nb::object interned(const char* name) { return nb::steal(PyUnicode_InternFromString(name)); }

inline bool is_list_or_tuple(nb::handle value) {
  return PyList_Check(value.ptr()) || PyTuple_Check(value.ptr());
}

/// A Python object that the stubs give the type of a T.
template <class T>
using Typed = nb::typed<nb::object, T>;

/// An image's width or height, from 1 to kMaxSide.
struct Side {
  int pixels;
};

struct Argument {
  const char* name;
  nb::handle value;
};

std::int64_t to_int64(Argument argument);
int to_int(Argument argument);
Side to_side(Argument argument);
double to_double(Argument argument);
bool to_bool(Argument argument);
std::string_view to_text(Argument argument);
Rect to_rect(Argument argument);
Box to_box(Argument argument);
Domain to_domain(Argument argument);
/// One number, or one for each channel.
std::vector<double> to_numbers(Argument argument);
Fill to_fill(Argument argument);
/// An integer, or (width, height).
Window to_window(Argument argument);
/// A number, or (x, y).
Sigma to_sigma(Argument argument);

}  // namespace subtexel::python
