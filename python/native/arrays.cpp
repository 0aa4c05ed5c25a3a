// Memory that crosses between Python's array libraries and ours, without copies.
#include "arrays.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include <fmt/ranges.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"

namespace subtexel::python {
namespace {

using Numbers = std::vector<std::int64_t>;
using Exported = nb::ndarray<nb::ro>;

struct Array {
  std::byte* data;
  Type type;
  Numbers shape;
  Numbers strides;  // bytes
  std::optional<int> gpu;
  Exported owner = {};
};

nb::dlpack::dtype dlpack_type(Type type) {
  const bool integer = type == Type::uint8 || type == Type::uint16;
  const auto code = integer ? nb::dlpack::dtype_code::UInt : nb::dlpack::dtype_code::Float;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * size_of(type)), 1};
}

std::optional<Array> import_array(nb::handle exporter) {
  Exported owner;
  if (!nb::try_cast(exporter, owner, false)) return std::nullopt;
  for (const Type type : {Type::uint8, Type::uint16, Type::float16, Type::float32}) {
    if (owner.dtype() != dlpack_type(type)) continue;
    Array array{static_cast<std::byte*>(const_cast<void*>(owner.data())), type, {}, {}, {}, owner};
    for (std::size_t axis = 0; axis < owner.ndim(); ++axis) {
      array.shape.push_back(owner.shape_ptr()[axis]);
      array.strides.push_back(owner.stride(axis) * size_of(type));
    }
    if (owner.device_type() != nb::device::cpu::value) array.gpu = owner.device_id();
    return array;
  }
  return std::nullopt;
}

void describe_array(Array* array, std::uintptr_t address, std::string_view type_name, Numbers shape,
                    Numbers strides, std::int64_t stride_unit, std::optional<int> gpu) {
  for (std::int64_t& stride : strides) stride *= stride_unit;
  new (array) Array{reinterpret_cast<std::byte*>(address), from_name<Type>("dtype", type_name),
                    std::move(shape), std::move(strides), gpu};
}

// `axes` has a letter of "nhwc" for each axis.
Images images_in(const Array& array, std::string_view axes) {
  const auto along = [&](const Numbers& numbers, char axis, std::int64_t absent) {
    const std::size_t index = axes.find(axis);
    return index == std::string_view::npos ? absent : numbers.at(index);
  };
  if (std::ranges::max(array.shape) > kMaxSide) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the shape ({}) is past the limit of {} an axis; split the array up",
                            fmt::join(array.shape, ", "), kMaxSide));
  }
  const auto length = [&](char axis) { return static_cast<int>(along(array.shape, axis, 1)); };
  const auto stride = [&](char axis) { return along(array.strides, axis, size_of(array.type)); };
  Images images{{length('w'), length('h'), length('c')}, {}};
  const Strides strides{stride('h'), stride('w'), stride('c')};
  const Device device = array.gpu ? Device::cuda(*array.gpu) : Device::cpu();
  for (int index = 0, count = length('n'); index < count; ++index) {
    images.views.push_back(
        ImageView::strided(array.data + index * stride('n'), array.type, images.shape, strides)
            .on(device));
  }
  return images;
}

template <class Framework>
nb::object hand_over(Image image, Type type, const std::vector<std::size_t>& shape) {
  const ImageView view = image.view();
  const Device device = view.device().value_or(Device::cpu());
  const nb::capsule owner(new Image(std::move(image)),
                          [](void* owned) noexcept { delete static_cast<Image*>(owned); });
  return nb::cast(nb::ndarray<Framework>(
      view.data(), shape.size(), shape.data(), owner, nullptr, dlpack_type(type),
      device.is_cuda() ? +nb::device::cuda::value : +nb::device::cpu::value, device.index()));
}

nb::object allocate(const Context& context, const std::vector<std::size_t>& shape,
                    std::string_view type_name) {
  const auto type = from_name<Type>("dtype", type_name);
  double bytes = size_of(type);
  for (const std::size_t length : shape) bytes *= static_cast<double>(length);
  // Rows of this length get no padding, so the image is one block.
  constexpr int kRowBytes = 1 << 16;
  const auto rows = static_cast<int>(std::min<double>(bytes / kRowBytes + 1, kMaxSide));
  return hand_over<nb::array_api>(Image(context, Type::uint8, {kRowBytes, rows}), type, shape);
}

nb::tuple shape_of(const Array& array) { return nb::tuple(nb::cast(array.shape)); }

}  // namespace

nb::object to_numpy(Image image) {
  const ImageView view = image.view();
  std::vector shape{static_cast<std::size_t>(view.height()),
                    static_cast<std::size_t>(view.width())};
  if (view.channels() > 1) shape.push_back(static_cast<std::size_t>(view.channels()));
  return hand_over<nb::numpy>(std::move(image), view.type(), shape);
}

void bind_arrays(nb::module_& module) {
  nb::class_<Images>(module, "Images").def_prop_ro("channels", [](const Images& images) {
    return images.shape.channels;
  });
  nb::class_<Array>(module, "Array")
      .def("__init__", describe_array, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg().none())
      .def_prop_ro("shape", shape_of)
      .def_prop_ro("dtype", [](const Array& array) { return name_of(array.type); })
      .def_ro("gpu", &Array::gpu)
      .def("images", images_in);
  module.def("import_array", import_array);
  module.def("allocate", allocate);
}

}  // namespace subtexel::python
