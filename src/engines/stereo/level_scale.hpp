// Finds the white of a pair that is deeper than 8 bits. It is the least 2^k - 1 that holds the
// pair's values apart from a few outliers, so 12-bit data and floats in 0..255 keep their contrast.
//
// Each image is sampled on a 64x64 lattice, and the samples are counted in bins. A sample goes into
// bin k if k is the least number for which its magnitude is at most 2^k - 1.
#pragma once

#include "engines/stereo/job.hpp"

namespace subtexel::detail::matching {

inline constexpr int kLatticeSide = 64;
inline constexpr int kScaleSamples = 2 * kLatticeSide * kLatticeSide;
inline constexpr int kScaleBins = 128;
/// Negative samples are counted here as well as by their magnitude.
inline constexpr int kNegativeBin = 0;

/// The channels that the matcher reads: one for grey, or three for colour, and never alpha.
SUBTEXEL_SHARED int colour_channels(const Batch& image) { return image.channels < 3 ? 1 : 3; }

/// The middle of part `index`, when 0..size is cut into `parts` equal parts.
SUBTEXEL_SHARED int middle_of_part(int index, int parts, int size) {
  return static_cast<int>(std::int64_t{2 * index + 1} * size / (std::int64_t{2} * parts));
}

SUBTEXEL_SHARED float white_of_bin(int bin) {
  return float_with_bits(static_cast<std::uint32_t>(127 + bin) << 23) - 1;
}

/// Calls `count(bin)` for each channel that is finite and not zero.
template <class T, class Count>
SUBTEXEL_SHARED void count_sample(const MatchJob& job, int sample, const Count& count) {
  const auto place = [](int index, int size) {
    return size <= kLatticeSide ? index : middle_of_part(index, kLatticeSide, size);
  };
  const Batch& image = sample < kScaleSamples / 2 ? job.left.image : job.right.image;
  const int x = place(sample % kLatticeSide, job.width);
  const int y = place(sample / kLatticeSide % kLatticeSide, job.height);
  if (x >= job.width || y >= job.height) return;
  for (int c = 0; c < colour_channels(image); ++c) {
    const float value = to_float(element_at<T>(image, x, y, c));
    const float magnitude = fabsf(value);
    if (!(magnitude > 0 && magnitude < 0x1p120F)) continue;
    const int bin = static_cast<int>(bits_of(fmaxf(magnitude, 1)) >> 23) - 126;
    count(white_of_bin(bin) < magnitude ? bin + 1 : bin);
    if (value < 0) count(kNegativeBin);
  }
}

/// White is that of the first bin that has an empty bin after it, and at most 1/128 of the samples
/// above it. Black is 0, or -white if more than 1/128 of the samples are negative.
template <class CountOf>
SUBTEXEL_SHARED LevelScale scale_from(const CountOf& count_of) {
  int above = 0;
  for (int bin = 1; bin < kScaleBins; ++bin) above += count_of(bin);
  const int few = above / 128;
  int bin = 1;
  for (above -= count_of(bin); above > few || count_of(bin + 1) > 0; above -= count_of(bin)) ++bin;
  const float white = white_of_bin(bin);
  const float black = count_of(kNegativeBin) > few ? -white : 0;
  return {black, 65535 / (white - black)};
}

}  // namespace subtexel::detail::matching
