#include "call/sampling.hpp"

#include <algorithm>
#include <deque>

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "base/fill.hpp"
#include "call/channels.hpp"
#include "call/checks.hpp"
#include "call/coarse_copy.hpp"
#include "call/holes.hpp"
#include "call/whole_pixels.hpp"

namespace subtexel::detail {
namespace {

// The most antialiasing samples on each side of a footprint's centre. It is enough to shrink the
// whole source into the target, and it bounds the time that an extreme matrix can take.
int max_reach_for(const Run& run) {
  constexpr int kLeastReach = 32;
  const double ratio = static_cast<double>(run.source.width) * run.source.height /
                       (static_cast<double>(run.target.width) * run.target.height);
  return std::max(kLeastReach, static_cast<int>(std::sqrt(ratio)));
}

// The kernels hold elements in float32, which cannot represent every wide integer. So one channel
// of labels is gathered as several channels of up to 16 bits each.
GatherJob job_for_labels(const Run& run, int channel, const Coordinates& coordinates,
                         const WarpOptions& options) {
  const Run labels = sliced_channels(run, channel);
  const Type piece = run.source.element_size == 1 ? Type::uint8 : Type::uint16;
  const Batch images = in_pieces(labels.source, piece);
  GatherJob job{images,
                source_for(images, 0, {.filter = Filter::nearest, .border = options.border}),
                in_pieces(labels.target, piece), 0, coordinates};
  std::uint64_t bits = wide_element_bits(run.source.type, fill_value(options.fill, channel));
  for (int c = 0; c < images.channels; ++c, bits >>= 16)
    job.source.fill[c] = static_cast<float>(bits & (piece == Type::uint8 ? 0xFF : 0xFFFF));
  return job;
}

// Whether the kernel must leave holes out of a blend. Nearest without antialiasing only copies a
// pixel, hole or not.
bool blends_holes(const WarpOptions& options) {
  return options.invalid && (options.filter != Filter::nearest || options.antialias);
}

// Calls take(job) for each group of channels. The jobs may point into `coarse`, so it must outlive
// them.
template <class Take>
void for_each_job(ContextState& state, const Run& run, const Coordinates& coordinates,
                  const WarpOptions& options, std::optional<CoarseCopy>& coarse, const Take& take) {
  const int channels = run.source.channels;
  if (options.filter == Filter::nearest && !options.antialias &&
      !traits_of(run.source.type).is_in(TypeSet::pixel) && run.target.type == run.source.type) {
    for (int c = 0; c < channels; ++c) take(job_for_labels(run, c, coordinates, options));
    return;
  }
  if (!options.invalid && needs_coarse_copy(run, coordinates, options))
    coarse.emplace(state, run.source, options);
  const int group = is_planar(run.source) && options.alpha == Alpha::none ? 1 : 4;
  for (int first = 0; first < channels; first += group) {
    const Run part = sliced_channels(run, first, std::min(group, channels - first));
    GatherJob job{.images = part.source,
                  .source = source_for(part.source, first, options),
                  .target = part.target,
                  .max_reach = options.antialias ? max_reach_for(run) : 0,
                  .coordinates = coordinates,
                  .fetch = options.fetch};
    if (coarse) job.coarse = coarse->channels(first, part.source.channels);
    take(job);
  }
}

}  // namespace

WarpOptions as_warp_options(const SampleOptions& options) {
  return {.filter = options.filter,
          .border = options.border,
          .fill = options.fill,
          .precision = options.precision,
          .fetch = options.fetch};
}

void check_sampling(std::string_view operation, const WarpOptions& options) {
  check_known(options.filter, options.border, options.alpha, options.precision, options.fetch);
  if (taps_of(options.filter) == 0) {
    reject("{}: filter='{}' is for resize alone; use nearest, linear, cubic or lanczos", operation,
           name_of(options.filter));
  }
  if (options.precision != Precision::texture) return;
  if (taps_of(options.filter) > 2) {
    reject("{}: precision='texture' has no filter='{}'; use nearest or linear, or precision='full'",
           operation, name_of(options.filter));
  }
  if (options.alpha == Alpha::straight && options.filter != Filter::nearest) {
    reject("{}: the texture unit cannot weight by alpha; use alpha='none' or precision='full'",
           operation);
  }
}

void check_sampled_type(std::string_view operation, Type type, const WarpOptions& options) {
  const bool blends = options.filter != Filter::nearest || options.antialias;
  if (options.antialias) check_type(operation, type, TypeSet::filter);
  check_resampled_type(operation, type, !blends);
  check_brightness(operation, "alpha='straight'", blends && options.alpha == Alpha::straight, type);
  check_brightness(operation, "precision='texture'",
                   options.filter != Filter::nearest && options.precision == Precision::texture,
                   type);
}

WarpOptions checked_warp(std::string_view operation, const ContextState& state, Views sources,
                         Views targets, WarpOptions options) {
  check_sampling(operation, options);
  if (options.invalid) {
    check_filter_for_holes(operation, options.filter, "linear or nearest");
    if (options.precision == Precision::texture)
      reject("{}: the texture unit cannot leave out holes; with invalid, use precision='full'",
             operation);
    options.fill =
        fill_with_holes(operation, sources, options.invalid, options.fill, options.alpha);
  }
  check_views(operation, state, sources, targets);
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const ImageView& target = targets[index];
    check_sampled_type(operation, sources[index].type(), options);
    check_same_pixels(operation, sources[index], target);
    check_alpha(operation, options.alpha, target.channels());
    check_fill(operation, options.fill, target.type(), target.channels());
  }
  return options;
}

void gather_run(ContextState& state, const Run& run, const Coordinates& coordinates,
                const WarpOptions& options) {
  if (move_whole_pixels(state, run, coordinates, options)) return;
  std::optional<CoarseCopy> coarse;
  for_each_job(state, run, coordinates, options, coarse, [&](const GatherJob& job) {
    if (blends_holes(options)) return run_job(state, job, Hole(*options.invalid, run.source.type));
    run_jobs(state, {&job, 1});
  });
}

void gather_runs(ContextState& state, Runs runs, std::span<const Coordinates> coordinates,
                 const WarpOptions& options) {
  if (runs.size() == 1 || !state.on_gpu() || blends_holes(options)) {
    for (std::size_t index = 0; index < runs.size(); ++index)
      gather_run(state, runs[index], coordinates[index], options);
    return;
  }
  std::deque<std::optional<CoarseCopy>> copies(runs.size());
  std::vector<GatherJob> jobs;
  jobs.reserve(runs.size());
  for (std::size_t index = 0; index < runs.size(); ++index) {
    for_each_job(state, runs[index], coordinates[index], options, copies[index],
                 [&](const GatherJob& job) { jobs.push_back(job); });
  }
  run_jobs(state, jobs);
}

}  // namespace subtexel::detail
