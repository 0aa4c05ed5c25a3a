// One file on the host, its metadata, and the options of reading.
#include "files.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "arrays.hpp"
#include "bindings.hpp"
#include "file_batches.hpp"

namespace subtexel::python {
namespace {

nb::object bytes_or_none(const std::vector<std::byte>& bytes) {
  return bytes.empty() ? nb::none() : nb::object(nb::bytes(bytes.data(), bytes.size()));
}

void make_options(ReadOptions* options, Keyword<"orient", bool> orient,
                  Keyword<"color", Color> color, Keyword<"max_pixels", std::int64_t> max_pixels,
                  OptionalKeyword<"draft", int> draft, OptionalKeyword<"target", Format> target,
                  OptionalKeyword<"dtype", std::string_view> dtype, Keyword<"page", int> page,
                  Keyword<"palette", Palette> palette, Keyword<"damaged", Damaged> damaged) {
  const std::optional<std::string_view> type = *dtype;
  new (options)
      ReadOptions{.orient = *orient,
                  .color = *color,
                  .max_pixels = *max_pixels,
                  .draft = *draft,
                  .target = *target,
                  .type = type ? std::optional(from_name<Type>("dtype", *type)) : std::nullopt,
                  .page = *page,
                  .palette = *palette,
                  .damaged = *damaged};
}

// Gives convert(step(the bytes of the list's one file)), or None, and the failures.
template <class Step, class Convert>
std::pair<nb::object, AnyList> on_one_file(const AnyList& files, const Step& step,
                                           const Convert& convert) {
  const FileSource source = sources_in(files).at(0);
  std::optional<std::invoke_result_t<Step, io::ByteSpan>> result;
  Failures failures(false);
  const AnyList failed = failures.during([&] {
    const auto failure = io::failure_of([&] { result = io::with_image_file(source, step); });
    if (failure) failures.add(0, *failure);
  });
  return {result ? nb::cast(convert(std::move(*result))) : nb::none(), failed};
}

std::pair<nb::object, AnyList> read_pixels(const AnyList& files, const ReadOptions& options) {
  return on_one_file(
      files, [&](io::ByteSpan file) { return read(file, options); },
      [](Image image) { return to_numpy(std::move(image)); });
}

nb::dict fields_of(const Metadata& metadata) {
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
  fields["pages"] = metadata.pages;
  const auto [across, down] = metadata.resolution.value_or(Resolution());
  fields["resolution"] =
      metadata.resolution ? nb::object(nb::make_tuple(across, down)) : nb::none();
  fields["xmp"] = bytes_or_none(metadata.xmp);
  fields["extra_bands"] = metadata.extra_bands;
  fields["no_data"] = metadata.no_data;
  nb::list colors;
  for (const auto& [red, green, blue, alpha] : metadata.palette)
    colors.append(nb::make_tuple(red, green, blue, alpha));
  fields["palette"] = metadata.palette.empty() ? nb::none() : nb::object(nb::tuple(colors));
  return fields;
}

std::pair<nb::object, AnyList> read_header(const AnyList& files, const ReadOptions& options) {
  const MetadataOptions wanted{options.page, options.palette};
  return on_one_file(
      files, [&](io::ByteSpan file) { return read_metadata(file, wanted); }, fields_of);
}

}  // namespace

void bind_files(nb::module_& module) {
  module.attr("MAX_PIXELS") = ReadOptions{}.max_pixels;
  define(nb::class_<ReadOptions>(module, "ReadOptions"), "__init__", make_options);
  module.def("read", read_pixels);
  module.def("read_metadata", read_header);
}

}  // namespace subtexel::python
