// The public match().
#include "base/checks.hpp"
#include "base/fail.hpp"
#include "engines/stereo/checks.hpp"
#include "engines/stereo/features.hpp"
#include "engines/stereo/matcher.hpp"

namespace subtexel::stereo {

using namespace detail;

namespace {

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
  if (std::int64_t{left.width()} * left.height() >= INT32_MAX) {
    reject("match: the images are {}, which is 2^31 pixels or more; match them in parts",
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
  for (std::size_t i = 0; i < lefts.size(); ++i)
    matching::Matcher(state, lefts[i], rights[i], disparities[i], options).run();
}

}  // namespace subtexel::stereo
