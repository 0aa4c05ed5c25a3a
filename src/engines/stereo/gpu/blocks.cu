// Block matching on the GPU. A warp owns one of the chooser's spans for a band of rows, and keeps
// the last row's totals in its slots. What a row changes in a total is a running sum along it, of
// the distances at the window's four corners.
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
  // Keeps each byte of a sum of distances and their negatives within 0..255.
  static constexpr std::uint32_t kBias = 0x80808080;
  using Group = CellBytes<K>[kGroup];

  // Adds `Sign` times the distances of the pixels from u on.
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

  // What row y's window gains over the one above it, in the columns from u on.
  template <int Sign, bool Leaves>
  static SUBTEXEL_DEVICE void add_columns(const MatchJob& job, int u, int y, Group& sums) {
    add_distances<Sign>(job, u, y + job.radius, sums);
    if constexpr (Leaves) add_distances<-Sign>(job, u, y - job.radius - 1, sums);
  }

  static SUBTEXEL_DEVICE void start(Group& sums) {
    SUBTEXEL_UNROLL
    for (int i = 0; i < kGroup * K / 4; ++i) sums[i % kGroup].at[i / kGroup] = kBias;
  }

  // A negative half borrows from the other, and pays back once it is added to its total.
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
    // A band starts with a window's height of cheaper rows.
    const int rows = std::max(divide_up(job.height, bands), job.radius);
    const TileGrid grid{Divisor(spans), Divisor(divide_up(job.height, rows))};
    launch<Blocks<kCells>>(state.queue(),
                           {grid.blocks(1), kWarpSize, Chooser<kCells>::kSharedBytes, true},
                           {job, rows, grid});
  });
}

}  // namespace subtexel::detail::matching
