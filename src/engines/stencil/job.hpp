// The stencil engine, for filters that treat every pixel's window alike. Batches are on the
// context's device, and do not overlap.
#pragma once

#include <span>

#include "base/batch.hpp"
#include "base/fill.hpp"
#include "base/holes.hpp"
#include "base/pixel_bits.hpp"
#include "subtexel/detail/taps.hpp"
#include "subtexel/neighbourhood.hpp"
#include "subtexel/sobel.hpp"

namespace subtexel::detail {

/// Images with packed rows of up to 4 channels. Kernels see a row as one run of elements, in which
/// the next tap is `channels` further on.
struct StencilJob {
  Batch source;
  Batch target;
  Window size;
  Border border;
  Colour fill;  ///< of the source's type

  [[nodiscard]] SUBTEXEL_SHARED int row_elements() const { return source.width * source.channels; }
  [[nodiscard]] SUBTEXEL_SHARED std::int64_t area() const {
    return std::int64_t{size.width} * size.height;
  }

  /// The source's column and row under a window's tap, or -1 for the fill.
  [[nodiscard]] SUBTEXEL_SHARED int column_at(int x, int tap) const {
    return bordered(x + tap - size.width / 2, source.width, border);
  }
  [[nodiscard]] SUBTEXEL_SHARED int row_at(int y, int tap) const {
    return bordered(y + tap - size.height / 2, source.height, border);
  }

  template <class T>
  [[nodiscard]] SUBTEXEL_SHARED T fill_of(int channel) const {
    return element_with_bits<T>(fill.bits[channel]);
  }
};

struct SeparableWeights {
  std::span<const float> across;
  std::span<const float> down;
  /// If set, the weights sum to one, and a pass computes base + sum(weight * (tap - base)), where
  /// base is base_for(central tap). A flat image then stays flat, however the weights were rounded.
  bool centred;
};

/// Standard deviations, whose weights the engine computes and caches.
struct GaussianSigmas {
  double across;
  double down;
};

/// The Gaussian of one image, whose window has odd sides and lies within the job's.
struct ImageGaussian {
  GaussianSigmas sigmas;
  Window size;
};

/// A weight for each pixel of the window, row by row.
struct WindowWeights {
  std::span<const float> weights;
};

enum class Reduction { mean, least, greatest };

struct Median {};

/// The lower median of the window's values that are not holes. The job's fill must be a hole.
struct ValidMedian {
  Hole hole;
};

/// The least or the greatest value under the window's non-zero cells. There must be at least one.
struct FootprintExtreme {
  std::span<const std::uint8_t> cells;  ///< row by row
  Reduction reduction;
};

/// For a square window with an odd side, and the border reflect101.
struct Bilateral {
  [[nodiscard]] SUBTEXEL_SHARED bool is_guided() const { return guide.data != nullptr; }

  double sigma_colour;
  double sigma_space;
  Batch guide = {};        ///< in packed rows of up to 4 channels, or with null data for none
  bool has_holes = false;  ///< only with one channel
  Hole hole = {};
};

/// Canny's weak edges become members of `bits`, and the strong ones seeds. The job's target is its
/// source, and is not written. Its border is replicate.
struct Edges {
  /// The side of Sobel's window. The job's window is one pixel larger on each side, since finding a
  /// peak needs the neighbours' gradients too.
  static int size(const StencilJob& job) { return job.size.width - 2; }

  double low;
  double high;
  bool l2;
  PixelBits bits;
};

/// One step down a Gaussian pyramid. The job's window is 5x5 and its border reflect101. The target
/// has half of each of the source's sides, rounded up.
struct PyramidStep {};

/// A summed-area table. The job's target has one more column and one more row than its source.
struct Integral {};

/// `premultiply` converts to float32 and multiplies the colours by the last channel.
/// `unpremultiply` reverses that.
enum class AlphaStep { premultiply, unpremultiply };

class ContextState;

/// The last argument says what is made of each window.
void run_job(ContextState& state, const StencilJob& job, const SeparableWeights& weights);
void run_job(ContextState& state, const StencilJob& job, GaussianSigmas sigmas);
/// Blurs each image with its own Gaussian. Only a GPU context may run this.
void run_job(ContextState& state, const StencilJob& job, std::span<const ImageGaussian> gaussians);
void run_job(ContextState& state, const StencilJob& job, WindowWeights window);
void run_job(ContextState& state, const StencilJob& job, Reduction reduction);
void run_job(ContextState& state, const StencilJob& job, Gradient output);
void run_job(ContextState& state, const StencilJob& job, Median median);
void run_job(ContextState& state, const StencilJob& job, ValidMedian median);
void run_job(ContextState& state, const StencilJob& job, const FootprintExtreme& filter);
void run_job(ContextState& state, const StencilJob& job, const Bilateral& filter);
void run_job(ContextState& state, const StencilJob& job, const Edges& edges);
void run_job(ContextState& state, const StencilJob& job, PyramidStep step);
void run_job(ContextState& state, const StencilJob& job, Integral integral);
void run_job(ContextState& state, const StencilJob& job, AlphaStep step);

/// The value that centred weights subtract from each tap: the central tap, or 0 if it is not
/// finite.
SUBTEXEL_SHARED float base_for(float centre) { return fabsf(centre) < INFINITY ? centre : 0; }

inline bool is_small_side(int side) { return side == 3 || side == 5 || side == 7; }

/// Calls `visitor` with std::integral_constant<int, side>, for a small side.
template <class Visitor>
inline __attribute__((always_inline)) void with_small_side(int side, const Visitor& visitor) {
  switch (side) {
    case 3: return visitor(std::integral_constant<int, 3>{});
    case 5: return visitor(std::integral_constant<int, 5>{});
    default: return visitor(std::integral_constant<int, 7>{});
  }
}

}  // namespace subtexel::detail
