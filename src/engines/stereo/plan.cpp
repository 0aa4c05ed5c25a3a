// Builds the matcher's job, lays out its planes in one workspace, and runs its stages in order. The
// stages are levels, features, the choice by semi-global or block matching, the checks, the speckle
// filter, the subpixel polish, hole filling, the guided median and the outputs.

#include "engines/stereo/matcher.hpp"

#include <cmath>
#include <utility>

#include "engines/stereo/alignment.hpp"
#include "engines/stereo/features.hpp"
#include "engines/stereo/reproject.hpp"
#include "engines/stereo/stages.hpp"
#include "runtime/placer.hpp"
#include "runtime/plain_stages.hpp"

namespace subtexel::detail::matching {
namespace {

using Stage = void(ContextState&, const MatchJob&);

void run_stage(ContextState& state, const MatchJob& job, Stage& on_cpu, Stage& on_gpu) {
  (state.on_gpu() ? on_gpu : on_cpu)(state, job);
}

// Three rings of eight taps, at a quarter, a half and the whole of the radius. At a radius of 2 the
// first two would be the same, so the second takes the 5x5 window's other taps.
void place_census_taps(MatchJob& job) {
  const auto pitch = static_cast<int>(job.left_soft_levels.pitch);
  const int radius = job.radius;
  int* offset = job.census_offsets;
  const auto add_turns = [&](int x, int y) {
    for (int turn = 0; turn < 4; ++turn, x = -std::exchange(y, x)) *offset++ = y * pitch + x;
  };
  const auto add_ring = [&](int reach) {
    add_turns(reach, 0);
    add_turns(reach, reach);
  };
  add_ring((radius + 3) / 4);
  add_ring(radius);
  if (radius != 2) return add_ring((radius + 1) / 2);
  add_turns(2, 1);
  add_turns(1, 2);
}

void place_levels(MatchJob& job, Placer& placer) {
  job.found_scale = placer.array<LevelScale>(1);
  job.left_levels = placer.plane<std::uint16_t>(levels_area(job));
  job.right_levels = placer.plane<std::uint16_t>(levels_area(job));
  if (!job.finds_row_offset) return;
  job.alignment = placer.array<Alignment>(1);
  job.left_details = placer.plane<std::uint8_t>(job.image());
  job.right_details = placer.plane<std::uint8_t>(job.image());
  job.patch_fits = placer.plane<std::uint32_t>({0, 0, job.cells, kPatches});
  job.patch_shifts = placer.array<PatchShift>(kPatches);
}

// Returns the bytes that the planes take.
std::int64_t place_planes(MatchJob& job, Placer placer) {
  place_levels(job, placer);
  job.colours = placer.plane<std::uint32_t>(Colours<float>::area(job));
  job.dark_in_rows = placer.plane<DarkEnds>({0, 0, 2, job.height});
  job.dark_in_columns = placer.plane<DarkEnds>({0, 0, job.width, 2});
  job.left_sight = placer.plane<Sight>(job.image());
  job.right_sight = placer.plane<Sight>(job.right_area());
  if (job.is_sgm()) {
    job.left_soft_levels = placer.plane<std::uint16_t>(soft_levels_area(job));
    job.right_soft_levels = placer.plane<std::uint16_t>(soft_levels_area(job));
    place_census_taps(job);
    job.left_features = placer.plane<std::uint32_t>(job.image());
    job.right_features = placer.plane<std::uint32_t>(job.right_area());
    job.left_soft_slopes = placer.plane<std::int16_t>(SoftSlopes::area(job));
    job.right_soft_slopes = placer.plane<std::int16_t>(SoftSlopes::area(job));
    job.p2_across = placer.plane<std::uint8_t>(Penalties::area(job));
    job.p2_down = placer.plane<std::uint8_t>(Penalties::area(job));
    job.volume_memory = placer.array<std::uint8_t>(job.volumes.bytes);
  } else {
    job.left_slopes = placer.plane<std::uint8_t>(Slopes::area(job));
    job.right_slopes = placer.plane<std::uint8_t>(Slopes::area(job));
  }
  job.is_unique = placer.plane<std::uint8_t>(job.image());
  job.right_keys = placer.plane<std::uint32_t>(job.right_area());
  if (job.speckle_size > 0) {
    job.regions = {placer.array<PixelWord>(PixelBits::words_of(job.width, job.height)), job.width,
                   job.height, 1};
  }
  const auto disparities = [&] { return placer.plane<Disparity>(job.image()); };
  if (job.has_right_view()) job.right_view = disparities();
  job.chosen = disparities();
  job.smoothed = disparities();
  job.checked = disparities();
  job.polished = disparities();
  job.filled = job.fill_holes ? disparities() : job.polished;
  job.refined = job.is_best() ? disparities() : job.filled;
  return placer.bytes();
}

Eye flipped(Eye eye) {
  for (Batch* batch : {&eye.image, &eye.mask.images, &eye.sensor_points}) {
    if (batch->data != nullptr) *batch = flipped_horizontally(*batch);
  }
  return eye;
}

// The job that finds the right image's disparities. If both images are mirrored and exchanged, they
// form an ordinary pair with the same range of disparities.
MatchJob seen_from_the_right(const MatchJob& job) {
  MatchJob other = job;
  other.left = flipped(job.right);
  other.right = flipped(job.left);
  other.smoothed = job.right_view;
  return other;
}

void measure_pair(ContextState& state, const MatchJob& job) {
  if (job.finds_scale) run_stage(state, job, on_cpu::find_scale, on_gpu::find_scale);
  if (!job.finds_row_offset) return;
  MatchJob as_given = job;
  as_given.right.is_offset = false;
  run_stage(state, as_given, on_cpu::find_alignment, on_gpu::find_alignment);
}

MatchJob with_volumes(ContextState& state, MatchJob job) {
  job.volumes = (state.on_gpu() ? on_gpu::plan_volumes : on_cpu::plan_volumes)(state, job);
  return job;
}

void choose(ContextState& state, const MatchJob& job) {
  run_stage(state, job, on_cpu::find_levels, on_gpu::find_levels);
  run_stage(state, job, on_cpu::find_features, on_gpu::find_features);
  if (job.is_sgm()) {
    run_stage(state, job, on_cpu::choose_by_paths, on_gpu::choose_by_paths);
  } else {
    run_stage(state, job, on_cpu::choose_by_blocks, on_gpu::choose_by_blocks);
  }
}

}  // namespace

MatchJob match_job_for(const Eye& left, const Eye& right, const Batch& disparity,
                       const Batch& confidence, const stereo::MatchOptions& options) {
  MatchJob job{};
  job.left = left;
  job.right = right;
  job.right.is_offset = true;
  job.target = disparity;
  job.confidence = confidence;
  job.width = left.image.width;
  job.height = left.image.height;
  job.cells = options.num_disparities;
  job.first_disparity = options.min_disparity;
  job.method = options.method;
  job.quality = options.quality;
  job.radius = std::max(options.window.value_or(9) / 2, job.is_sgm() ? 1 : 0);
  // Matching from the right too catches more false matches. So it can use a lower census margin,
  // which trusts fainter texture, and a higher blind cost, which makes fewer pixels match outside
  // the right image.
  job.census_margin = job.has_right_view() ? 128 : 192;
  job.blind_cost = job.has_right_view() ? 16 : 13;
  job.p1 = options.p1;
  job.p2 = options.p2;
  job.rival_percent = gpu::Divisor(100 - options.uniqueness);
  job.checks_views = options.max_lr_difference.has_value();
  job.max_lr_difference = std::min(options.max_lr_difference.value_or(job.cells), job.cells);
  job.speckle_size = options.speckle_size;
  job.speckle_range =
      static_cast<int>(std::min<double>(options.speckle_range, job.cells) * kSubpixels);
  job.subpixel = options.subpixel;
  job.fill_holes = options.fill_holes;
  job.finds_scale = !options.white && left.image.type != Type::uint8;
  job.given_scale = {0, static_cast<float>(65535 / options.white.value_or(255))};
  job.finds_row_offset = !options.row_offset;
  job.given_row_offset = static_cast<int>(std::lround(options.row_offset.value_or(0) * kSubpixels));
  return job;
}

Matcher::Matcher(ContextState& state, const MatchJob& job)
    : state_(state),
      job_(with_volumes(state, job)),
      workspace_(state, place_planes(job_, Placer()), "match",
                 "use smaller images or fewer disparities") {
  place_planes(job_, Placer(workspace_.data()));
}

void Matcher::run(const SieveStep& sieve) const {
  const auto stage = [&](Stage& cpu, Stage& gpu) { run_stage(state_, job_, cpu, gpu); };
  measure_pair(state_, job_);
  if (job_.has_right_view()) {
    const MatchJob other = seen_from_the_right(job_);
    choose(state_, other);
    run_stage(state_, other, on_cpu::smooth, on_gpu::smooth);
  }
  choose(state_, job_);
  if (job_.speckle_size == 0) {
    stage(on_cpu::check, on_gpu::check);
  } else {
    stage(on_cpu::check_and_link, on_gpu::check_and_link);
    sieve(job_.regions, job_.speckle_size);
  }
  stage(on_cpu::polish, on_gpu::polish);
  if (job_.fill_holes) {
    stage(on_cpu::fill_holes, on_gpu::fill_holes);
    if (job_.has_right_view()) stage(on_cpu::fill_mismatches, on_gpu::fill_mismatches);
  }
  if (job_.is_best()) stage(on_cpu::take_guided_median, on_gpu::take_guided_median);
  if (!job_.ends_at_polish()) stage(on_cpu::write_disparities, on_gpu::write_disparities);
  if (job_.confidence.data != nullptr) stage(on_cpu::write_confidence, on_gpu::write_confidence);
}

}  // namespace subtexel::detail::matching

namespace subtexel::detail {

void run_job(ContextState& state, const matching::MatchJob& job, const SieveStep& sieve) {
  matching::Matcher(state, job).run(sieve);
}

void run_job(ContextState& state, const matching::AlignJob& job) {
  using namespace matching;
  MatchJob pair = match_job_for({job.left}, {job.right}, {}, {},
                                {.num_disparities = 2 * job.reach + 1,
                                 .min_disparity = -job.reach,
                                 .method = stereo::Method::bm,
                                 .row_offset = std::nullopt});
  Placer sizer;
  place_levels(pair, sizer);
  const Workspace workspace(state, sizer.bytes(), "misalignment", "use smaller images");
  Placer placer(workspace.data());
  place_levels(pair, placer);
  pair.alignment = job.result;
  measure_pair(state, pair);
}

void run_job(ContextState& state, const ReprojectJob& job) {
  (state.on_gpu() ? reproject_on_gpu : reproject_on_cpu)(state, job);
}

void run_job(ContextState& state, const LensJob& job) {
  constexpr int kWorkPerPoint = 256;
  if (state.on_gpu()) return pass_lens_on_gpu(state, job);
  run_plainly(state, job.target, kWorkPerPoint, ThroughLens{job});
}

void run_job(ContextState& state, const DepthJob& job) {
  (state.on_gpu() ? scale_rays_on_gpu : scale_rays_on_cpu)(state, job);
}

}  // namespace subtexel::detail
