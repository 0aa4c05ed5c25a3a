#include "subtexel/stereo.hpp"

#include <array>
#include <vector>

#include "base/fail.hpp"
#include "call/filtering.hpp"
#include "call/matching.hpp"
#include "runtime/scratch.hpp"
#include "subtexel/convert.hpp"

namespace subtexel::stereo {

using namespace detail;

namespace {

void match_all(Context& context, const Pairs& pairs, const MatchOptions& options) {
  ContextState& state = ContextState::of(context);
  check_match(state, pairs, options);
  for (std::size_t i = 0; i < pairs.lefts.size(); ++i)
    match_eyes(state, {batch_of(pairs.lefts[i])}, {batch_of(pairs.rights[i])}, pairs, i, options);
}

}  // namespace

void match(Context& context, const ImageView& left, const ImageView& right,
           const ImageView& disparity, const MatchOptions& options) {
  match_all(context, {{&left, 1}, {&right, 1}, {&disparity, 1}, {}}, options);
}

void match(Context& context, Views lefts, Views rights, Views disparities,
           const MatchOptions& options) {
  match_all(context, {lefts, rights, disparities, {}}, options);
}

void match(Context& context, const ImageView& left, const ImageView& right,
           const ImageView& disparity, const ImageView& confidence, const MatchOptions& options) {
  match_all(context, {{&left, 1}, {&right, 1}, {&disparity, 1}, {&confidence, 1}}, options);
}

void match(Context& context, Views lefts, Views rights, Views disparities, Views confidences,
           const MatchOptions& options) {
  match_all(context, {lefts, rights, disparities, confidences}, options);
}

Misalignment misalignment(Context& context, const ImageView& left, const ImageView& right,
                          const MisalignmentOptions& options) {
  using matching::Alignment;
  ContextState& state = ContextState::of(context);
  check_between("misalignment", "num_disparities", options.num_disparities, 1, kMaxDisparities);
  check_matchable("misalignment", state, left, right);
  if (state.on_gpu() && state.queue().capture())
    fail(ErrorCode::device,
         "misalignment: a CUDA graph cannot wait for a result; let match find the row offset");
  const Scratch result(state, sizeof(Alignment));
  run_job(state, matching::AlignJob{batch_of(left), batch_of(right), options.num_disparities,
                                    reinterpret_cast<Alignment*>(result.data())});
  const auto bytes_at = [](void* data) {
    return ImageView::interleaved(data, Type::uint8, {sizeof(Alignment), 1});
  };
  Alignment found{};
  copy(context, bytes_at(result.data()).on(context.device()), bytes_at(&found));
  context.synchronize();
  const double rows = static_cast<double>(found.row_offset) / matching::kSubpixels;
  return {found.is_found != 0 ? rows : NAN, found.is_swapped != 0};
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
