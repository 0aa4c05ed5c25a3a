#include "call/filtering.hpp"

#include <cstdlib>
#include <optional>

#include "engines/pointwise/job.hpp"

namespace subtexel::detail {
namespace {

Colour colour_of(const Fill& fill, const Batch& source, int first_channel) {
  const std::span<const double> values = fill.values();
  Colour colour{};
  for (int c = 0; c < source.channels; ++c) {
    const auto index = static_cast<std::size_t>(values.size() == 1 ? 0 : first_channel + c);
    colour.bits[c] = element_bits(source.type, values[index]);
  }
  return colour;
}

void run_premultiplied(ContextState& state, const StencilJob& job, const StencilKernel& kernel) {
  Batch floats = job.source;
  floats.type = Type::float32;
  floats.element_size = sizeof(float);
  const Temporary before(state, floats);
  const Temporary after(state, floats);
  StencilJob weighted{before.batch(), after.batch(), job.size, job.border, {}};
  with_filter_element(job.source.type, [&](auto element) {
    const auto fill = [&](int c) { return to_float(job.fill_of<decltype(element)>(c)); };
    const int last = floats.channels - 1;
    for (int c = 0; c <= last; ++c)
      weighted.fill.bits[c] = bits_of(c == last ? fill(c) : fill(c) * fill(last));
  });
  const auto step = state.on_gpu() ? alpha_step_on_gpu : alpha_step_on_cpu;
  step(state, {job.source, before.batch(), 1, job.border, {}}, AlphaStep::premultiply);
  kernel(weighted);
  step(state, {after.batch(), job.target, 1, job.border, {}}, AlphaStep::unpremultiply);
}

void run_packed(ContextState& state, const Run& run, int first_channel,
                const Surroundings& surroundings, const StencilKernel& kernel) {
  StencilJob job{run.source, run.target, surroundings.size, surroundings.border,
                 colour_of(surroundings.fill, run.source, first_channel)};
  std::optional<Temporary> source;
  std::optional<Temporary> target;
  if (!run.source.packed_rows()) {
    job.source = source.emplace(state, run.source).batch();
    convert_batch(state, run.source, job.source);
  }
  if (!run.target.packed_rows()) job.target = target.emplace(state, run.target).batch();
  if (surroundings.alpha == Alpha::none) {
    kernel(job);
  } else {
    run_premultiplied(state, job, kernel);
  }
  const std::string_view name = state.last_kernel;
  if (target) convert_batch(state, job.target, run.target);
  state.last_kernel = name;
}

Batch one_plane(Batch planes, int plane) {
  planes.data += plane * planes.plane_stride;
  planes.planes = 1;
  return planes;
}

}  // namespace

void for_each_job(ContextState& state, Views sources, Views targets,
                  const Surroundings& surroundings, const StencilKernel& kernel) {
  for_each_run(state, sources, targets, [&](const Run& run) {
    const Batch& source = run.source;
    const bool planar = source.channels > 1 && std::abs(source.pixel_stride) == source.element_size;
    if (surroundings.alpha != Alpha::none || (source.channels <= 4 && !planar))
      return run_packed(state, run, 0, surroundings, kernel);
    const Run planes{split_channels(source), split_channels(run.target)};
    if (surroundings.fill.values().size() == 1)
      return run_packed(state, planes, 0, surroundings, kernel);
    for (int c = 0; c < source.channels; ++c) {
      run_packed(state, {one_plane(planes.source, c), one_plane(planes.target, c)}, c, surroundings,
                 kernel);
    }
  });
}

}  // namespace subtexel::detail
