// What a cached plan and a list both need to launch the tensor-core kernel.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "engines/separable/gpu/tensor_kernel.hpp"
#include "engines/separable/plans.hpp"
#include "runtime/parameter_buffer.hpp"

namespace subtexel::detail::tensor {

/// The longest axis that the kernel takes. Its tables need 100 bytes or more for each output, which
/// only pays when many rows use them.
inline constexpr int kLongestSide = 1 << 18;

/// Bounds on what the groups of an axis read, which decide a launch's shape.
struct Reach {
  int outputs = 0;
  int source = 0;  ///< the source pixels under all outputs
  /// Element n is the most source pixels under n + 1 neighbouring groups.
  std::array<int, kMaxWarps> spans = {};

  [[nodiscard]] int steps() const { return divide_up(spans[0], kStepPixels); }
  void include(const Reach& other);
};

struct Reaches {
  Reach across;
  Reach down;
};

/// Whether the smallest block for these reaches fits in shared memory. If several reaches each fit,
/// so does their union by Reach::include().
bool fits(const gpu::Limits& limits, const Reaches& reaches, int channels);

/// The index in kVariants of the fastest variant for these spans that has at least `limbs` limbs.
int variant_for(const Reach& across, int limbs);

/// A block's shape, and the grid.
struct Tiling {
  int variant;
  int channels;
  int warps = 0;
  int band_groups = 0;
  int strips = 0;
  int bands = 0;
  SharedLayout shared = {};
};

/// The tiling with the least estimated time for `items` images within these reaches, for which
/// fits() must hold.
Tiling tiling_for(const gpu::Limits& limits, const Reaches& reaches, int variant, int channels,
                  std::int64_t items);

/// An image's tables.
struct Tables {
  LimbTable across;
  LimbTable down;
  int precision;
};

/// Gathers the images of one launch, which have one packing.
class Launch {
 public:
  Launch(const Tiling& tiling, Packing packing, const Load& load, const Store& store);

  void reserve(std::size_t routes) { entries_.reserve(routes); }

  /// Call this once with a route of evenly spaced images, or once for each image of a list.
  void add(const Route& route, const Tables& tables, const Reach& across);

  /// Adds the list to `buffer`, and uploads it.
  void upload(ParameterBuffer& buffer);
  void run(gpu::Queue& queue, const std::byte* tables, bool tables_are_fresh);

 private:
  Tiling tiling_;
  Params params_{};
  std::vector<Entry> entries_;
  std::int64_t items_ = 0;
};

}  // namespace subtexel::detail::tensor
