#include "call/filtering.hpp"

#include <optional>

#include "call/channels.hpp"
#include "engines/pointwise/job.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::detail {
namespace {

void run_premultiplied(ContextState& state, const StencilJob& job, const StencilKernel& kernel) {
  Batch floats = job.source;
  floats.type = Type::float32;
  floats.element_size = sizeof(float);
  const Temporary before(state, floats);
  const Temporary after(state, floats);
  StencilJob weighted{before.batch(), after.batch(), job.size, job.border, {}};
  with_element<TypeSet::filter>(job.source.type, [&](auto element) {
    const auto fill = [&](int c) { return to_float(job.fill_of<decltype(element)>(c)); };
    const int last = floats.channels - 1;
    for (int c = 0; c <= last; ++c)
      weighted.fill.bits[c] = bits_of(c == last ? fill(c) : fill(c) * fill(last));
  });
  run_job(state, StencilJob{job.source, before.batch(), 1, job.border, {}}, AlphaStep::premultiply);
  kernel(weighted);
  run_job(state, StencilJob{after.batch(), job.target, 1, job.border, {}},
          AlphaStep::unpremultiply);
}

void run_packed(ContextState& state, const Run& run, int first_channel,
                const Surroundings& surroundings, const StencilKernel& kernel) {
  StencilJob job{run.source, run.target, surroundings.size, surroundings.border,
                 colour_of(surroundings.fill, run.source.type, first_channel, run.source.channels)};
  std::optional<Temporary> source;
  std::optional<Temporary> target;
  if (!run.source.packed_rows()) {
    job.source = source.emplace(state, run.source).batch();
    run_job(state, ConvertJob{run.source, job.source});
  }
  if (!run.target.packed_rows()) job.target = target.emplace(state, run.target).batch();
  if (surroundings.alpha == Alpha::none) {
    kernel(job);
  } else {
    run_premultiplied(state, job, kernel);
  }
  if (target) run_job(state, ConvertJob{job.target, run.target});
}

}  // namespace

void filter_run(ContextState& state, const Run& run, const Surroundings& surroundings,
                const StencilKernel& kernel) {
  if (surroundings.alpha != Alpha::none || !goes_by_planes(run.source))
    return run_packed(state, run, 0, surroundings, kernel);
  if (surroundings.fill.values().size() == 1)
    return run_packed(state, split_channels(run), 0, surroundings, kernel);
  for (int c = 0; c < run.source.channels; ++c)
    run_packed(state, sliced_channels(run, c), c, surroundings, kernel);
}

}  // namespace subtexel::detail
