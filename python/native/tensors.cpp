// The memory of torch tensors, read through their Python attributes, so that torch is not linked.
#include <algorithm>

#include "arrays.hpp"
#include "bindings.hpp"

namespace subtexel::python {
namespace {

class TensorReader {
 public:
  /// `types` maps torch's to their names. `refuse(name, tensor)` raises the error for a tensor.
  TensorReader(const nb::dict& types, nb::object strided, nb::object refuse)
      : strided_(std::move(strided)), refuse_(std::move(refuse)) {
    for (const auto [dtype, name] : types)
      types_.emplace_back(nb::borrow(dtype), to_enum<Type>({"dtype", name}));
  }

  [[nodiscard]] Array describe(nb::handle name, nb::handle tensor, nb::handle /*stream*/) const {
    const auto is = [&](const nb::object& property) { return tensor.attr(property).is(Py_True); };
    const nb::object dtype = tensor.attr(dtype_);
    const auto known = std::find_if(types_.begin(), types_.end(),
                                    [&](const auto& entry) { return entry.first.is(dtype); });
    const bool on_gpu = is(is_cuda_);
    if (known == types_.end() || is(requires_grad_) || !(on_gpu || is(is_cpu_)) ||
        !tensor.attr(layout_).is(strided_) || is(is_nested_) ||
        tensor.attr(is_neg_)().is(Py_True)) {
      refuse_(name, tensor);
    }
    Array array{reinterpret_cast<std::byte*>(nb::cast<std::uintptr_t>(tensor.attr(data_ptr_)())),
                known->second, numbers_in(tensor.attr(shape_), 1),
                numbers_in(tensor.attr(stride_)(), size_of(known->second)), std::nullopt};
    if (on_gpu) array.gpu = nb::cast<int>(tensor.attr(get_device_)());
    return array;
  }

 private:
  static Numbers numbers_in(const nb::object& values, int factor) {
    const auto tuple = nb::cast<nb::tuple>(values);
    Numbers numbers;
    numbers.reserve(tuple.size());
    for (const nb::handle value : tuple) numbers.push_back(nb::cast<std::int64_t>(value) * factor);
    return numbers;
  }

  std::vector<std::pair<nb::object, Type>> types_;
  nb::object strided_;
  nb::object refuse_;
  nb::object data_ptr_ = interned("data_ptr");
  nb::object dtype_ = interned("dtype");
  nb::object get_device_ = interned("get_device");
  nb::object is_cpu_ = interned("is_cpu");
  nb::object is_cuda_ = interned("is_cuda");
  nb::object is_neg_ = interned("is_neg");
  nb::object is_nested_ = interned("is_nested");
  nb::object layout_ = interned("layout");
  nb::object requires_grad_ = interned("requires_grad");
  nb::object shape_ = interned("shape");
  nb::object stride_ = interned("stride");
};

}  // namespace

void bind_tensors(nb::module_& module) {
  nb::class_<TensorReader>(module, "TensorReader")
      .def(nb::init<const nb::dict&, nb::object, nb::object>())
      .def("describe", &TensorReader::describe, nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace subtexel::python
