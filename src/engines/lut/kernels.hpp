// The kernels of apply_lut. Batches have at most 4 channels.
#pragma once

#include <cstdint>

#include "engines/lut/arithmetic.hpp"
#include "engines/lut/job.hpp"

namespace subtexel::detail {

/// The new value of each level of uint8: byte c of its word serves channel c.
struct LevelTable {
  std::uint32_t words[kLevels];
};

/// A word of a LevelTable. `fetch(address)` gives a byte.
template <class Fetch>
SUBTEXEL_SHARED std::uint32_t level_word(const LevelView& view, int level, const Fetch& fetch) {
  std::uint32_t word = 0;
  for (int c = 0; c < 4; ++c) {
    const std::uint32_t value =
        c < view.channels ? fetch(view.data + level * view.level_stride + c * view.channel_stride)
                          : static_cast<std::uint32_t>(level);
    word |= value << 8 * c;
  }
  return word;
}

/// A lattice whose values are all 16-bit integers, in 6 bytes a point. Each is stored with kBias
/// added. First comes a word of red and green for every point, and then the blue of every point.
struct PackedLattice {
  static constexpr int kBias = 1 << 15;

  const std::uint16_t* codes = nullptr;  ///< null if the lattice has no such form
  int points = 0;                        ///< a multiple of 8, so both parts are whole chunks

  [[nodiscard]] SUBTEXEL_SHARED int bytes() const { return 6 * points; }
};

void replace_levels_on_cpu(ContextState& state, const Batch& source, const Batch& target,
                           const LevelTable& table);
void interpolate_on_cpu(ContextState& state, const Batch& source, const Batch& target,
                        const LutTables& tables, LutFilter filter);

void replace_levels_on_gpu(gpu::Queue& queue, const Batch& source, const Batch& target,
                           const LevelTable& table);
/// For a table in the GPU's memory, which is read in stream order.
void replace_levels_on_gpu(gpu::Queue& queue, const Batch& source, const Batch& target,
                           const LevelView& table);
void interpolate_on_gpu(gpu::Queue& queue, const Batch& source, const Batch& target,
                        const LutTables& tables, const PackedLattice& packed, LutFilter filter);

}  // namespace subtexel::detail
