#include "subtexel/warp.hpp"

#include <algorithm>
#include <vector>

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "call/checks.hpp"
#include "call/companions.hpp"
#include "call/matrix.hpp"
#include "call/points.hpp"
#include "call/sampling.hpp"

namespace subtexel {
namespace detail {
namespace {

// There is one matrix, or one for each image.
void warp_images(ContextState& state, Views sources, std::span<const Homography> matrices,
                 Views targets, const WarpOptions& options) {
  with_runs(state, sources, targets, [&](Runs runs) {
    std::vector<Coordinates> coordinates(runs.size());
    const Homography* next = matrices.data();
    for (std::size_t index = 0; index < runs.size(); ++index) {
      const int count = matrices.size() > 1 ? runs[index].source.images : 1;
      const auto differs = [&](const Homography& h) { return !std::ranges::equal(h.m, next->m); };
      coordinates[index].kind = std::all_of(next, next + count, is_affine)
                                    ? Coordinates::Kind::affine
                                    : Coordinates::Kind::perspective;
      coordinates[index].matrices = {*next,
                                     std::any_of(next, next + count, differs) ? next : nullptr};
      if (matrices.size() > 1) next += count;
    }
    gather_runs(state, runs, coordinates, options);
  });
}

}  // namespace
}  // namespace detail

using namespace detail;

void warp(Context& context, const ImageView& source, const Matrix& matrix, const ImageView& target,
          const WarpOptions& options) {
  warp(context, {&source, 1}, {&matrix, 1}, {&target, 1}, options);
}

void warp(Context& context, Views sources, std::span<const Matrix> matrices, Views targets,
          const WarpOptions& options) {
  ContextState& state = ContextState::of(context);
  const WarpOptions checked = checked_warp("warp", state, sources, targets, options);
  check_one_or_each("warp", "matrices", matrices.size(), sources);
  std::vector<Homography> inverses;
  inverses.reserve(matrices.size());
  for (const Matrix& matrix : matrices) inverses.push_back(to_source(matrix, options.inverse));
  warp_images(state, sources, inverses, targets, checked);
}

Shape rotated_shape(Shape source, double degrees) { return shape_around_rotated(source, degrees); }

void rotate(Context& context, const ImageView& source, double degrees, const ImageView& target,
            const WarpOptions& options) {
  rotate(context, {&source, 1}, degrees, {&target, 1}, options);
}

void rotate(Context& context, Views sources, double degrees, Views targets,
            const WarpOptions& options) {
  rotate(context, sources, std::span(&degrees, 1), targets, options);
}

void rotate(Context& context, Views sources, std::span<const double> degrees, Views targets,
            const WarpOptions& options) {
  ContextState& state = ContextState::of(context);
  const WarpOptions checked = checked_warp("rotate", state, sources, targets, options);
  check_one_or_each("rotate", "angles", degrees.size(), sources);
  std::vector<Homography> matrices;
  matrices.reserve(sources.size());
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const double angle = degrees[degrees.size() > 1 ? index : 0];
    matrices.push_back(rotation_to_source(options.inverse ? -angle : angle, sources[index].shape(),
                                          targets[index].shape()));
  }
  warp_images(state, sources, matrices, targets, checked);
}

void remap(Context& context, const ImageView& source, const Points& points, const ImageView& target,
           const WarpOptions& options) {
  remap(context, {&source, 1}, {&points, 1}, {&target, 1}, options);
}

void remap(Context& context, Views sources, std::span<const Points> points, Views targets,
           const WarpOptions& options) {
  ContextState& state = ContextState::of(context);
  const WarpOptions checked = checked_warp("remap", state, sources, targets, options);
  check_one_or_each("remap", "grids of points", points.size(), sources);
  if (options.inverse) reject("remap: the points are always in the source; leave inverse off");
  const bool shared = points.size() == 1;
  for (std::size_t index = 0; index < points.size(); ++index) {
    check_points("remap", state, points[index], 2, shared ? targets : targets.subspan(index, 1),
                 targets);
  }
  const Points* next = points.data();
  for_each_run(state, sources, targets, [&](const Run& run) {
    const int count = shared ? run.source.images : 1;
    for (int first = 0; first < run.source.images; first += count) {
      const PlacedPoints placed(state, shared ? *next : *next++);
      gather_run(state, sliced_images(run, first, count), placed.coordinates, checked);
    }
  });
}

}  // namespace subtexel
