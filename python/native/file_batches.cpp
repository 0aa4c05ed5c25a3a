#include "file_batches.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>

#include "bindings.hpp"
#include "files.hpp"
#include "work.hpp"

namespace subtexel::python {
namespace {

// `empty(shape, dtype)` gives a packed array on `device`, and its address.
void allocate_arrays(io::Arrivals arrivals, nb::handle empty, Device device, nb::list& images) {
  for (io::Arrival& arrival : arrivals) {
    if (arrival.failure) continue;
    const auto [width, height, channels] = arrival.shape;
    const nb::object made = call_function(
        empty,
        channels == 1 ? nb::make_tuple(height, width) : nb::make_tuple(height, width, channels),
        nb::cast(name_of(arrival.type)));
    images[arrival.index] = made[0];
    auto* data = reinterpret_cast<std::byte*>(nb::cast<std::uintptr_t>(made[1]));
    arrival.view = ImageView::interleaved(data, arrival.type, arrival.shape).on(device);
  }
}

// Gives the images, which on the host are NumPy's, and the failures.
std::pair<AnyList, AnyList> read_files(Context& context, const AnyList& files,
                                       const ReadOptions& options, nb::handle empty, bool goes_on) {
  const std::vector<FileSource> sources = sources_in(files);
  nb::list images;
  for (std::size_t index = 0; index < sources.size(); ++index) images.append(nb::none());
  std::vector<std::pair<std::size_t, Image>> on_host;
  Failures failures(goes_on);
  PyThreadState* thread = PyThreadState_Get();
  const auto allocate = [&](io::Arrivals arrivals) {
    with_gil(thread, [&] { allocate_arrays(arrivals, empty, context.device(), images); });
    return nullptr;
  };
  const auto deliver = [&](io::Arrivals arrivals) {
    for (io::Arrival& arrival : arrivals) {
      if (arrival.failure) failures.add(arrival.index, *arrival.failure);
      if (arrival.on_host) on_host.emplace_back(arrival.index, std::move(*arrival.on_host));
    }
  };
  const AnyList failed = failures.during([&] {
    io::read_files(context, sources, options, {.allocate = allocate, .deliver = deliver});
  });
  for (auto& [index, image] : on_host) images[index] = to_numpy(std::move(image));
  return {images, failed};
}

AnyList preprocess_files(const Work& work, const AnyList& files, const Images& targets,
                         const PreprocessOptions& options, const ReadOptions& reading,
                         bool goes_on) {
  const std::vector<FileSource> sources = sources_in(files);
  Failures failures(goes_on);
  return failures.during([&] {
    io::preprocess_files(work.context(), sources, targets.views, options, reading,
                         std::bind_front(&Failures::add, &failures));
  });
}

}  // namespace

std::vector<FileSource> sources_in(const AnyList& files) {
  std::vector<FileSource> sources;
  sources.reserve(files.size());
  for (const nb::handle file : files) {
    if (nb::isinstance<nb::bytes>(file)) {
      sources.emplace_back(span_of(nb::borrow<nb::bytes>(file)));
    } else if (PyMemoryView_Check(file.ptr())) {
      // The memoryview keeps its bytes in place after this buffer of it is released.
      Py_buffer view{};
      if (PyObject_GetBuffer(file.ptr(), &view, PyBUF_SIMPLE) != 0) throw nb::python_error();
      const std::span bytes(static_cast<const std::byte*>(view.buf),
                            static_cast<std::size_t>(view.len));
      PyBuffer_Release(&view);
      sources.emplace_back(bytes);
    } else {
      sources.emplace_back(nb::cast<std::filesystem::path>(file));
    }
  }
  return sources;
}

void bind_file_batches(nb::module_& module) {
  module.def("read_files", read_files);
  module.def("preprocess_files", preprocess_files);
  module.def("decode_counts", [] {
    const DecodeCounts counts = decode_counts();
    return std::pair(counts.on_gpu, counts.on_cpu);
  });
}

}  // namespace subtexel::python
