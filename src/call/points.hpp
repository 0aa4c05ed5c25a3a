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

/// Whether every point of a grid starts at a multiple of `alignment`.
inline bool is_multiple(const void* data, Strides strides, std::int64_t alignment) {
  return (reinterpret_cast<std::intptr_t>(data) | strides.row | strides.pixel) % alignment == 0;
}

/// Points on the context's device, for one call.
class PlacedPoints {
 public:
  PlacedPoints(ContextState& state, const Points& points, Point scale = {1, 1}, Point offset = {});

  Coordinates coordinates{};

 private:
  void upload(ContextState& state, const Points& points);

  std::optional<Temporary> uploaded_;
};

}  // namespace subtexel::detail
