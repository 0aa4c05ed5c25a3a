// Memory that crosses between Python's array libraries and ours, without copies.
#include "arrays.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include <fmt/ranges.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"

namespace subtexel::python {
namespace {

nb::dlpack::dtype dlpack_type(Type type) {
  using Code = nb::dlpack::dtype_code;
  if (type == Type::bfloat16) return {static_cast<std::uint8_t>(Code::Bfloat), 16, 1};
  if (type == Type::boolean) return {static_cast<std::uint8_t>(Code::Bool), 8, 1};
  if (type == Type::complex64) return {static_cast<std::uint8_t>(Code::Complex), 64, 1};
  const char kind = name_of(type).front();
  const Code code = kind == 'f' ? Code::Float : (kind == 'i' ? Code::Int : Code::UInt);
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * size_of(type)), 1};
}

// The caller says where the array counts as being: pinned and managed memory serve either side.
std::optional<Array> import_array(nb::handle exporter, bool on_gpu) {
  nb::ndarray<nb::ro> owner;
  if (!nb::try_cast(exporter, owner, false)) return std::nullopt;
  const std::optional<Type> type = type_of(owner.dtype());
  if (!type) return std::nullopt;
  Array array{
      static_cast<std::byte*>(const_cast<void*>(owner.data())), *type, {}, {}, {}, false, owner};
  for (std::size_t axis = 0; axis < owner.ndim(); ++axis) {
    array.shape.push_back(owner.shape_ptr()[axis]);
    array.strides.push_back(owner.stride(axis) * size_of(*type));
  }
  if (on_gpu) array.gpu = owner.device_id();
  return array;
}

// Empty for a capsule from before DLPack 1.0, which has no flags. This uses the capsule up.
std::optional<bool> is_writable(nb::handle capsule) {
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned") == 0) return std::nullopt;
  nb::ndarray<> writable;
  return nb::try_cast(capsule, writable, false);
}

void describe_array(Array* array, std::uintptr_t address, std::string_view type_name, Numbers shape,
                    Numbers strides, std::int64_t stride_unit, std::optional<int> gpu) {
  for (std::int64_t& stride : strides) stride *= stride_unit;
  new (array) Array{reinterpret_cast<std::byte*>(address), from_name<Type>("dtype", type_name),
                    std::move(shape), std::move(strides), gpu};
}

struct Axis {
  int length;
  std::int64_t stride;
};

// `axes` has a letter of "nhwc" for each of the array's axes. Those that share `letter` merge.
Axis axis_of(const Array& array, std::string_view axes, char letter) {
  std::int64_t length = 1;
  std::int64_t stride = size_of(array.type);
  for (std::size_t index = axes.size(); index-- > 0;) {
    if (axes[index] != letter || array.shape.at(index) == 1) continue;
    if (length == 1) stride = array.strides.at(index);
    if (array.strides.at(index) != stride * length && length != 0) {
      throw Error(
          ErrorCode::invalid_argument,
          fmt::format(
              "the array of shape ({}) has gaps between its rows of points; make it contiguous",
              fmt::join(array.shape, ", ")));
    }
    length *= array.shape.at(index);
  }
  if (length > kMaxSide) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the shape ({}) is past the limit of {} an axis; split the array up",
                            fmt::join(array.shape, ", "), kMaxSide));
  }
  return {static_cast<int>(length), stride};
}

// Calls add(data, shape, strides, device) for each image, and returns their shape.
template <class Add>
Shape for_each_image(const Array& array, std::string_view axes, const Add& add) {
  const auto [images, rows, pixels, channels] =
      std::array{axis_of(array, axes, 'n'), axis_of(array, axes, 'h'), axis_of(array, axes, 'w'),
                 axis_of(array, axes, 'c')};
  const Shape shape{pixels.length, rows.length, channels.length};
  for (int index = 0; index < images.length; ++index) {
    add(array.data + index * images.stride, shape,
        Strides{rows.stride, pixels.stride, channels.stride},
        array.gpu ? Device::cuda(*array.gpu) : Device::cpu());
  }
  return shape;
}

Grids grids_in(const Array& array, std::string_view axes) {
  Grids grids;
  for_each_image(
      array, axes, [&](const std::byte* data, Shape shape, Strides strides, Device device) {
        const Points points = array.type == Type::float64
                                  ? Points(reinterpret_cast<const double*>(data), shape, strides)
                                  : Points(ImageView::strided(data, array.type, shape, strides));
        grids.points.push_back(points.on(device));
      });
  return grids;
}

// From the lowest address to just past the highest.
std::pair<std::intptr_t, std::intptr_t> addresses_of(const Array& array) {
  const auto origin = reinterpret_cast<std::intptr_t>(array.data);
  std::pair range(origin, origin + size_of(array.type));
  for (std::size_t axis = 0; axis < array.shape.size(); ++axis) {
    const std::int64_t reach = (array.shape[axis] - 1) * array.strides[axis];
    (reach < 0 ? range.first : range.second) += reach;
  }
  return range;
}

bool may_overlap(const Array& one, const Array& other) {
  const auto [begin, end] = addresses_of(one);
  return begin < addresses_of(other).second && addresses_of(other).first < end;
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

Typed<nb::any> allocate(const Context& context, const std::vector<std::size_t>& shape,
                        std::string_view type_name) {
  const auto type = from_name<Type>("dtype", type_name);
  double bytes = size_of(type);
  for (const std::size_t length : shape) bytes *= static_cast<double>(length);
  // Rows of this length get no padding, so the image is one block.
  constexpr int kRowBytes = 1 << 16;
  const auto rows = static_cast<int>(std::min<double>(bytes / kRowBytes + 1, kMaxSide));
  return hand_over<nb::array_api>(Image(context, Type::uint8, {kRowBytes, rows}), type, shape);
}

}  // namespace

std::optional<Type> type_of(nb::dlpack::dtype dtype) {
  for (const Type type : detail::kEnumerators<Type>) {
    if (dtype == dlpack_type(type)) return type;
  }
  return std::nullopt;
}

nb::tuple to_tuple(const Numbers& numbers) { return nb::tuple(nb::cast(numbers)); }

bool lies_within(const Array& array, std::intptr_t address, std::int64_t bytes) {
  if (std::ranges::find(array.shape, 0) != array.shape.end()) return true;
  const auto [begin, end] = addresses_of(array);
  return begin >= address && end - address <= bytes;
}

Images images_in(const Array& array, std::string_view axes) {
  Images images;
  if (axes.front() == 'n')
    images.views.reserve(
        static_cast<std::size_t>(std::min<std::int64_t>(array.shape.front(), kMaxSide)));
  images.shape = for_each_image(
      array, axes, [&](std::byte* data, Shape shape, Strides strides, Device device) {
        images.views.push_back(ImageView::strided(data, array.type, shape, strides).on(device));
      });
  return images;
}

ImageView image_in(const Array& array, std::string_view axes) {
  std::optional<ImageView> view;
  for_each_image(array, axes, [&](std::byte* data, Shape shape, Strides strides, Device device) {
    view = ImageView::strided(data, array.type, shape, strides).on(device);
  });
  return view.value();
}

void append_frames(nb::handle planes, std::vector<Frame>& frames) {
  const bool is_list = nb::isinstance<nb::list>(planes);
  const std::size_t count = is_list ? nb::len(planes) : 1;
  const auto views = [&](std::size_t plane) -> const std::vector<ImageView>& {
    return nb::cast<const Images&>(is_list ? nb::object(planes[plane]) : nb::borrow(planes)).views;
  };
  const std::vector<ImageView>& first = views(0);
  if (count == 1) return static_cast<void>(frames.insert(frames.end(), first.begin(), first.end()));
  const std::vector<ImageView>& second = views(1);
  const std::vector<ImageView>& last = views(count - 1);
  if (second.size() != first.size() || last.size() != first.size())
    throw nb::value_error("the planes are batches of different lengths; give them one length");
  for (std::size_t index = 0; index < first.size(); ++index) {
    frames.push_back(count == 2 ? Frame(first[index], second[index])
                                : Frame(first[index], second[index], last[index]));
  }
}

NumPyArray to_numpy(Image image) {
  const ImageView view = image.view();
  std::vector shape{static_cast<std::size_t>(view.height()),
                    static_cast<std::size_t>(view.width())};
  if (view.channels() > 1) shape.push_back(static_cast<std::size_t>(view.channels()));
  return hand_over<nb::numpy>(std::move(image), view.type(), shape);
}

void bind_arrays(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Images>(module, "Images")
      .def_prop_ro("width", [](const Images& images) { return images.shape.width; })
      .def_prop_ro("height", [](const Images& images) { return images.shape.height; })
      .def_prop_ro("channels", [](const Images& images) { return images.shape.channels; });
  const nb::class_<Grids> grids(module, "Grids");
  nb::class_<Array>(module, "Array")
      .def("__init__", describe_array, "address"_a, "dtype"_a, "shape"_a, "strides"_a,
           "bytes_per_stride_unit"_a, "gpu"_a.none())
      .def_prop_ro("shape",
                   [](const Array& array) -> nb::typed<nb::tuple, int, nb::ellipsis> {
                     return to_tuple(array.shape);
                   })
      .def_prop_ro("dtype", [](const Array& array) { return name_of(array.type); })
      .def_prop_ro("address",
                   [](const Array& array) { return reinterpret_cast<std::uintptr_t>(array.data); })
      .def_ro("gpu", &Array::gpu)
      .def("may_overlap", may_overlap)
      .def("lies_within", lies_within)
      .def("images", images_in)
      .def("grids", grids_in);
  module.def("import_array", import_array, "exporter"_a, "on_gpu"_a);
  module.def("is_writable", is_writable);
  module.def("allocate", allocate);
}

}  // namespace subtexel::python
