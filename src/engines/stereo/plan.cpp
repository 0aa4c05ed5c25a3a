#include "engines/stereo/matcher.hpp"

#include "engines/stereo/features.hpp"
#include "engines/stereo/levels.hpp"
#include "engines/stereo/reproject.hpp"
#include "engines/stereo/stages.hpp"
#include "runtime/placer.hpp"

namespace subtexel::detail::matching {
namespace {

using stereo::Method;
using stereo::Quality;

// Returns the bytes that the planes take.
std::int64_t place_planes(MatchJob& job, Placer placer) {
  job.range = placer.array<Range>(1);
  job.left_levels = placer.plane<std::uint16_t>(levels_area(job));
  job.right_levels = placer.plane<std::uint16_t>(levels_area(job));
  if (job.quality == Quality::best) job.colours = placer.plane<std::uint32_t>(job.image());
  if (job.method == Method::sgm) {
    job.left_features = placer.plane<std::uint32_t>(job.image());
    job.right_features = placer.plane<std::uint32_t>(job.right_area());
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
  job.chosen = disparities();
  job.smoothed = disparities();
  job.checked = disparities();
  job.despeckled = job.speckle_size > 0 ? disparities() : job.checked;
  job.filled = job.fill_holes ? disparities() : job.despeckled;
  job.refined = job.quality == Quality::best ? disparities() : job.filled;
  return placer.bytes();
}

MatchJob with_volumes(ContextState& state, MatchJob job) {
  job.volumes = (state.on_gpu() ? on_gpu::plan_volumes : on_cpu::plan_volumes)(state, job);
  return job;
}

Batch image_of(const MatchJob& job, const Plane<Disparity>& plane) {
  return batch_of(ImageView::interleaved(plane.origin, Type::uint16, {job.width, job.height},
                                         plane.pitch * size_of(Type::uint16)));
}

}  // namespace

MatchJob match_job_for(const Batch& left, const Batch& right, const Batch& disparity,
                       const stereo::MatchOptions& options) {
  MatchJob job{};
  job.left = left;
  job.right = right;
  job.target = disparity;
  job.width = left.width;
  job.height = left.height;
  job.cells = options.num_disparities;
  job.first_disparity = options.min_disparity;
  job.method = options.method;
  job.quality = options.quality;
  job.radius = options.method == Method::sgm ? std::max(options.window.value_or(5) / 2, 1)
                                             : options.window.value_or(9) / 2;
  job.p1 = options.p1;
  job.p2 = options.p2;
  job.rival_percent = gpu::Divisor(100 - options.uniqueness);
  job.max_lr_difference = options.max_lr_difference.value_or(job.cells);
  job.speckle_size = options.speckle_size;
  job.speckle_range =
      static_cast<int>(std::min<double>(options.speckle_range, job.cells) * kSubpixels);
  job.subpixel = options.subpixel;
  job.fill_holes = options.fill_holes;
  return job;
}

Matcher::Matcher(ContextState& state, const MatchJob& job)
    : state_(state),
      job_(with_volumes(state, job)),
      workspace_(state, place_planes(job_, Placer()), "match",
                 "use smaller images or fewer disparities") {
  place_planes(job_, Placer(workspace_.data()));
}

void Matcher::run(const FilterStep& median, const SieveStep& sieve) const {
  const auto stage = [&](auto cpu, auto gpu) { (state_.on_gpu() ? gpu : cpu)(state_, job_); };
  stage(on_cpu::find_levels, on_gpu::find_levels);
  stage(on_cpu::find_features, on_gpu::find_features);
  if (job_.method == Method::sgm) {
    stage(on_cpu::choose_by_paths, on_gpu::choose_by_paths);
  } else {
    stage(on_cpu::choose_by_blocks, on_gpu::choose_by_blocks);
  }
  median(image_of(job_, job_.chosen), image_of(job_, job_.smoothed));
  if (job_.speckle_size == 0) {
    stage(on_cpu::check, on_gpu::check);
  } else {
    stage(on_cpu::check_and_link, on_gpu::check_and_link);
    sieve(job_.regions, job_.speckle_size);
    stage(on_cpu::drop_speckles, on_gpu::drop_speckles);
  }
  if (job_.fill_holes) stage(on_cpu::fill_holes, on_gpu::fill_holes);
  if (job_.quality == Quality::best) stage(on_cpu::take_guided_median, on_gpu::take_guided_median);
  stage(on_cpu::write_disparities, on_gpu::write_disparities);
}

}  // namespace subtexel::detail::matching

namespace subtexel::detail {

void run_job(ContextState& state, const matching::MatchJob& job, const FilterStep& median,
             const SieveStep& sieve) {
  matching::Matcher(state, job).run(median, sieve);
}

void run_job(ContextState& state, const ReprojectJob& job) {
  (state.on_gpu() ? reproject_on_gpu : reproject_on_cpu)(state, job);
}

}  // namespace subtexel::detail
