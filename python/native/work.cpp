#include "work.hpp"

#include <algorithm>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "axes.hpp"
#include "bindings.hpp"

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
  nb::object describe = interned("describe");
  nb::object describe_output = interned("describe_output");
  nb::object current_stream = interned("current_stream");
  nb::object keep_for_stream = interned("keep_for_stream");
  nb::object empty = interned("empty");
  nb::object of_kind = interned("of_kind");
};

nb::str place(std::optional<int> gpu) {
  return gpu ? nb::str("GPU {}").format(*gpu) : nb::str("the host");
}

const Array& array_in(nb::handle object) { return nb::cast<const Array&>(object); }

/// One operation. Its leading array decides the device, the stream and the result's kind.
class Work {
 public:
  Work(nb::handle name, nb::handle leader, nb::handle given_out, nb::handle stream)
      : leader_(nb::borrow(leader)),
        library_(hooks_.library_of(name, leader)),
        stream_(stream.is_none() ? nb::none() : hooks_.stream_handle(stream)),
        result_(nb::borrow(given_out)) {
    array = library_.attr(hooks_.describe)(name, leader, stream_);
    gpu_ = array_in(array).gpu;
    if (gpu_) {
      handle_ = stream.is_none() ? library_.attr(hooks_.current_stream)(*gpu_) : stream_;
      context = hooks_.gpu_context(*gpu_, handle_);
    } else if (stream.is_none()) {
      context = hooks_.cpu_context();
    } else {
      raise(PyExc_ValueError,
            "stream={0!r} was given, but the {1} is on the host; leave it out, or move the {1} to "
            "the GPU",
            stream, name);
    }
    use(name, library_, leader, array);
    if (given_out.is_none()) return;
    const nb::object library = library_for(hooks_.out, given_out);
    out = library.attr(hooks_.describe_output)(given_out, handle_);
    use(hooks_.out, library, given_out, out);
  }

  /// Another input, which may be on the host wherever the work is.
  nb::object parameter(nb::handle name, nb::handle value) { return describe(name, value, true); }

  /// Another image, on the leader's device.
  Images images(nb::handle name, nb::handle value, nb::handle layout) {
    const Array& memory = array_in(describe(name, value, false));
    return images_in(memory, axes_of(name, memory, layout));
  }

  nb::list each_image(nb::handle values, nb::handle layout) {
    nb::list found;
    for (const nb::handle value : values) {
      const nb::object name = nb::steal(PyUnicode_FromFormat("images[%zu]", found.size()));
      try {
        Images entry = images(name, value, layout);
        if (entry.views.size() != 1)
          raise(PyExc_ValueError, "{} is a batch; give a list of single images", name);
        found.append(std::move(entry));
      } catch (const Error& error) {
        raise(PyExc_ValueError, "{}: {}", name, error.what());
      }
    }
    return found;
  }

  /// Checks `out`, or allocates the result.
  nb::object result(const Numbers& shape, std::string_view dtype) {
    if (out.is_none()) {
      const nb::object made =
          library_.attr(hooks_.empty)(context, to_tuple(shape), dtype, gpu_, stream_);
      result_ = made[0];
      return arrays_.emplace_back(made[1]);
    }
    const Array& given = array_in(out);
    if (name_of(given.type) != dtype)
      raise(PyExc_TypeError, "out has the type {}; give one of {}", name_of(given.type), dtype);
    if (given.shape != shape) {
      raise(PyExc_ValueError, "out has the shape {}; give one of {}", to_tuple(given.shape),
            to_tuple(shape));
    }
    return out;
  }

  /// The result, once the work has been done or queued.
  nb::object finish() {
    for (const auto& [library, values] : on_gpu_)
      library.attr(hooks_.keep_for_stream)(values, context, gpu_, handle_);
    return out.is_none() ? library_.attr(hooks_.of_kind)(leader_, result_) : result_;
  }

  nb::object array;
  nb::object context;
  nb::object out = nb::none();

 protected:
  const Hooks& hooks_ = Hooks::get();

 private:
  // Only arrays that are known by DLPack alone can be of one class, but on different devices.
  nb::object library_for(nb::handle name, nb::handle value) const {
    const bool alike = value.type().is(leader_.type()) && !array_in(array).owner.is_valid();
    return alike ? library_ : hooks_.library_of(name, value);
  }

  nb::object describe(nb::handle name, nb::handle value, bool may_be_on_host) {
    const nb::object library = library_for(name, value);
    nb::object memory = library.attr(hooks_.describe)(name, value, handle_);
    arrays_.push_back(memory);
    if (!may_be_on_host || array_in(memory).gpu) use(name, library, value, memory);
    return memory;
  }

  void use(nb::handle name, const nb::object& library, nb::handle value, nb::handle memory) {
    const std::optional<int> gpu = array_in(memory).gpu;
    if (gpu != gpu_) {
      raise(PyExc_ValueError,
            "{} is on {}, but the image is on {}; give an array on the image's device", name,
            place(gpu), place(gpu_));
    }
    if (!gpu) return;
    if (on_gpu_.empty() || !on_gpu_.back().first.is(library))
      on_gpu_.emplace_back(library, nb::list());
    on_gpu_.back().second.append(value);
  }

  nb::object leader_;
  nb::object library_;
  nb::object stream_;  // the handle of the one that was given, or None
  nb::object result_;
  nb::object handle_ = nb::int_(0);
  std::optional<int> gpu_;
  std::vector<nb::object> arrays_;                       // some own a copy of their pixels
  std::vector<std::pair<nb::object, nb::list>> on_gpu_;  // a library, and its arrays
};

using Size = std::pair<std::int64_t, std::int64_t>;  // width, height

/// Work that an image or a batch leads.
class Call : public Work {
 public:
  Call(nb::handle image, nb::handle layout, nb::handle given_out, nb::handle stream,
       nb::handle name)
      : Work(name, image, given_out, stream),
        axes(axes_of(name, array_in(array), layout)),
        source(nb::cast(images_in(array_in(array), axes))),
        layout_(nb::borrow(layout)) {}

  [[nodiscard]] std::optional<Size> size_of_out() const {
    if (out.is_none()) return std::nullopt;
    const Array& given = array_in(out);
    const std::string_view its_axes = axes_of(hooks_.out, given, layout_);
    return Size(given.shape[its_axes.find('w')], given.shape[its_axes.find('h')]);
  }

  [[nodiscard]] std::optional<std::string_view> dtype_of_out() const {
    return out.is_none() ? std::nullopt : std::optional(name_of(array_in(out).type));
  }

  /// The result, as images. What is not given is as in the image.
  Images target(std::optional<Size> size, std::optional<int> channels,
                std::optional<std::string_view> dtype) {
    const Array& input = array_in(array);
    std::string_view its_axes = axes;
    if (axes == "hw" && channels.value_or(1) != 1) its_axes = axes_with_channels(layout_);
    if (channels == 1 && axes.size() < 4 && !out.is_none() && array_in(out).shape.size() == 2)
      its_axes = "hw";
    const auto length = [&](char axis) -> std::int64_t {
      if (axis == 'c' && channels) return *channels;
      if (size && (axis == 'w' || axis == 'h')) return axis == 'w' ? size->first : size->second;
      return input.shape[axes.find(axis)];
    };
    Numbers shape(its_axes.size());
    std::transform(its_axes.begin(), its_axes.end(), shape.begin(), length);
    return images_in(array_in(result(shape, dtype.value_or(name_of(input.type)))), its_axes);
  }

  std::string_view axes;
  nb::object source;

 private:
  nb::object layout_;
};

}  // namespace

Context& context_of(nb::handle work) { return nb::cast<Context&>(nb::cast<Work&>(work).context); }

const Array& result_of(nb::handle work, const Numbers& shape, std::string_view dtype) {
  return array_in(nb::cast<Work&>(work).result(shape, dtype));
}

void bind_work(nb::module_& module) {
  using Any = nb::handle;
  const auto any = nb::arg().none();
  module.def("axes_of", axes_of, any, nb::arg(), any);
  nb::class_<Work>(module, "Work")
      .def(nb::init<Any, Any, Any, Any>(), any, any, any, any)
      .def_ro("array", &Work::array)
      .def_ro("context", &Work::context)
      .def_ro("out", &Work::out)
      .def("parameter", &Work::parameter, any, any)
      .def("images", &Work::images, any, any, any)
      .def("each_image", &Work::each_image, any, any)
      .def("result", &Work::result)
      .def("finish", &Work::finish);
  nb::class_<Call, Work>(module, "Call")
      .def(nb::init<Any, Any, Any, Any, Any>(), any, any, any, any, "name"_a = "image")
      .def_ro("axes", &Call::axes)
      .def_ro("source", &Call::source)
      .def("size_of_out", &Call::size_of_out)
      .def("dtype_of_out", &Call::dtype_of_out)
      .def("target", &Call::target, "size"_a = nb::none(), "channels"_a = nb::none(),
           "dtype"_a = nb::none());
}

}  // namespace subtexel::python
