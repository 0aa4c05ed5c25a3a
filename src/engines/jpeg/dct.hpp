// libjpeg's integer DCTs, as the matrices that they amount to, and the zigzag order.
#pragma once

#include "engines/jpeg/header.hpp"

namespace subtexel::detail::jpeg {

/// The weight of frequency `frequency` in sample `sample` of the first half of a transform with
/// `side` samples. The second half mirrors the first, with the odd frequencies negated.
SUBTEXEL_SHARED constexpr int dct_weight(int side, int sample, int frequency) {
  constexpr int kEight[4][kBlockSide] = {{8192, 11363, 10703, 9633, 8192, 6437, 4433, 2260},
                                         {8192, 9633, 4433, -2259, -8192, -11362, -10704, -6436},
                                         {8192, 6437, -4433, -11362, -8192, 2261, 10704, 9633},
                                         {8192, 2260, -10703, -6436, 8192, 9633, -4433, -11363}};
  constexpr int kFour[2][kBlockSide] = {{16384, 20995, 15137, 7373, 0, -4926, -6270, -4176},
                                        {16384, 8697, -15137, -17799, 0, 11893, 6270, -1730}};
  constexpr int kTwo[kBlockSide] = {32768, 29692, 0, -10426, 0, 6967, 0, -5906};
  if (side == 8) return kEight[sample][frequency];
  return side == 4 ? kFour[sample][frequency] : kTwo[frequency];
}

/// A one-dimensional inverse DCT, in which each sample is (bias + its weighted sum) >> shift. The
/// sums wrap modulo 2^32, so the caller must check that the inputs were small enough.
template <int Side>
SUBTEXEL_SHARED void inverse_dct(const int (&frequencies)[kBlockSide], int bias, int shift,
                                 int (&samples)[Side]) {
  SUBTEXEL_UNROLL
  for (int sample = 0; sample < Side / 2; ++sample) {
    unsigned sums[2] = {static_cast<unsigned>(bias), 0};  // of the even and the odd frequencies
    SUBTEXEL_UNROLL
    for (int k = 0; k < kBlockSide; ++k)
      sums[k % 2] += static_cast<unsigned>(dct_weight(Side, sample, k)) * unsigned(frequencies[k]);
    samples[sample] = static_cast<int>(sums[0] + sums[1]) >> shift;
    samples[Side - 1 - sample] = static_cast<int>(sums[0] - sums[1]) >> shift;
  }
}

/// A one-dimensional forward DCT. Each weighted sum is divided by 2^shift, with halves rounded up.
SUBTEXEL_SHARED void forward_dct(const int (&samples)[kBlockSide], int shift,
                                 int (&frequencies)[kBlockSide]) {
  SUBTEXEL_UNROLL
  for (int k = 0; k < kBlockSide; ++k) {
    int sum = 1 << (shift - 1);
    SUBTEXEL_UNROLL
    for (int sample = 0; sample < kBlockSide / 2; ++sample) {
      const int mirrored = samples[kBlockSide - 1 - sample];
      sum += dct_weight(kBlockSide, sample, k) *
             (k % 2 == 0 ? samples[sample] + mirrored : samples[sample] - mirrored);
    }
    frequencies[k] = sum >> shift;
  }
}

/// A coefficient's place in zigzag order, which runs up the even antidiagonals and down the odd
/// ones. The order is symmetric about the block's centre, so the second half counts from the end.
SUBTEXEL_SHARED constexpr int zigzag_index(int row, int column) {
  const bool from_end = row + column >= kBlockSide;
  const int y = from_end ? kBlockSide - 1 - row : row;
  const int x = from_end ? kBlockSide - 1 - column : column;
  const int diagonal = y + x;
  const int index = diagonal * (diagonal + 1) / 2 + (diagonal % 2 == 0 ? x : y);
  return from_end ? kCoefficients - 1 - index : index;
}

}  // namespace subtexel::detail::jpeg
