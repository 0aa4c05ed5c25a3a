// The module itself: errors, contexts and facts about the machine.
#include <nanobind/stl/string.h>

#include "bindings.hpp"
#include "gil.hpp"

namespace subtexel::python {
namespace {

PyObject* exception_for(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument: return PyExc_ValueError;
    case ErrorCode::unsupported_type: return PyExc_TypeError;
    case ErrorCode::file: return PyExc_OSError;
    default: return PyExc_RuntimeError;
  }
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Interrupted&) {
    return;  // the signal handler's error is set
  } catch (const Error& error) {
    // A message may hold a path, which need not be UTF-8.
    PyErr_SetObject(exception_for(error.code()),
                    nb::steal(PyUnicode_DecodeFSDefault(error.what())).ptr());
  }
}

nb::typed<nb::dict, nb::str, nb::any> describe_machine() {
  const Info found = info();
  nb::list gpus;
  for (const GpuInfo& gpu : found.gpus) {
    nb::dict fields;
    fields["index"] = gpu.index;
    fields["name"] = gpu.name;
    fields["compute_capability"] = gpu.compute_capability;
    fields["memory_bytes"] = gpu.memory_bytes;
    gpus.append(fields);
  }
  nb::dict fields;
  fields["version"] = found.version;
  fields["vector_target"] = found.vector_target;
  fields["built_with_cuda"] = found.built_with_cuda;
  fields["gpus"] = gpus;
  return fields;
}

Context cpu_context(nb::typed<nb::handle, int> threads) {
  return Context::cpu(to_int({"threads", threads}));
}

void bind_runtime(nb::module_& module) {
  module.attr("VERSION") = version();
  module.def("info", describe_machine);
  nb::class_<Context>(module, "Context")
      .def_static("cpu", cpu_context, nb::arg("threads").none())
      .def_static("cuda", [](int device) { return Context::cuda(device); })
      .def("set_stream",
           [](Context& context, std::uintptr_t stream) {
             context.set_stream(reinterpret_cast<Stream>(stream));
           })
      .def("set_threads", &Context::set_threads)
      .def("synchronize", [](Context& context) { without_gil([&] { context.synchronize(); }); });
}

}  // namespace
}  // namespace subtexel::python

NB_MODULE(_native, module) {
  using namespace subtexel::python;
  // A daemon thread's contexts outlive the interpreter.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  bind_runtime(module);
  bind_arrays(module);
  bind_cameras(module);
  bind_convert(module);
  bind_encode(module);
  bind_files(module);
  bind_file_batches(module);
  bind_augment(module);
  bind_pipeline(module);
  bind_filters(module);
  bind_lut(module);
  bind_preprocess(module);
  bind_resize(module);
  bind_sampling(module);
  bind_stereo(module);
  bind_tensors(module);
  bind_vision(module);
  bind_work(module);
}
