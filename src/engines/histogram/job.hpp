// The histogram engine. Images and counts are on the context's device.
#pragma once

#include <span>

#include "base/pixel_index.hpp"
#include "runtime/context_state.hpp"
#include "subtexel/neighbourhood.hpp"

namespace subtexel::detail {

/// Grey or RGB bytes in packed rows, with fewer than 2^32 pixels in each image.
struct Counting {
  Batch images;
  bool of_luma;  ///< The first channel's counts are those of the grey levels, and the rest are 0.
};

struct HistogramJob {
  /// One entry of evenly spaced images, or a list of single ones, with one number of channels.
  std::span<const Counting> entries;
  std::uint32_t* counts;  ///< indexed as [image][channel][level]

  [[nodiscard]] std::int64_t images() const {
    return std::ssize(entries) * entries.front().images.count();
  }
  [[nodiscard]] int channels() const { return entries.front().images.channels; }
};

/// Bins of equal width. Each holds its lower edge, and the last one its upper edge too.
struct Bins {
  Bins() = default;
  Bins(double first_edge, double last_edge, int bins)
      : first(first_edge),
        last(last_edge),
        width((last - first) / bins),
        scale(bins / (last - first)),
        count(bins) {}

  /// Returns -1 for a value that no bin holds. The product only estimates the bin, which is then
  /// corrected by comparing with its edges, so rounding never puts a value on the wrong side.
  [[nodiscard]] SUBTEXEL_SHARED int bin_of(double value) const {
    if (!(value >= first && value <= last)) return -1;
    int bin = lesser(static_cast<int>((value - first) * scale), count - 1);
    if (value < bin * width + first) --bin;
    return bin + 1 < count && value >= (bin + 1) * width + first ? bin + 1 : bin;
  }

  double first = 0;
  double last = 0;
  double width = 0;
  double scale = 0;
  int count = 0;
};

/// histogram() for one channel of TypeSet::filter, with any strides. In this job and the following
/// ones, an item has fewer than 2^32 pixels.
struct BinningJob {
  Batch images;
  /// Its data is null for no mask. All planes of an image share one item of the mask.
  Mask mask;
  Bins bins;
  std::uint32_t* counts;  ///< indexed as [item][bin]
};

/// Writes the counts of a BinningJob, or with `of_levels` those of a HistogramJob, as int64. The
/// target has a column for each bin and a row for each channel.
struct TallyJob {
  const std::uint32_t* counts;
  bool of_levels;
  Bins bins;
  Batch target;
};

/// Otsu's threshold for each item of one channel of uint8 or uint16, in packed rows.
struct OtsuJob {
  Batch images;
  float* levels;
};

/// Spreads the finite values of each item of one channel of floats over all levels of uint16.
struct FiniteRangeJob {
  Batch source;
  Batch target;
};

/// One channel of uint8 or uint16, in packed rows.
struct ClaheJob {
  Batch source;
  Batch target;
  /// The source, padded if necessary so that `tiles` divides its sides. Its items are stacked
  /// without gaps: the stride between them is the height times the row stride.
  Batch padded;
  Window tiles;
  double clip;
};

void run_job(ContextState& state, const HistogramJob& job);
void run_job(ContextState& state, const BinningJob& job);
void run_job(ContextState& state, const TallyJob& job);
void run_job(ContextState& state, const OtsuJob& job);
void run_job(ContextState& state, const FiniteRangeJob& job);
void run_job(ContextState& state, const ClaheJob& job);

}  // namespace subtexel::detail
