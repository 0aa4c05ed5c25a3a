#include "tensors.hpp"

#include <nanobind/stl/optional.h>

#include "base/types.hpp"
#include "bindings.hpp"
#include "gil.hpp"

namespace subtexel::python {
namespace {

/// DLPackExchangeAPI of major version 1, as far as it is used. Debian 12 packages the header
/// of DLPack 0.6, which does not have it. All other DLPack types are nanobind's.
struct ExchangeTable {
  std::uint32_t major;
  std::uint32_t minor;
  void* other_entries[4];
  int (*describe)(void* object, nb::dlpack::dltensor* tensor);
};

}  // namespace

TensorReader::TensorReader(nb::handle capsule, nb::object note_changes)
    : note_changes_(std::move(note_changes)) {
  if (!nb::isinstance<nb::capsule>(capsule)) return;
  const auto* table = static_cast<const ExchangeTable*>(nb::borrow<nb::capsule>(capsule).data());
  if (table->major == 1) describe_ = table->describe;
}

std::optional<Array> TensorReader::read(nb::handle tensor) const {
  Array array{};
  return read_into(tensor, array) ? std::optional(std::move(array)) : std::nullopt;
}

std::optional<Array> TensorReader::read_output(nb::handle tensor) const {
  std::optional<Array> array = read(tensor);
  if (array) call_function(note_changes_, nb::make_tuple(tensor));
  return array;
}

bool TensorReader::read_into(nb::handle tensor, Array& array) const {
  nb::dlpack::dltensor found;
  if (describe_ == nullptr || describe_(tensor.ptr(), &found) != 0) {
    PyErr_Clear();
    return false;
  }
  const bool on_gpu = found.device.device_type == nb::device::cuda::value;
  const std::optional<Type> type = type_of(found.dtype);
  if (!type || found.strides == nullptr ||
      !(on_gpu || found.device.device_type == nb::device::cpu::value)) {
    return false;
  }
  // Integers have no gradients, and each question to torch takes time.
  const bool has_gradient =
      !detail::traits_of(*type).is_integer && tensor.attr(requires_grad_).is(Py_True);
  if (has_gradient || call_method(tensor, is_neg_).is(Py_True)) return false;
  array.data = static_cast<std::byte*>(found.data) + found.byte_offset;
  array.type = *type;
  array.shape.assign(found.shape, found.shape + found.ndim);
  array.strides.assign(found.strides, found.strides + found.ndim);
  array.gpu = on_gpu ? std::optional(found.device.device_id) : std::nullopt;
  for (std::int64_t& stride : array.strides) stride *= size_of(*type);
  const nb::object storage = call_method(tensor, untyped_storage_);
  if (!fits_storage(tensor, storage, array)) return false;
  // Memory that torch only borrows cannot be resized.
  array.is_torchs = on_gpu && call_method(storage, resizable_).is(Py_True);
  return true;
}

// A storage can be resized under its views, which keep their shapes.
bool TensorReader::fits_storage(nb::handle tensor, nb::handle storage, const Array& array) const {
  const auto offset = nb::cast<std::int64_t>(call_method(tensor, storage_offset_));
  const auto start = reinterpret_cast<std::intptr_t>(array.data) - offset * size_of(array.type);
  // The length of an untyped storage counts bytes.
  return lies_within(array, start, static_cast<std::int64_t>(nb::len(storage)));
}

void bind_tensors(nb::module_& module) {
  nb::class_<TensorReader>(module, "TensorReader")
      .def(nb::init<nb::handle, nb::object>(), nb::arg("capsule").none(), nb::arg("note_changes"))
      .def("read", &TensorReader::read)
      .def("read_output", &TensorReader::read_output);
}

}  // namespace subtexel::python
