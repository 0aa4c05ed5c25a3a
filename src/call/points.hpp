#pragma once

#include <optional>

#include "call/runs.hpp"
#include "engines/gather/job.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::detail {

/// Throws Error unless `points` has `axes` channels and each target's size, lies where the context
/// can reach it, and is apart from `written`.
void check_points(std::string_view operation, const ContextState& state, const Points& points,
                  int axes, Views targets, Views written);

/// Points on the context's device, for one call.
class PlacedPoints {
 public:
  PlacedPoints(ContextState& state, const Points& points, Point scale = {1, 1}, Point offset = {});

  Coordinates coordinates{};

 private:
  void upload(ContextState& state, const Points& points);

  std::optional<Temporary> uploaded_;
};

/// Throws Error during a capture: the graph would read the host's memory long after this call.
void check_may_upload(const ContextState& state, std::string_view what);

}  // namespace subtexel::detail
