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
  /// The weights sum to one, and are applied to each tap's difference from the central one. So a
  /// flat image stays flat, however they were rounded.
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

/// The lower median of the values that are no holes. The job's fill is a hole.
struct ValidMedian {
  Hole hole;
};

/// The least or the greatest value under the set cells of the window, of which there are some.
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
  /// Sobel's. The job's window also holds the gradients of a pixel's neighbours.
  static int size(const StencilJob& job) { return job.size.width - 2; }

  double low;
  double high;
  bool l2;
  PixelBits bits;
};

/// Its window is 5x5 and its border reflect101. The target has half of each side, rounded up.
struct PyramidStep {};

/// Its target has one more column and row than its source.
struct Integral {};

/// To float32 with the colours times the last channel, or back from that.
enum class AlphaStep { premultiply, unpremultiply };

class ContextState;

/// The last argument says what is made of each window.
void run_job(ContextState& state, const StencilJob& job, const SeparableWeights& weights);
void run_job(ContextState& state, const StencilJob& job, GaussianSigmas sigmas);
/// On a GPU alone, with one for each image.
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

/// What the taps of centred weights are measured from.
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
