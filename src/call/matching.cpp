#include "call/matching.hpp"

#include "base/fail.hpp"
#include "call/companions.hpp"
#include "engines/regions/job.hpp"

namespace subtexel::detail {
namespace {

void check_options(const stereo::MatchOptions& options) {
  constexpr int kMaxWindow = 63;
  constexpr int kMaxP2 = 191;
  static_assert(kMaxP2 + matching::kMostCost <= 255, "a path's costs are bytes");
  check_known(options.method, options.quality);
  check_between("match", "num_disparities", options.num_disparities, 1, stereo::kMaxDisparities);
  check_between("match", "min_disparity", options.min_disparity, -kMaxSide, kMaxSide);
  check_odd_window("match", options.window.value_or(1), kMaxWindow);
  check_between("match", "p1", options.p1, 0, kMaxP2);
  check_between("match", "p2", options.p2, options.p1, kMaxP2);
  check_between("match", "uniqueness", options.uniqueness, 0, 99);
  check_between("match", "max_lr_difference", options.max_lr_difference.value_or(0), 0, INT32_MAX);
  check_between("match", "speckle_size", options.speckle_size, 0, INT32_MAX);
  check_between("match", "speckle_range", options.speckle_range, 0, INT32_MAX);
  check_between("match", "row_offset", options.row_offset.value_or(0), -kMaxSide, kMaxSide);
  if (const double white = options.white.value_or(1); !(white >= 1e-30 && white <= 1e38))
    reject("match: white={} is out of range; give the value of full brightness, above 0", white);
}

void check_confidences(const ContextState& state, const Pairs& pairs) {
  check_views("match", state, pairs.lefts, pairs.confidences);
  for (std::size_t i = 0; i < pairs.lefts.size(); ++i) {
    check_output_type("match", pairs.confidences[i], Type::uint8);
    check_output_shape("match", pairs.confidences[i], pairs.disparities[i].shape());
  }
  if (may_overlap(pairs.disparities, pairs.confidences))
    reject("match: the confidence overlaps the disparity; give it memory of its own");
}

}  // namespace

void check_odd_window(std::string_view operation, int window, int most) {
  if (window >= 1 && window <= most && window % 2 == 1) return;
  reject("{}: window={} is not supported; give an odd side from 1 to {}", operation, window, most);
}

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

void check_matchable(std::string_view operation, const ContextState& state, const ImageView& left,
                     const ImageView& right) {
  check_pair(operation, state, left, right);
  if (left.channels() > 4)
    reject("{}: the images have {} channels; give grey or RGB", operation, left.channels());
  if (PixelBits::words_of(left.width(), left.height()) >= PixelBits::kMostWords) {
    reject("{}: the images are {}, which is about 2^31 pixels or more; match them in parts",
           operation, describe(left.shape()));
  }
}

void check_match(const ContextState& state, const Pairs& pairs,
                 const stereo::MatchOptions& options) {
  const auto& [lefts, rights, disparities, confidences] = pairs;
  check_options(options);
  if (lefts.size() != rights.size()) {
    reject("match: {} left and {} right images were given; give pairs", lefts.size(),
           rights.size());
  }
  check_outputs_of_any_type("match", lefts, disparities);
  for (std::size_t i = 0; i < lefts.size(); ++i) {
    check_matchable("match", state, lefts[i], rights[i]);
    check_float_output("match", state, disparities[i], {lefts[i].width(), lefts[i].height(), 1});
  }
  if (!confidences.empty()) check_confidences(state, pairs);
  for (const ImageView& mask : options.masks) check_one_channel("match", "mask", mask);
  for (const Views outputs : {disparities, confidences}) {
    if (outputs.empty()) continue;
    check_apart("match", lefts, outputs);
    check_apart("match", rights, outputs);
    check_companions("match", state, "mask", options.masks, lefts, outputs);
  }
}

void match_eyes(ContextState& state, matching::Eye left, const matching::Eye& right,
                const Pairs& pairs, std::size_t index, const stereo::MatchOptions& options) {
  const auto sieve = [&](const PixelBits& bits, int most_dropped) {
    run_job(state, SieveJob{bits, false, static_cast<std::uint32_t>(most_dropped)});
  };
  const Views masks = options.masks;
  if (!masks.empty()) left.mask = Mask(batch_of(masks[masks.size() == 1 ? 0 : index]));
  const Batch confidence = pairs.confidences.empty() ? Batch{} : batch_of(pairs.confidences[index]);
  run_job(
      state,
      matching::match_job_for(left, right, batch_of(pairs.disparities[index]), confidence, options),
      sieve);
}

}  // namespace subtexel::detail
