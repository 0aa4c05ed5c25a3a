#include "work.hpp"

#include <algorithm>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "axes.hpp"
#include "bindings.hpp"
#include "gil.hpp"

namespace subtexel::python {
namespace {

using namespace nb::literals;

/// The package's own functions that this file calls, and the names of a Library's methods.
struct Hooks {
  static const Hooks& get() {
    static const Hooks* hooks = nullptr;  // the GIL guards it
    if (hooks == nullptr) hooks = new Hooks();
    return *hooks;
  }

  nb::object library_of = nb::module_::import_("subtexel._libraries").attr("library_of");
  nb::object stream_handle = nb::module_::import_("subtexel._streams").attr("stream_handle");
  nb::object cpu_context = nb::module_::import_("subtexel._runtime").attr("cpu_context");
  nb::object gpu_context = nb::module_::import_("subtexel._runtime").attr("gpu_context");
  nb::object out = interned("out");
  nb::object reader = interned("reader");
  nb::object describe = interned("describe");
  nb::object describe_output = interned("describe_output");
  nb::object current_stream = interned("current_stream");
  nb::object keep_for_stream = interned("keep_for_stream");
  nb::object stream_to_record = interned("stream_to_record");
  nb::object record_stream = interned("record_stream");
  nb::object empty = interned("empty");
  nb::object of_kind = interned("of_kind");
};

nb::str place(std::optional<int> gpu) {
  return gpu ? nb::str("GPU {}").format(*gpu) : nb::str("the host");
}

nb::object index_or_none(std::optional<int> gpu) {
  return gpu ? nb::object(nb::int_(*gpu)) : nb::object(nb::none());
}

void check_out(const Array& given, const Numbers& shape, std::string_view dtype) {
  if (name_of(given.type) != dtype)
    raise(PyExc_TypeError, "out has the type {}; give one of {}", name_of(given.type), dtype);
  if (given.shape != shape) {
    raise(PyExc_ValueError, "out has the shape {}; give one of {}", to_tuple(given.shape),
          to_tuple(shape));
  }
}

nb::object leader_of(nb::handle image, nb::handle name, bool takes_lists) {
  if (!takes_lists || !is_list_or_tuple(image)) return nb::borrow(image);
  if (nb::len(image) == 0) raise(PyExc_ValueError, "{} is an empty list; give at least one", name);
  return image[0];
}

}  // namespace

void check_one_size(std::size_t index, Shape own, Shape first) {
  if (own.width == first.width && own.height == first.height) return;
  raise(PyExc_ValueError,
        "images[{}] would become {}x{}, but images[0] {}x{}; a list gives one batch, so give both "
        "width and height, with options that keep that size",
        index, own.width, own.height, first.width, first.height);
}

Work::Work(nb::handle name, nb::handle leader, nb::handle given_out, nb::handle stream)
    : leader_(nb::borrow(leader)), stream_(nb::none()), result_(nb::borrow(given_out)) {
  const Hooks& hooks = Hooks::get();
  library_ = call_function(hooks.library_of, name, leader);
  if (!stream.is_none()) stream_ = call_function(hooks.stream_handle, stream);
  if (const nb::object reader = library_.attr(hooks.reader); !reader.is_none())
    tensors_ = &nb::cast<TensorReader&>(reader);
  std::optional<Array> plain = tensors_ != nullptr ? tensors_->read(leader) : std::nullopt;
  array = plain ? nb::cast(std::move(*plain))
                : call_method(library_, hooks.describe, name, leader, stream_);
  gpu_ = array_in(array).gpu;
  if (gpu_) {
    const nb::int_ gpu(*gpu_);
    handle_ = stream.is_none() ? call_method(library_, hooks.current_stream, gpu) : stream_;
    context_owner_ = call_function(hooks.gpu_context, gpu, handle_);
  } else if (stream.is_none()) {
    context_owner_ = call_function(hooks.cpu_context);
  } else {
    raise(PyExc_ValueError,
          "stream={0!r} was given, but the {1} is on the host; leave it out, or move the {1} to "
          "the GPU",
          stream, name);
  }
  context_ = &nb::cast<Context&>(context_owner_);
  use(name, library_, leader, array);
  if (given_out.is_none()) return;
  const nb::object library = library_for(hooks.out, given_out);
  plain =
      tensors_ != nullptr && library.is(library_) ? tensors_->read_output(given_out) : std::nullopt;
  out = plain ? nb::cast(std::move(*plain))
              : call_method(library, hooks.describe_output, given_out, handle_);
  use(hooks.out, library, given_out, out);
}

Typed<Array> Work::parameter(nb::handle name, nb::handle value) {
  return describe(name, value, true);
}

Images Work::images(nb::handle name, nb::handle value, nb::handle layout) {
  const Array& memory = array_in(describe(name, value, false));
  return images_in(memory, axes_of(name, memory, layout));
}

Images Work::each_image(nb::handle values, nb::handle layout) {
  Images found{};
  found.views.reserve(nb::len(values));
  Array memory{};
  for (const nb::handle value : values) {
    const bool alike = tensors_ != nullptr && value.type().is(leader_.type());
    std::optional<ImageView> view = alike ? plain_tensor(value, layout, memory) : std::nullopt;
    if (!view) view = entry_of_list(found.views.size(), value, layout);
    if (found.views.empty()) found.shape = view->shape();
    found.views.push_back(*view);
  }
  return found;
}

// A list has hundreds of these, so they get no Python objects of their own. Empty for anything
// amiss, which entry_of_list() then names.
std::optional<ImageView> Work::plain_tensor(nb::handle value, nb::handle layout,
                                            Array& memory) try {
  if (!tensors_->read_into(value, memory) || memory.gpu != gpu_ || memory.shape.size() > 3)
    return std::nullopt;
  const ImageView view = image_in(memory, axes_of(nb::none(), memory, layout));
  if (gpu_) keep(library_, value, memory);
  return view;
} catch (const std::exception&) {
  return std::nullopt;
}

ImageView Work::entry_of_list(std::size_t index, nb::handle value, nb::handle layout) {
  const nb::object name = nb::steal(PyUnicode_FromFormat("images[%zu]", index));
  try {
    const Images entry = images(name, value, layout);
    if (entry.views.size() != 1)
      raise(PyExc_ValueError, "{} is a batch; give a list of single images", name);
    return entry.views.front();
  } catch (const Error& error) {
    raise(PyExc_ValueError, "{}: {}", name, error.what());
  }
}

nb::object Work::allocate(const Numbers& shape, std::string_view dtype, nb::object& value) {
  const nb::object made =
      call_method(library_, Hooks::get().empty, context_owner_, to_tuple(shape),
                  nb::str(dtype.data(), dtype.size()), index_or_none(gpu_), stream_);
  value = made[0];
  return arrays_.emplace_back(made[1]);
}

Typed<Array> Work::second_result(const Numbers& shape, std::string_view dtype) {
  nb::object memory = allocate(shape, dtype, second_result_);
  second_result_ = call_method(library_, Hooks::get().of_kind, leader_, second_result_);
  return memory;
}

Typed<Array> Work::result(const Numbers& shape, std::string_view dtype) {
  if (out.is_none()) return allocate(shape, dtype, result_);
  check_out(array_in(out), shape, dtype);
  return nb::borrow(out);
}

Typed<Array> Work::second_out(nb::handle value, const Numbers& shape, std::string_view dtype) {
  const Hooks& hooks = Hooks::get();
  const nb::object library = library_for(hooks.out, value);
  nb::object memory = call_method(library, hooks.describe_output, value, handle_);
  use(hooks.out, library, value, memory);
  check_out(array_in(memory), shape, dtype);
  second_result_ = nb::borrow(value);
  return arrays_.emplace_back(std::move(memory));
}

Typed<nb::any> Work::finish() {
  const Hooks& hooks = Hooks::get();
  if (torch_.is_valid()) {
    const nb::object stream =
        call_method(torch_, hooks.stream_to_record, context_owner_, index_or_none(gpu_), handle_);
    for (const nb::object& tensor : allocated_by_torch_)
      call_method(tensor, hooks.record_stream, stream);
  }
  for (const auto& [library, values] : on_gpu_)
    call_method(library, hooks.keep_for_stream, values, context_owner_, index_or_none(gpu_),
                handle_);
  nb::object first =
      out.is_none() ? call_method(library_, hooks.of_kind, leader_, result_) : result_;
  if (!second_result_.is_valid()) return first;
  return nb::object(nb::make_tuple(first, second_result_));
}

// Only arrays that are known by DLPack alone can be of one class, but on different devices.
nb::object Work::library_for(nb::handle name, nb::handle value) const {
  const bool alike = value.type().is(leader_.type()) && !array_in(array).owner.is_valid();
  return alike ? library_ : call_function(Hooks::get().library_of, name, value);
}

nb::object Work::describe(nb::handle name, nb::handle value, bool may_be_on_host) {
  const nb::object library = library_for(name, value);
  nb::object memory = call_method(library, Hooks::get().describe, name, value, handle_);
  arrays_.push_back(memory);
  if (!may_be_on_host || array_in(memory).gpu) use(name, library, value, memory);
  return memory;
}

void Work::use(nb::handle name, const nb::object& library, nb::handle value, nb::handle memory) {
  const std::optional<int> gpu = array_in(memory).gpu;
  if (gpu != gpu_) {
    raise(PyExc_ValueError,
          "{} is on {}, but the image is on {}; give an array on the image's device", name,
          place(gpu), place(gpu_));
  }
  if (gpu) keep(library, value, array_in(memory));
}

void Work::keep(const nb::object& library, nb::handle value, const Array& memory) {
  if (memory.is_torchs) {
    torch_ = library;
    allocated_by_torch_.push_back(nb::borrow(value));
    return;
  }
  if (on_gpu_.empty() || !on_gpu_.back().first.is(library))
    on_gpu_.emplace_back(library, nb::list());
  on_gpu_.back().second.append(value);
}

Call::Call(nb::handle image, nb::handle layout, nb::handle given_out, nb::handle stream,
           nb::handle name, bool takes_lists)
    : Work(name, leader_of(image, name, takes_lists), given_out, stream),
      is_list(takes_lists && is_list_or_tuple(image)),
      axes(axes_of(name, array_in(array), layout)),
      source(is_list ? each_image(image, layout) : images_in(array_in(array), axes)),
      layout_(nb::borrow(layout)) {
  if (!is_list) return;
  const ImageView& first = source.views.front();
  for (std::size_t index = 1; index < source.views.size(); ++index) {
    const ImageView& own = source.views[index];
    if (own.type() == first.type() && own.channels() == first.channels()) continue;
    raise(own.type() == first.type() ? PyExc_ValueError : PyExc_TypeError,
          "images[{}] has {} channels of {}, but images[0] has {} of {}; give them the same", index,
          own.channels(), name_of(own.type()), first.channels(), name_of(first.type()));
  }
}

std::optional<Size> Call::size_of_out() const {
  if (out.is_none()) return std::nullopt;
  const Array& given = array_in(out);
  const bool is_stack_of_planes = is_list && axes == "hw" && given.shape.size() == 3;
  const std::string_view its_axes =
      is_stack_of_planes ? "nhw" : axes_of(Hooks::get().out, given, layout_);
  return Size(given.shape[its_axes.find('w')], given.shape[its_axes.find('h')]);
}

std::optional<std::string_view> Call::dtype_of_out() const {
  return out.is_none() ? std::nullopt : std::optional(name_of(array_in(out).type));
}

Images Call::target(std::optional<Size> size, std::optional<int> channels,
                    std::optional<std::string_view> dtype) {
  const Array& input = array_in(array);
  std::string_view its_axes = axes;
  if (axes == "hw" && channels.value_or(1) != 1) its_axes = axes_with_channels(layout_);
  if (channels == 1 && axes.size() < 4 && !out.is_none() && array_in(out).shape.size() == 2)
    its_axes = "hw";
  if (is_list) its_axes = its_axes == "hw" ? "nhw" : (its_axes == "chw" ? "nchw" : "nhwc");
  const auto length = [&](char axis) -> std::int64_t {
    if (axis == 'n') return std::ssize(source.views);
    if (axis == 'c' && channels) return *channels;
    if (size && (axis == 'w' || axis == 'h')) return axis == 'w' ? size->first : size->second;
    return input.shape[axes.find(axis)];
  };
  Numbers shape(its_axes.size());
  std::transform(its_axes.begin(), its_axes.end(), shape.begin(), length);
  return images_in(array_in(result(shape, dtype.value_or(name_of(input.type)))), its_axes);
}

void bind_work(nb::module_& module) {
  using Any = nb::handle;
  using Name = nb::typed<nb::handle, nb::str>;
  const auto layout = "layout"_a.none();
  const auto out = "out"_a.none();
  const auto stream = "stream"_a.none();
  const auto value = "value"_a.none();
  module.def("axes_of", axes_of, "name"_a, "array"_a, layout);
  nb::class_<Work>(module, "Work")
      .def(nb::init<Name, Any, Any, Any>(), "name"_a, "leader"_a.none(), out, stream)
      .def_ro("array", &Work::array)
      .def_ro("out", &Work::out)
      .def_prop_ro("context", &Work::context, nb::rv_policy::reference)
      .def("parameter", &Work::parameter, "name"_a, value)
      .def("images", &Work::images, "name"_a, value, layout)
      .def("each_image", &Work::each_image, "values"_a, layout)
      .def("result", &Work::result)
      .def("second_result", &Work::second_result)
      .def("second_out", &Work::second_out)
      .def("finish", &Work::finish);
  nb::class_<Call, Work>(module, "Call")
      .def(nb::init<Any, Any, Any, Any, Name, bool>(), "image"_a.none(), layout, out, stream,
           "name"_a = "image", "takes_lists"_a = false)
      .def_ro("axes", &Call::axes)
      .def_ro("source", &Call::source)
      .def("size_of_out", &Call::size_of_out)
      .def("dtype_of_out", &Call::dtype_of_out)
      .def("target", &Call::target, "size"_a = nb::none(), "channels"_a = nb::none(),
           "dtype"_a = nb::none());
}

}  // namespace subtexel::python
