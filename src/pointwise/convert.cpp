#include "subtexel/convert.hpp"

#include <array>

#include "core/checks.hpp"
#include "core/fail.hpp"
#include "pointwise/engine.hpp"
#include "pointwise/transfer.hpp"
#include "subtexel/names.hpp"

namespace subtexel {
namespace detail {
namespace {

struct FormatTraits {
  int channels;
  bool blue_first;
};

// In the order of Format's enumerators.
constexpr std::array<FormatTraits, 5> kFormats{
    {{1, false}, {3, false}, {3, true}, {4, false}, {4, true}}};

FormatTraits traits_of(Format format) {
  check_known(format);
  return kFormats.at(static_cast<std::size_t>(format));
}

void check_format(std::string_view argument, Format format, const ImageView& view) {
  if (view.channels() == channels_of(format)) return;
  reject("convert: {}='{}' has {} channels, but that image is {}; name the format that it has",
         argument, name_of(format), channels_of(format), describe(view.shape()));
}

Conversion conversion_for(const ConvertOptions& options, Type target_type) {
  const FormatTraits source = traits_of(options.source);
  const FormatTraits target = traits_of(options.target);
  const double opaque =
      with_element(target_type, [](auto element) { return kFullScale<decltype(element)>; });
  return {.swap = source.channels > 1 && source.blue_first != target.blue_first,
          .alpha_bits = element_bits(target_type, options.fill.value_or(opaque))};
}

// `conversion_to(type)` gives the conversion for a target of that type.
template <class ConversionTo>
void convert_views(std::string_view operation, ContextState& state, Views sources, Views targets,
                   const ConversionTo& conversion_to) {
  if (sources.empty()) return;
  const bool up = state.on_gpu() && !state.locate(sources.front()).is_cuda();
  const bool down = state.on_gpu() && !up && !state.locate(targets.front()).is_cuda();
  check_device(operation, state, "input", sources, up ? Device::cpu() : state.device());
  check_device(operation, state, "output", targets, down ? Device::cpu() : state.device());
  if (up || down) {
    for (std::size_t index = 0; index < sources.size(); ++index) {
      (up ? upload : download)(state, batch_of(sources[index]), batch_of(targets[index]),
                               conversion_to(targets[index].type()));
    }
    return;
  }
  for_each_run(state, sources, targets, [&](const Run& run) {
    convert_batch(state, run.source, run.target, conversion_to(run.target.type));
  });
}

}  // namespace
}  // namespace detail

int channels_of(Format format) { return detail::traits_of(format).channels; }

void convert(Context& context, const ImageView& source, const ImageView& target,
             const ConvertOptions& options) {
  convert(context, std::span(&source, 1), std::span(&target, 1), options);
}

void convert(Context& context, std::span<const ImageView> sources,
             std::span<const ImageView> targets, const ConvertOptions& options) {
  using namespace detail;
  check_outputs("convert", sources, targets);
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const ImageView& source = sources[index];
    const ImageView& target = targets[index];
    check_format("source", options.source, source);
    check_format("target", options.target, target);
    if (source.width() != target.width() || source.height() != target.height()) {
      reject("convert: the input is {}x{} but the output is {}x{}; give them one size",
             source.width(), source.height(), target.width(), target.height());
    }
    if (options.fill) check_element("convert: fill", *options.fill, target.type());
  }
  convert_views("convert", ContextState::of(context), sources, targets,
                [&](Type type) { return conversion_for(options, type); });
}

void copy(Context& context, const ImageView& source, const ImageView& target) {
  using namespace detail;
  check_output("copy", target);
  if (source.shape() != target.shape() || source.type() != target.type()) {
    reject(
        "copy: the input is {} {} but the output is {} {}; make them equal, or use convert() "
        "or resize()",
        name_of(source.type()), describe(source.shape()), name_of(target.type()),
        describe(target.shape()));
  }
  convert_views("copy", ContextState::of(context), std::span(&source, 1), std::span(&target, 1),
                [](Type) { return Conversion{}; });
}

}  // namespace subtexel
