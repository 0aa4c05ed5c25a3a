#include "subtexel/stereo.hpp"

#include <array>
#include <vector>

#include "base/fail.hpp"
#include "call/checks.hpp"
#include "call/filtering.hpp"
#include "engines/regions/job.hpp"
#include "engines/stereo/job.hpp"

namespace subtexel::stereo {

using namespace detail;

namespace {

void check_odd_window(std::string_view operation, int window, int most) {
  if (window >= 1 && window <= most && window % 2 == 1) return;
  reject("{}: window={} is not supported; give an odd side from 1 to {}", operation, window, most);
}

// The two have one shape and one pixel type, and are on the context's device.
void check_pair(std::string_view operation, const ContextState& state, const ImageView& left,
                const ImageView& right) {
  check_pixel_type(operation, left.type());
  if (left.shape() != right.shape()) {
    reject("{}: the left image is {} but the right is {}; give a rectified pair of one size",
           operation, describe(left.shape()), describe(right.shape()));
  }
  if (left.type() != right.type()) {
    fail(ErrorCode::unsupported_type, "{}: the left image is {} but the right is {}; convert one",
         operation, name_of(left.type()), name_of(right.type()));
  }
  check_device(operation, state, "left image", {&left, 1}, state.device());
  check_device(operation, state, "right image", {&right, 1}, state.device());
}

void check_options(const MatchOptions& options) {
  constexpr int kMaxWindow = 63;
  constexpr int kMaxP2 = 255 - matching::kMostCost;  // so that a path's costs are bytes
  check_known(options.method, options.quality);
  check_between("match", "num_disparities", options.num_disparities, 1, kMaxDisparities);
  check_between("match", "min_disparity", options.min_disparity, -kMaxSide, kMaxSide);
  check_odd_window("match", options.window.value_or(1), kMaxWindow);
  check_between("match", "p1", options.p1, 0, kMaxP2);
  check_between("match", "p2", options.p2, options.p1, kMaxP2);
  check_between("match", "uniqueness", options.uniqueness, 0, 99);
  check_between("match", "max_lr_difference", options.max_lr_difference.value_or(0), 0, INT32_MAX);
  check_between("match", "speckle_size", options.speckle_size, 0, INT32_MAX);
  check_between("match", "speckle_range", options.speckle_range, 0, INT32_MAX);
}

void check_images(const ContextState& state, const ImageView& left, const ImageView& right,
                  const ImageView& disparity) {
  check_pair("match", state, left, right);
  if (left.channels() > 4)
    reject("match: the images have {} channels; give grey or RGB", left.channels());
  if (PixelBits::words_of(left.width(), left.height()) >= PixelBits::kMostWords) {
    reject("match: the images are {}, which is about 2^31 pixels or more; match them in parts",
           describe(left.shape()));
  }
  check_float_output("match", state, disparity, {left.width(), left.height(), 1});
}

}  // namespace

void match(Context& context, const ImageView& left, const ImageView& right,
           const ImageView& disparity, const MatchOptions& options) {
  match(context, {&left, 1}, {&right, 1}, {&disparity, 1}, options);
}

void match(Context& context, Views lefts, Views rights, Views disparities,
           const MatchOptions& options) {
  ContextState& state = ContextState::of(context);
  check_options(options);
  if (lefts.size() != rights.size()) {
    reject("match: {} left and {} right images were given; give pairs", lefts.size(),
           rights.size());
  }
  check_outputs_of_any_type("match", lefts, disparities);
  for (std::size_t i = 0; i < lefts.size(); ++i)
    check_images(state, lefts[i], rights[i], disparities[i]);
  check_apart("match", lefts, disparities);
  check_apart("match", rights, disparities);
  const auto median = [&](const Batch& source, const Batch& target) {
    run_job(state, StencilJob{source, target, 3, Border::replicate, {}}, Median{});
  };
  const auto sieve = [&](const PixelBits& bits, int most_dropped) {
    run_job(state, SieveJob{bits, false, static_cast<std::uint32_t>(most_dropped)});
  };
  for (std::size_t i = 0; i < lefts.size(); ++i) {
    const matching::MatchJob job = matching::match_job_for(batch_of(lefts[i]), batch_of(rights[i]),
                                                           batch_of(disparities[i]), options);
    run_job(state, job, median, sieve);
  }
}

void cost_volume(Context& context, const ImageView& left, const ImageView& right,
                 const ImageView& volume, const CostVolumeOptions& options) {
  constexpr std::string_view kName = "cost_volume";
  ContextState& state = ContextState::of(context);
  check_known(options.cost);
  check_between(kName, "min_disparity", options.min_disparity, -kMaxSide, kMaxSide);
  check_odd_window(kName, options.window, kMaxWindowSide);
  check_pair(kName, state, left, right);
  if (std::int64_t{left.height()} * left.channels() > INT32_MAX)
    reject("cost_volume: the images are {}, which is 2^31 rows or more in all; give fewer",
           describe(left.shape()));
  const int count = volume.channels();
  check_float_output(kName, state, volume, {left.width(), left.height(), count});
  check_apart(kName, std::array{left, right}, {&volume, 1});

  const std::vector<float> ones(static_cast<std::size_t>(options.window), 1);
  const FilterStep sum_windows = [&](const Batch& costs, const Batch& sums) {
    filter_run(state, {costs, sums}, {options.window, Border::replicate, 0},
               [&](const StencilJob& job) {
                 run_job(state, job, SeparableWeights{ones, ones, false});
               });
  };
  const matching::CostJob job{batch_of(left), batch_of(right), batch_of(volume),
                              options.min_disparity, options.cost};
  run_job(state, job, options.window > 1 ? sum_windows : nullptr);
}

}  // namespace subtexel::stereo
