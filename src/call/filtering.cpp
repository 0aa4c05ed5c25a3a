#include "call/filtering.hpp"

#include "call/channels.hpp"
#include "call/packed_rows.hpp"

namespace subtexel::detail {
namespace {

void run_premultiplied(ContextState& state, const StencilJob& job, const StencilKernel& kernel) {
  const Batch floats = with_type(job.source, Type::float32);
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
  with_packed_rows(state, run, [&](const Run& packed) {
    const StencilJob job{
        packed.source, packed.target, surroundings.size, surroundings.border,
        colour_of(surroundings.fill, run.source.type, first_channel, run.source.channels)};
    surroundings.alpha == Alpha::none ? kernel(job) : run_premultiplied(state, job, kernel);
  });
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
