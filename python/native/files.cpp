// One file on the host, its metadata, and the options of reading.
#include "files.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "arrays.hpp"
#include "bindings.hpp"
#include "gil.hpp"

namespace subtexel::python {
namespace {

nb::object bytes_or_none(const std::vector<std::byte>& bytes) {
  return bytes.empty() ? nb::none() : nb::object(nb::bytes(bytes.data(), bytes.size()));
}

void make_options(ReadOptions* options, Keyword<"orient", bool> orient,
                  Keyword<"color", Color> color, Keyword<"max_pixels", std::int64_t> max_pixels,
                  OptionalKeyword<"draft", int> draft, OptionalKeyword<"target", Format> target,
                  OptionalKeyword<"dtype", std::string_view> dtype) {
  const std::optional<std::string_view> type = *dtype;
  new (options)
      ReadOptions{.orient = *orient,
                  .color = *color,
                  .max_pixels = *max_pixels,
                  .draft = *draft,
                  .target = *target,
                  .type = type ? std::optional(from_name<Type>("dtype", *type)) : std::nullopt};
}

NumPyArray read_pixels(const nb::bytes& file, const ReadOptions& options) {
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

}  // namespace

void bind_files(nb::module_& module) {
  module.attr("MAX_PIXELS") = ReadOptions{}.max_pixels;
  define(nb::class_<ReadOptions>(module, "ReadOptions"), "__init__", make_options);
  module.def("read", read_pixels);
  module.def("read_metadata", read_header);
}

}  // namespace subtexel::python
