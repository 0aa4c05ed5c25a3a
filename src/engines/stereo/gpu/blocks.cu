// Block matching on the GPU. A block is one warp, with disparities across its lanes. It takes
// Chooser::kSpan columns of a band of rows, and keeps the previous row's totals in the chooser's
// slots in shared memory. Moving down a row adds the window's new bottom row to a total, and
// subtracts its old top row. That change is itself a running sum along the row, so each total costs
// only the four absolute differences at the window's corners.
#include "engines/stereo/gpu/chooser.hpp"
#include "engines/stereo/stages.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::matching {
namespace {

using namespace gpu;

struct BlockParams {
  MatchJob job;
  int band_rows;
  TileGrid grid;
};

template <int K>
class Blocks {
 public:
  static constexpr int kMaxThreads = kWarpSize;
  static constexpr int kMinBlocks = K <= 8 ? 20 : 8;
  using Params = BlockParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const MatchJob& job = params.job;
    const Tile tile = params.grid.tile();
    const int first = tile.column * kSpan;
    const int top = tile.row * params.band_rows;
    Chooser<K> chooser(job);
    SUBTEXEL_NO_UNROLL
    for (int slot = 0; slot < kSpan; ++slot) Chooser<K>::store_slot(slot, {});
    SUBTEXEL_NO_UNROLL
    for (int y = top - 2 * job.radius - 1; y < top; ++y)
      add_row<false>(job, first, y, Chooser<K>::store_slot);
    SUBTEXEL_NO_UNROLL
    for (int y = top; y < lesser(top + params.band_rows, job.height); ++y) {
      add_row<true>(job, first, y,
                    [&](int slot, const Cells<K>& totals) { chooser.take(first, slot, totals); });
      chooser.finish_span(first, y);
      chooser.finish_row(first + kSpan - 1, y);
    }
  }

 private:
  static constexpr int kSpan = Chooser<K>::kSpan;
  static constexpr int kGroup = 4;
  // Sums of differences are packed four to a word, and may be negative. This bias keeps each within
  // 0..255, so that no byte borrows from the next.
  static constexpr std::uint32_t kBias = 0x80808080;
  using Group = CellBytes<K>[kGroup];

  // Adds `Sign` times the absolute differences of kGroup pixels, from (u, y) on.
  template <int Sign>
  static SUBTEXEL_DEVICE void add_distances(const MatchJob& job, int u, int y, Group& sums) {
    const int row = clamped_index(y, job.height);
    const std::uint32_t lefts = load_unaligned<1>(&job.left_slopes(u, row)).at[0];
    const auto rights = load_unaligned<K / 4 + 1>(&job.right_slopes(u + lane_index() * K, row));
    SUBTEXEL_UNROLL
    for (int i = 0; i < kGroup; ++i) {
      const std::uint32_t left = permute_bytes(lefts, 0, 0x1111U * unsigned(i));
      SUBTEXEL_UNROLL
      for (int w = 0; w < K / 4; ++w) {
        const std::uint32_t right =
            i == 0 ? rights.at[w] : funnel_shift(rights.at[w], rights.at[w + 1], 8 * i);
        sums[i].at[w] += unsigned(Sign) * byte_distances(left, right);
      }
    }
  }

  // For kGroup columns from u on, adds the row that enters the window at row y. With `Leaves`, it
  // also subtracts the row that leaves.
  template <int Sign, bool Leaves>
  static SUBTEXEL_DEVICE void add_columns(const MatchJob& job, int u, int y, Group& sums) {
    add_distances<Sign>(job, u, y + job.radius, sums);
    if constexpr (Leaves) add_distances<-Sign>(job, u, y - job.radius - 1, sums);
  }

  static SUBTEXEL_DEVICE void start(Group& sums) {
    SUBTEXEL_UNROLL
    for (int i = 0; i < kGroup * K / 4; ++i) sums[i % kGroup].at[i / kGroup] = kBias;
  }

  // Removes the bias, and adds the sums to `change`. A negative low half borrows from the high one,
  // but adding the word to the totals, which are never negative, carries the borrow back.
  static SUBTEXEL_DEVICE void accumulate(Cells<K>& change, const CellBytes<K>& sum) {
    SUBTEXEL_UNROLL
    for (int j = 0; j < K / 2; ++j) change.at[j] += unpacked(sum, j) - (kBias & 0x00FF00FF);
  }

  template <bool Leaves, class Take>
  static SUBTEXEL_DEVICE void add_row(const MatchJob& job, int first, int y, const Take& take) {
    const int oldest = first - job.radius - 1;
    const int side = 2 * job.radius + 1;
    Cells<K> change = {};
    Group sums;
    SUBTEXEL_NO_UNROLL
    for (int done = 0; done < side; done += kGroup) {
      start(sums);
      add_columns<1, Leaves>(job, oldest + done, y, sums);
      SUBTEXEL_UNROLL
      for (int i = 0; i < kGroup; ++i) {
        if (done + i < side) accumulate(change, sums[i]);
      }
    }
    SUBTEXEL_NO_UNROLL
    for (int slot = 0; slot < kSpan; slot += kGroup) {
      start(sums);
      add_columns<1, Leaves>(job, oldest + side + slot, y, sums);
      add_columns<-1, Leaves>(job, oldest + slot, y, sums);
      SUBTEXEL_UNROLL
      for (int i = 0; i < kGroup; ++i) {
        accumulate(change, sums[i]);
        Cells<K> totals = Chooser<K>::load_slot(slot + i);
        SUBTEXEL_UNROLL
        for (int j = 0; j < K / 2; ++j) totals.at[j] += change.at[j];
        take(slot + i, totals);
      }
    }
  }
};

}  // namespace

void on_gpu::choose_by_blocks(ContextState& state, const MatchJob& job) {
  constexpr int kWarpsPerMultiprocessor = 12;
  with_cells_per_lane(job, [&](auto per_lane) {
    constexpr int kCells = decltype(per_lane)::value;
    const int spans = divide_up(job.width, Chooser<kCells>::kSpan);
    const int warps = state.queue().limits().multiprocessors * kWarpsPerMultiprocessor;
    const int bands = std::max(warps / spans, 1);
    // Each band must first sum a whole window of rows, so very short bands would waste work.
    const int rows = std::max(divide_up(job.height, bands), job.radius);
    const TileGrid grid{Divisor(spans), Divisor(divide_up(job.height, rows))};
    launch<Blocks<kCells>>(state.queue(),
                           {grid.blocks(1), kWarpSize, Chooser<kCells>::kSharedBytes, true},
                           {job, rows, grid});
  });
}

}  // namespace subtexel::detail::matching
