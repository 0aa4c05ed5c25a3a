#include "subtexel/convert.hpp"

#include <deque>

#include "base/fail.hpp"
#include "call/checks.hpp"
#include "call/formats.hpp"
#include "call/recoding.hpp"
#include "call/runs.hpp"
#include "call/transfer.hpp"
#include "engines/pointwise/job.hpp"
#include "runtime/scratch.hpp"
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
    run_job(state, ConvertJob{run.source, run.target, conversion_to(run.target.type)});
  });
}

/// Temporary frames on the context's device, with the shapes and types of `originals`.
class StandIns {
 public:
  StandIns(ContextState& state, std::span<const Frame> originals) {
    for (const Frame& original : originals) {
      const auto plane = [&](std::size_t index) {
        const ImageView& like = original.planes()[index];
        std::uint8_t* data = memory_.emplace_back(state, batch_of(like)).batch().data;
        return ImageView::interleaved(data, like.type(), like.shape()).on(state.device());
      };
      const std::size_t count = original.planes().size();
      frames.push_back(count == 1   ? Frame(plane(0))
                       : count == 2 ? Frame(plane(0), plane(1))
                                    : Frame(plane(0), plane(1), plane(2)));
    }
  }

  std::vector<Frame> frames;

 private:
  std::deque<Temporary> memory_;
};

void copy_planes(Context& context, Views sources, Views targets) {
  for (std::size_t index = 0; index < sources.size(); ++index)
    copy(context, sources[index], targets[index]);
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
  if (options.bits || options.packing || coding_of(options.source) != Coding::pixels ||
      coding_of(options.target) != Coding::pixels) {
    return convert(context, std::vector<Frame>(sources.begin(), sources.end()),
                   std::vector<Frame>(targets.begin(), targets.end()), options);
  }
  check_outputs_of_any_type("convert", sources, targets);
  for (std::size_t index = 0; index < sources.size(); ++index)
    check_conversion(sources[index], targets[index], options);
  convert_views("convert", ContextState::of(context), sources, targets,
                [&](Type type) { return conversion_for(options, type); });
}

void convert(Context& context, const Frame& source, const Frame& target,
             const ConvertOptions& options) {
  convert(context, std::span(&source, 1), std::span(&target, 1), options);
}

void convert(Context& context, std::span<const Frame> sources, std::span<const Frame> targets,
             const ConvertOptions& options) {
  using namespace detail;
  ContextState& state = ContextState::of(context);
  check_counts("convert", sources.size(), targets.size());
  check_known(options.matrix, options.range, options.chroma, options.siting, options.demosaic,
              options.packing.value_or(BitPacking::mipi));
  for (std::size_t index = 0; index < sources.size(); ++index)
    check_conversion(sources[index], targets[index], options);
  const std::vector<ImageView> read = planes_of(sources);
  const std::vector<ImageView> written = planes_of(targets);
  for (const ImageView& plane : written) check_output("convert", plane);
  check_distinct("convert", written);
  const auto [up, down] = check_crossing("convert", state, read, written);
  if (down) {
    const StandIns results(state, targets);
    convert_frames(state, sources, results.frames, options);
    copy_planes(context, planes_of(results.frames), written);
  } else if (up || may_overlap(read, written)) {
    const StandIns copies(state, sources);
    copy_planes(context, read, planes_of(copies.frames));
    convert_frames(state, copies.frames, targets, options);
  } else {
    convert_frames(state, sources, targets, options);
  }
}

void copy(Context& context, const ImageView& source, const ImageView& target) {
  using namespace detail;
  check_output("copy", target);
  check_alike("copy", source, target, "make them equal, or use convert() or resize()");
  convert_views("copy", ContextState::of(context), std::span(&source, 1), std::span(&target, 1),
                [](Type) { return Conversion{}; });
}

}  // namespace subtexel
