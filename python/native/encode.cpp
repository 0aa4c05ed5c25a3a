#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "file_batches.hpp"
#include "files.hpp"
#include "gil.hpp"
#include "io/encoder.hpp"
#include "runtime/context_state.hpp"
#include "work.hpp"

namespace subtexel::python {
namespace {

// `fields` is Python's Metadata.
Metadata metadata_from(nb::handle fields) {
  const auto bytes = [&](const char* name) {
    const nb::object value = fields.attr(name);
    return value.is_none() ? io::Bytes() : io::bytes_from(span_of(nb::bytes(value)));
  };
  const auto field = [&]<class T>(const char* name, T& value) {
    const nb::object given = fields.attr(name);
    if (given.is_none() || nb::try_cast(given, value)) return;
    throw nb::type_error(
        fmt::format("metadata.{} is not of the kind that read_metadata gives", name).c_str());
  };
  Metadata metadata{
      .icc_profile = bytes("icc_profile"), .exif = bytes("exif"), .xmp = bytes("xmp")};
  field("channels", metadata.shape.channels);
  field("orientation", metadata.orientation);
  field("resolution", metadata.resolution);
  field("extra_bands", metadata.extra_bands);
  field("no_data", metadata.no_data);
  field("palette", metadata.palette);
  return metadata;
}

// The list is empty, or has the one Metadata.
void make_options(WriteOptions* options, const AnyList& metadata, Keyword<"quality", int> quality,
                  OptionalKeyword<"subsampling", Subsampling> subsampling,
                  OptionalKeyword<"background", Fill> background) {
  new (options) WriteOptions{
      .quality = *quality,
      .metadata = metadata.empty() ? std::nullopt : std::optional(metadata_from(metadata[0])),
      .background = *background,
      .subsampling = *subsampling};
}

void write_image(const Work& work, const std::filesystem::path& path, const Images& image,
                 const WriteOptions& options) {
  without_gil([&] { write(work.context(), path, image.views.at(0), options); });
}

// The objects are made empty, so that the pool can fill them straight from pinned memory.
nb::typed<nb::list, nb::bytes> encode_images(const Work& work, const Images& images,
                                             const std::vector<WriteOptions>& options,
                                             Keyword<"format", std::string_view> format) {
  Context& context = work.context();
  const std::vector requests = io::requests_for(context, images.views, *format, options);
  nb::list results;
  for (std::size_t index = 0; index < requests.size(); ++index) results.append(nb::none());
  PyThreadState* thread = PyThreadState_Get();
  const auto deliver = [&](std::span<io::EncodedFile> files) {
    std::ranges::for_each(files, io::check_encoded);
    std::vector<char*> places;
    with_gil(thread, [&] {
      for (const io::EncodedFile& file : files) {
        const nb::object bytes =
            checked(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(file.size())));
        results[file.index] = bytes;
        places.push_back(PyBytes_AsString(bytes.ptr()));
      }
    });
    detail::ContextState::of(context).pool().for_each(files.size(), [&](std::size_t index) {
      files[index].copy_to(reinterpret_cast<std::byte*>(places[index]));
    });
  };
  without_gil([&] { io::encode_images(context, requests, deliver); });
  return results;
}

}  // namespace

void bind_encode(nb::module_& module) {
  define(nb::class_<WriteOptions>(module, "WriteOptions"), "__init__", make_options);
  module.def("write", write_image);
  define(module, "encode", encode_images);
}

}  // namespace subtexel::python
