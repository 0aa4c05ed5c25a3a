#include "subtexel/sample.hpp"

#include <cmath>

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "call/checks.hpp"
#include "call/points.hpp"
#include "call/sampling.hpp"
#include "call/transfer.hpp"

namespace subtexel {
namespace detail {
namespace {

void check_results(std::string_view operation, const ContextState& state, Views sources,
                   Views targets, const WarpOptions& options) {
  check_sampling(operation, options);
  check_outputs_of_any_type(operation, sources, targets);
  check_device(operation, state, "output", targets, state.device());
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const ImageView& target = targets[index];
    check_type(operation, sources[index].type(), TypeSet::filter);
    check_sampled_type(operation, sources[index].type(), options);
    if (target.type() != Type::float32) {
      fail(ErrorCode::unsupported_type, "{}: the output is {}; give a float32 one", operation,
           name_of(target.type()));
    }
    if (target.channels() != sources[index].channels()) {
      reject("{}: the input has {} channels but the output has {}; give them the same", operation,
             sources[index].channels(), target.channels());
    }
    check_fill(operation, options.fill, Type::float32, target.channels());
  }
}

}  // namespace
}  // namespace detail

using namespace detail;

void sample(Context& context, const ImageView& source, const Points& points,
            const ImageView& target, const SampleOptions& options) {
  sample(context, {&source, 1}, points, {&target, 1}, options);
}

void sample(Context& context, Views sources, const Points& points, Views targets,
            const SampleOptions& options) {
  ContextState& state = ContextState::of(context);
  const WarpOptions resolved = as_warp_options(options);
  check_results("sample", state, sources, targets, resolved);
  check_device("sample", state, "input", sources, state.device());
  check_points("sample", state, points, 2, targets, targets);
  for_each_run(state, sources, targets, [&](const Run& run) {
    const Point size{static_cast<double>(run.source.width), static_cast<double>(run.source.height)};
    const PlacedPoints placed(state, points, options.normalized ? size : Point{1, 1},
                              options.normalized ? Point{-0.5, -0.5} : Point{});
    gather_run(state, run, placed.coordinates, resolved);
  });
}

void lookup(Context& context, const ImageView& table, const Points& x, const ImageView& target,
            const LookupOptions& options) {
  ContextState& state = ContextState::of(context);
  const WarpOptions resolved{.filter = options.filter,
                             .border = Border::replicate,
                             .fill = NAN,
                             .precision = options.precision};
  const Views tables(&table, 1);
  const Views targets(&target, 1);
  check_results("lookup", state, tables, targets, resolved);
  check_points("lookup", state, x, 1, targets, targets);
  if (table.height() != 1) reject("lookup: the table has {} rows; give one", table.height());
  const double last = table.width() - 1;
  const Domain domain = options.domain.value_or(Domain{0, std::max(last, 1.0)});
  // A table of one entry needs a scale too, or an infinite x would become NaN.
  const double scale = std::max(last, 1.0) / (domain.last - domain.first);
  if (!std::isfinite(scale * domain.first) || scale == 0) {
    reject("lookup: domain=({}, {}) has no length; give two different, finite ends", domain.first,
           domain.last);
  }
  const bool uploads = state.on_gpu() && !state.locate(table).is_cuda();
  if (uploads) check_may_upload(state, "table");
  check_device("lookup", state, "table", tables, uploads ? Device::cpu() : state.device());

  PlacedPoints placed(state, x, {scale, 1}, {-domain.first * scale, 0});
  placed.coordinates.last = last;
  for_each_run(state, tables, targets, [&](Run run) {
    std::optional<Temporary> uploaded;
    if (uploads) {
      upload(state, run.source, uploaded.emplace(state, run.source).batch(), {});
      run.source = uploaded->batch();
    }
    gather_run(state, run, placed.coordinates, resolved);
  });
}

}  // namespace subtexel
