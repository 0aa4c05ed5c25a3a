// The costs of features.hpp on vectors. Included once per target.
#if defined(SUBTEXEL_STEREO_COST_ROW_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_STEREO_COST_ROW_INL
#undef SUBTEXEL_STEREO_COST_ROW_INL
#else
#define SUBTEXEL_STEREO_COST_ROW_INL
#endif

#include <array>
#include <bit>

#include "base/simd/vectors-inl.hpp"
#include "engines/stereo/features.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

/// Computes Hamming distances by byte shuffles. Each of the six nibbles of a row's right censuses
/// is held in a line of bytes of its own. The left pixel's nibble selects a table of its distances
/// to all 16 nibbles, and one shuffle looks up a whole vector of cells in that.
class CostRow {
 public:
  /// For the left columns begin..end - 1.
  CostRow(const matching::MatchJob& job, int begin, int end, Arena& arena)
      : job_(job),
        begin_(begin),
        length_(end - begin + job.volumes.cell_pitch),
        lines_(arena.take<std::uint8_t>((kNibbles + 1) * std::ptrdiff_t{length_})) {}

  void load(int y) {
    left_ = job_.left_features.row(y);
    const std::uint32_t* HWY_RESTRICT right = &job_.right_features(begin_, y);
    for (int n = 0; n <= kNibbles; ++n) {
      std::uint8_t* HWY_RESTRICT line = lines_ + n * length_;
      const std::uint32_t mask = n < kNibbles ? 15 : 255;
      for (int i = 0, length = length_; i < length; ++i)
        line[i] = static_cast<std::uint8_t>(right[i] >> 4 * n & mask);
    }
  }

  /// Writes the costs of all cells of the left pixel u. The padding after the last cell gets 255.
  HWY_INLINE void write(int u, std::uint8_t* HWY_RESTRICT costs) const {
    using namespace matching;
    const DU8 d;
    const std::uint32_t left = left_[u];
    VU8 tables[kNibbles];
    for (int n = 0; n < kNibbles; ++n)
      tables[n] = hn::LoadDup128(d, kTables[left >> 4 * n & 15].data());
    const VU8 slope = hn::Set(d, static_cast<std::uint8_t>(left >> 24));
    const VU8 blind_cost = hn::Set(d, static_cast<std::uint8_t>(blind_cost_of(job_, left)));
    const std::ptrdiff_t length = length_;
    const std::uint8_t* first = lines_ + (u - begin_);
    const int cells = job_.cells;
    for (int i = 0; i < cells; i += kVectorBytes) {
      const VU8 slopes = hn::LoadU(d, first + kNibbles * length + i);
      VU8 cost =
          hn::Min(hn::Max(slope, slopes) - hn::Min(slope, slopes), hn::Set(d, kMostSlopeCost));
      for (int n = 0; n < kNibbles; ++n)
        cost += hn::TableLookupBytes(tables[n], hn::LoadU(d, first + n * length + i));
      cost = hn::IfThenElse(hn::Min(slope, slopes) == hn::Set(d, kBlind), blind_cost, cost);
      if (i + kVectorBytes > cells)
        cost = hn::IfThenElse(hn::FirstN(d, static_cast<std::size_t>(cells - i)), cost,
                              hn::Set(d, 255));
      hn::Store(cost, d, costs + i);
    }
  }

 private:
  static constexpr int kNibbles = 6;
  alignas(16) static constexpr auto kTables = [] {
    std::array<std::array<std::uint8_t, 16>, 16> tables{};
    for (unsigned i = 0; i < 256; ++i)
      tables[i / 16][i % 16] = static_cast<std::uint8_t>(std::popcount(i / 16 ^ i % 16));
    return tables;
  }();

  const matching::MatchJob& job_;
  int begin_;
  int length_;
  std::uint8_t* lines_;  // the nibbles, and then the slopes
  const std::uint32_t* left_ = nullptr;
};

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
