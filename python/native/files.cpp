#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "arrays.hpp"
#include "bindings.hpp"
#include "subtexel/io.hpp"

namespace subtexel::python {
namespace {

std::span<const std::byte> span_of(const nb::bytes& bytes) {
  return {static_cast<const std::byte*>(bytes.data()), bytes.size()};
}

std::vector<std::byte> vector_of(const nb::bytes& bytes) {
  const std::span<const std::byte> span = span_of(bytes);
  return {span.begin(), span.end()};
}

nb::object bytes_or_none(const std::vector<std::byte>& bytes) {
  return bytes.empty() ? nb::none() : nb::object(nb::bytes(bytes.data(), bytes.size()));
}

nb::object read_pixels(const nb::bytes& file, const nb::tuple& values) {
  const ReadOptions options{.orient = to_bool({"orient", values[0]}),
                            .color = to_enum<Color>({"color", values[1]}),
                            .max_pixels = to_int64({"max_pixels", values[2]}),
                            .draft = unless_none(to_int, {"draft", values[3]})};
  return to_numpy([&, content = span_of(file)] {
    const nb::gil_scoped_release released;
    return read(content, options);
  }());
}

nb::dict read_header(const nb::bytes& file) {
  const Metadata metadata = read_metadata(span_of(file));
  nb::dict fields;
  fields["format"] = metadata.format;
  fields["width"] = metadata.shape.width;
  fields["height"] = metadata.shape.height;
  fields["channels"] = metadata.shape.channels;
  fields["dtype"] = name_of(metadata.type);
  fields["depth"] = 8 * size_of(metadata.type);
  fields["orientation"] = metadata.orientation;
  fields["icc_profile"] = bytes_or_none(metadata.icc_profile);
  fields["exif"] = bytes_or_none(metadata.exif);
  return fields;
}

void write_pixels(const std::filesystem::path& path, const Images& image,
                  const nb::bytes& icc_profile, const nb::bytes& exif, const nb::tuple& values) {
  const WriteOptions options{
      .quality = to_int({"quality", values[0]}),
      .metadata = Metadata{.icc_profile = vector_of(icc_profile), .exif = vector_of(exif)},
      .background = unless_none(to_fill, {"background", values[1]})};
  const nb::gil_scoped_release released;
  write(path, image.views.at(0), options);
}

}  // namespace

void bind_files(nb::module_& module) {
  module.attr("MAX_PIXELS") = ReadOptions{}.max_pixels;
  module.def("read", read_pixels);
  module.def("read_metadata", read_header);
  module.def("write", write_pixels);
}

}  // namespace subtexel::python
