#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "arrays.hpp"
#include "bindings.hpp"
#include "gil.hpp"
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

NumPyArray read_pixels(const nb::bytes& file, Keyword<"orient", bool> orient,
                       Keyword<"color", Color> color,
                       Keyword<"max_pixels", std::int64_t> max_pixels,
                       OptionalKeyword<"draft", int> draft) {
  const ReadOptions options{
      .orient = *orient, .color = *color, .max_pixels = *max_pixels, .draft = *draft};
  const std::span<const std::byte> content = span_of(file);
  return to_numpy(without_gil([&] { return read(content, options); }));
}

nb::typed<nb::dict, nb::str, nb::any> read_header(const nb::bytes& file) {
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
                  const nb::bytes& icc_profile, const nb::bytes& exif,
                  Keyword<"quality", int> quality, OptionalKeyword<"background", Fill> background) {
  const WriteOptions options{
      .quality = *quality,
      .metadata = Metadata{.icc_profile = vector_of(icc_profile), .exif = vector_of(exif)},
      .background = *background};
  without_gil([&] { write(path, image.views.at(0), options); });
}

}  // namespace

void bind_files(nb::module_& module) {
  module.attr("MAX_PIXELS") = ReadOptions{}.max_pixels;
  define(module, "read", read_pixels);
  module.def("read_metadata", read_header);
  define(module, "write", write_pixels);
}

}  // namespace subtexel::python
