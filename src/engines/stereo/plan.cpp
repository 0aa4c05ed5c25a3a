#include "engines/stereo/matcher.hpp"

#include "engines/stencil/kernels.hpp"
#include "engines/stereo/features.hpp"
#include "engines/stereo/levels.hpp"
#include "engines/stereo/stages.hpp"

namespace subtexel::detail::matching {
namespace {

using stereo::Method;
using stereo::Quality;

MatchJob job_for(ContextState& state, const ImageView& left, const ImageView& right,
                 const ImageView& disparity, const stereo::MatchOptions& options) {
  MatchJob job{};
  job.left = batch_of(left);
  job.right = batch_of(right);
  job.target = batch_of(disparity);
  job.width = left.width();
  job.height = left.height();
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
  job.volumes = (state.on_gpu() ? on_gpu::plan_volumes : on_cpu::plan_volumes)(state, job);
  return job;
}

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
    job.parents = placer.array<std::uint32_t>(std::int64_t{job.width} * job.height + 1);
    job.sizes = placer.array<std::uint32_t>(std::int64_t{job.width} * job.height + 1);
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

void take_median(ContextState& state, const MatchJob& job) {
  const auto batch = [&](const Plane<Disparity>& plane) {
    return batch_of(ImageView::interleaved(plane.origin, Type::uint16, {job.width, job.height},
                                           plane.pitch * size_of(Type::uint16)));
  };
  (state.on_gpu() ? small_median_on_gpu : small_median_on_cpu)(
      state, {batch(job.chosen), batch(job.smoothed), 3, Border::replicate, {}});
}

}  // namespace

Matcher::Matcher(ContextState& state, const ImageView& left, const ImageView& right,
                 const ImageView& disparity, const stereo::MatchOptions& options)
    : state_(state),
      job_(job_for(state, left, right, disparity, options)),
      workspace_(state, "match", place_planes(job_, Placer())) {
  place_planes(job_, workspace_.placer());
}

void Matcher::run() const {
  const auto stage = [&](auto cpu, auto gpu) { (state_.on_gpu() ? gpu : cpu)(state_, job_); };
  stage(on_cpu::find_levels, on_gpu::find_levels);
  stage(on_cpu::find_features, on_gpu::find_features);
  if (job_.method == Method::sgm) {
    stage(on_cpu::choose_by_paths, on_gpu::choose_by_paths);
  } else {
    stage(on_cpu::choose_by_blocks, on_gpu::choose_by_blocks);
  }
  take_median(state_, job_);
  stage(on_cpu::check, on_gpu::check);
  if (job_.speckle_size > 0) stage(on_cpu::remove_speckles, on_gpu::remove_speckles);
  if (job_.fill_holes) stage(on_cpu::fill_holes, on_gpu::fill_holes);
  if (job_.quality == Quality::best) stage(on_cpu::take_guided_median, on_gpu::take_guided_median);
  stage(on_cpu::write_disparities, on_gpu::write_disparities);
  state_.last_kernel = state_.on_gpu() ? "gpu_stereo" : "cpu_stereo";
}

}  // namespace subtexel::detail::matching
