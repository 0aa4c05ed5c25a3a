#include "subtexel/convert.hpp"

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "call/formats.hpp"
#include "call/transfer.hpp"
#include "engines/pointwise/job.hpp"
#include "subtexel/names.hpp"

namespace subtexel {
namespace detail {
namespace {

// `conversion_to(type)` gives the conversion for a target of that type.
template <class ConversionTo>
void convert_views(std::string_view operation, ContextState& state, Views sources, Views targets,
                   const ConversionTo& conversion_to) {
  const auto [up, down] = check_crossing(operation, state, sources, targets);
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

void convert(Context& context, const ImageView& source, const ImageView& target,
             const ConvertOptions& options) {
  convert(context, std::span(&source, 1), std::span(&target, 1), options);
}

void convert(Context& context, std::span<const ImageView> sources,
             std::span<const ImageView> targets, const ConvertOptions& options) {
  using namespace detail;
  if (coding_of(options.source) != Coding::pixels || coding_of(options.target) != Coding::pixels) {
    return convert(context, std::vector<Frame>(sources.begin(), sources.end()),
                   std::vector<Frame>(targets.begin(), targets.end()), options);
  }
  check_outputs("convert", sources, targets);
  for (std::size_t index = 0; index < sources.size(); ++index)
    check_conversion(sources[index], targets[index], options);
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
