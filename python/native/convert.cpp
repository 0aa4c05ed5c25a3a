#include "bindings.hpp"
#include "gil.hpp"
#include "work.hpp"

namespace subtexel::python {
namespace {

void make_options(ConvertOptions* options, Keyword<"source", Format> source,
                  Keyword<"target", Format> target, OptionalKeyword<"fill", double> fill,
                  Keyword<"matrix", YuvMatrix> matrix, Keyword<"range", YuvRange> range,
                  Keyword<"chroma", Chroma> chroma, OptionalKeyword<"bits", int> bits,
                  OptionalKeyword<"packing", BitPacking> packing,
                  Keyword<"demosaic", Demosaic> demosaic, Keyword<"siting", Siting> siting) {
  new (options) ConvertOptions{.source = *source,
                               .target = *target,
                               .fill = *fill,
                               .matrix = *matrix,
                               .range = *range,
                               .chroma = *chroma,
                               .bits = *bits,
                               .packing = *packing,
                               .demosaic = *demosaic,
                               .siting = *siting};
}

void convert_images(const Call& call, const Images& target, const ConvertOptions& options) {
  without_gil([&] { convert(call.context(), call.source.views, target.views, options); });
}

using Planes = nb::typed<nb::list, Images>;

void convert_planes(const Work& work, const Planes& source, const Planes& target,
                    const ConvertOptions& options) {
  std::vector<Frame> sources;
  std::vector<Frame> targets;
  append_frames(source, sources);
  append_frames(target, targets);
  without_gil([&] { convert(work.context(), sources, targets, options); });
}

}  // namespace

void bind_convert(nb::module_& module) {
  nb::class_<ConvertOptions> options(module, "ConvertOptions");
  define(options, "__init__", make_options);
  options.def_prop_ro("target_channels",
                      [](const ConvertOptions& self) { return channels_of(self.target); });
  options.def_prop_ro("is_packed",
                      [](const ConvertOptions& self) { return self.packing.has_value(); });
  // Bits that no packing has are refused later, by name.
  options.def("unpacked_width", [](const ConvertOptions& self, int width) {
    return self.packing ? std::max(width * 8 / std::max(self.bits.value_or(8), 8), 1) : width;
  });
  module.def("convert", convert_images);
  module.def("convert_planes", convert_planes);
}

}  // namespace subtexel::python
