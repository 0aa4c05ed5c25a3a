// What the encoder's kernels share. An image's MCUs are cut into runs, and a thread block takes
// one:
//
//   encode.cu  transforms the run's blocks, and writes their codes to the run's own slot;
//   stuff.cu   joins the slots at any bit, and puts a zero behind each FF.
//
// Prefix sums of the runs' bits, and then of their bytes, say where each belongs.
#pragma once

#include "base/batch.hpp"
#include "engines/jpeg/header.hpp"
#include "gpu/grid.hpp"
#include "gpu/ragged_grid.hpp"

namespace subtexel::detail::jpeg {

/// A thread block has this many threads for each place in the MCU. The first of them transforms the
/// MCU before the run, only to get the DC predictors, so a run has one MCU fewer.
inline constexpr int kPlaceThreads = 64;
inline constexpr int kRunMcus = kPlaceThreads - 1;

/// The longest coded block, in words: 22 bits for the DC, and 26 for each of 63 AC coefficients.
inline constexpr int kMostBlockWords = 52;

/// The tables of luma or of chroma.
struct alignas(16) Coder {
  /// Division by 8 times a table's entry, and the coefficient's place in zigzag order.
  struct alignas(8) Quantiser {
    std::uint32_t reciprocal;  ///< 2^32 over the divisor, rounded up
    std::uint16_t half_divisor;
    std::uint16_t zigzag;
  };

  Quantiser quantisers[kCoefficients];  ///< row by row
  std::uint8_t in_rows[kCoefficients];  ///< the row-major index of each zigzag index
  /// By symbol: the code times 32, plus its length.
  std::uint32_t dc_codes[16];
  std::uint32_t ac_codes[256];
};

struct Source {
  Batch pixels;
  gpu::Divisor mcu_columns;
  int mcus;
};

struct EncodeParams {
  const Source* sources;
  gpu::RaggedGrid grid;  ///< of runs
  const Coder* coders;   ///< luma, and then chroma
  Component luma;
  int places;  ///< blocks in an MCU
  /// Each run's codes, most significant bit first. The two words after its last whole word are
  /// zero, apart from the run's remaining bits.
  std::uint32_t* slots;
  int slot_words;
  std::uint32_t* bits;   ///< of each run, and later their prefix sums
  std::uint32_t* bytes;  ///< each run's bytes after stuffing, and later their prefix sums
  std::uint8_t* scans;   ///< of all images, one behind the other

  [[nodiscard]] SUBTEXEL_SHARED std::uint32_t* slot(unsigned run) const {
    return slots + std::int64_t{run} * slot_words;
  }
};

void encode_runs(gpu::Queue& queue, const EncodeParams& params);
void count_stuffed_bytes(gpu::Queue& queue, const EncodeParams& params);
void write_stuffed_bytes(gpu::Queue& queue, const EncodeParams& params);

}  // namespace subtexel::detail::jpeg
