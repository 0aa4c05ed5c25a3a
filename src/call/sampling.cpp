#include "call/sampling.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "call/channels.hpp"
#include "call/coarse_copy.hpp"

namespace subtexel::detail {
namespace {

// Enough to shrink the whole source into the target, and never so many that a wild matrix stalls.
int max_reach_for(const Run& run) {
  constexpr int kLeastReach = 32;
  const double ratio = static_cast<double>(run.source.width) * run.source.height /
                       (static_cast<double>(run.target.width) * run.target.height);
  return std::max(kLeastReach, static_cast<int>(std::sqrt(ratio)));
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

void gather_run(ContextState& state, const Run& run, const Coordinates& coordinates,
                const WarpOptions& options) {
  std::optional<CoarseCopy> coarse;
  if (needs_coarse_copy(run, coordinates, options)) coarse.emplace(state, run.source, options);
  const int channels = run.source.channels;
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
    run_job(state, job);
  }
}

}  // namespace subtexel::detail
