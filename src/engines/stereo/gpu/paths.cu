// Hirschmüller's semi-global matching on the GPU, in three launches. WriteCosts fills the cost
// volume. StoredPaths runs the backward, downward and upward paths, with a warp for each row or
// column, and stores each as a volume. LastPath runs the forward path, adds the stored ones to it,
// and chooses the disparities, so the totals never reach global memory.
//
// A path is serial, so with few rows a warp for each would leave the GPU mostly idle in the last
// launch. In that case StoredPaths also runs the forward path, in warps called scouts, and saves
// only its state after every 64 pixels. LastPath then resumes from those states, with a block for
// each stretch.
#include "base/bits.hpp"
#include "engines/stereo/features.hpp"
#include "engines/stereo/gpu/chooser.hpp"
#include "engines/stereo/gpu/path.hpp"
#include "engines/stereo/stages.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::matching {
namespace {

using namespace gpu;

/// A thread computes four consecutive cells, packed in a word, for 16 consecutive pixels. The four
/// right features that those cells meet slide by one from each pixel to the next.
struct WriteCosts {
  static constexpr int kMaxThreads = 128;
  static constexpr int kMinBlocks = 8;
  static constexpr int kPixels = 16;
  struct Params {
    MatchJob job;
    Divisor words;  ///< the 32-bit words that one pixel's cells fill
    TileGrid grid;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    constexpr std::uint32_t kAllBytes = 0x01010101;
    const MatchJob& job = params.job;
    const Tile tile = params.grid.tile();
    const auto [run, word] = params.words.divide(tile.column * kMaxThreads + thread_index());
    const int first = run * kPixels;
    if (first >= job.width) return;
    Chunk lefts[kPixels / 4];
    Chunk rights[kPixels / 4 + 1];
    load_chunks(&job.left_features(first, tile.row), lefts);
    load_chunks(&job.right_features(first + 4 * word, tile.row), rights);
    const auto right = [&](int i) { return rights[i / 4].at[i % 4]; };
    std::uint8_t* target = costs_at(job, first, tile.row) + 4 * word;
    std::uint32_t slopes = 0;
    std::uint32_t blind_rights = 0;
    SUBTEXEL_UNROLL
    for (int i = -3; i < kPixels; ++i) {
      slopes = permute_bytes(slopes, right(i + 3), 0x7321);
      blind_rights = permute_bytes(blind_rights, right(i + 3) == kBlind ? ~0U : 0, 0x7321);
      if (i < 0) continue;
      const std::uint32_t left = lefts[i / 4].at[i % 4];
      std::uint32_t bits = 0;
      SUBTEXEL_UNROLL
      for (int cell = 0; cell < 4; ++cell)
        bits += unsigned(count_bits((left ^ right(i + cell)) & kCensusBits)) << 8 * cell;
      // min(a, b) = (a + b - |a - b|) / 2
      const std::uint32_t distances = byte_distances(permute_bytes(left, 0, 0x3333), slopes);
      constexpr std::uint32_t kCaps = kMostSlopeCost * kAllBytes;
      const std::uint32_t costs =
          bits + ((distances + kCaps - byte_distances(distances, kCaps)) >> 1);
      const std::uint32_t blind = left == kBlind ? ~0U : blind_rights;
      if (first + i < job.width)
        store(target, (costs & ~blind) | (blind_cost_of(job, left) * kAllBytes & blind));
      target += job.volumes.cell_pitch;
    }
  }

  template <int Count>
  static SUBTEXEL_DEVICE void load_chunks(const std::uint32_t* words, Chunk (&chunks)[Count]) {
    SUBTEXEL_UNROLL
    for (int i = 0; i < Count; ++i) chunks[i] = load<Chunk>(words + 4 * i);
  }
};

/// A warp for each row or column of each stored path. Rows get the first blocks, since they tend to
/// be the longest lines.
template <int K>
struct StoredPaths {
  static constexpr int kWarps = 2;
  static constexpr int kMaxThreads = kWarps * kWarpSize;
  static constexpr int kMinBlocks = K <= 8 ? 12 : 6;
  using Params = MatchJob;

  static SUBTEXEL_SHARED int scouts(const MatchJob& job) {
    return stretches_in_row(job) > 1 ? job.height : 0;
  }

  static SUBTEXEL_SHARED int lines(const MatchJob& job) {
    return scouts(job) + job.height + (volume_count(job) - 2) * job.width;
  }

  static SUBTEXEL_DEVICE void run(const MatchJob& job) {
    const int index = static_cast<int>(block_index()) * kWarps + uniform_warp_index();
    if (index >= lines(job)) return;
    if (index < scouts(job)) return scout(job, index);
    const int y = index - scouts(job);
    const int u = y - job.height;
    Volume volume = Volume::backward;
    Line line{};
    if (u < 0) {
      line = {(y + 1) * job.width - 1, -1, job.width, &job.p2_across(job.width, y), -1};
    } else if (u < job.width) {
      volume = Volume::downward;
      line = {u, job.width, job.height, &job.p2_down(u, 0), job.p2_down.pitch};
    } else {
      volume = Volume::upward;
      line = {(job.height - 2) * job.width + u, -job.width, job.height,
              &job.p2_down(u - job.width, job.height), -job.p2_down.pitch};
    }
    follow(job, line,
           job.volume_memory + static_cast<int>(volume) * volume_bytes(job) + lane_index() * K);
  }

  static SUBTEXEL_DEVICE void follow(const MatchJob& job, const Line& line, std::uint8_t* target) {
    using Reader = ReadAhead<K, 1>;
    Reader reader(job, line);
    Path<K> path(job);
    const int stored = lane_index() * K < job.cells ? line.length : 0;
    const std::int64_t step = std::int64_t{line.step} * job.volumes.cell_pitch;
    target += std::int64_t{line.first} * job.volumes.cell_pitch;
    SUBTEXEL_NO_UNROLL
    for (int first = 0; first < line.length; first += Reader::kGroup) {
      const typename Reader::Group group = reader.next();
      SUBTEXEL_UNROLL
      for (int i = 0; i < Reader::kGroup; ++i, target += step) {
        path.step(group.volumes[i][0], group.p2(i));
        if (i < stored - first) store(target, path.bytes());
      }
    }
  }

  static SUBTEXEL_DEVICE void scout(const MatchJob& job, int y) {
    using Reader = ReadAhead<K, 1>;
    const int handovers = stretches_in_row(job) - 1;
    Reader reader(job,
                  {y * job.width, 1, handovers * job.volumes.stretch, job.p2_across.row(y), 1});
    Path<K> path(job);
    std::uint8_t* target = job.volume_memory + handover_offset(job, 0, y) + lane_index() * K;
    SUBTEXEL_NO_UNROLL
    for (int stretch = 0; stretch < handovers; ++stretch, target += job.volumes.cell_pitch) {
      SUBTEXEL_NO_UNROLL
      for (int first = 0; first < job.volumes.stretch; first += Reader::kGroup) {
        const typename Reader::Group group = reader.next();
        SUBTEXEL_UNROLL
        for (int i = 0; i < Reader::kGroup; ++i) path.step(group.volumes[i][0], group.p2(i));
      }
      if (lane_index() * K < job.cells) store(target, path.bytes());
    }
  }
};

/// The forward path and the choice, with a block of one warp for each stretch of a row.
template <int K>
struct LastPath {
  static constexpr int kMaxThreads = kWarpSize;
  static constexpr int kMinBlocks = 8;
  struct Params {
    MatchJob job;
    Divisor stretches;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    using Reader = ReadAhead<K, 4>;
    constexpr int kSpan = Chooser<K>::kSpan;
    const MatchJob& job = params.job;
    const auto [y, stretch] = params.stretches.divide(static_cast<int>(block_index()));
    const int begin = stretch * job.volumes.stretch;
    const int length = lesser(job.volumes.stretch, job.width - begin);
    Reader reader(job, {y * job.width + begin, 1, length, &job.p2_across(begin, y), 1});
    Path<K> path(job);
    if (stretch > 0) {
      const int cell = lane_index() * K < job.cells ? lane_index() * K : 0;
      path.resume(
          load<CellBytes<K>>(job.volume_memory + handover_offset(job, stretch - 1, y) + cell));
    }
    Chooser<K> chooser(job);
    const int end = begin + round_up(length, kSpan);
    SUBTEXEL_NO_UNROLL
    for (int span = begin; span < end; span += kSpan) {
      SUBTEXEL_NO_UNROLL
      for (int slot = 0; slot < kSpan; slot += Reader::kGroup) {
        const typename Reader::Group group = reader.next();
        const int ahead = span + slot + 2 * Reader::kGroup;
        if (ahead + Reader::kGroup <= begin + length) prefetch_group(job, ahead, Reader::kGroup, y);
        SUBTEXEL_UNROLL
        for (int i = 0; i < Reader::kGroup; ++i) {
          const auto& volumes = group.volumes[i];
          path.step(volumes[0], group.p2(i));
          Cells<K> totals = path.cells();
          SUBTEXEL_UNROLL
          for (int j = 0; j < K / 2; ++j)
            totals.at[j] +=
                unpacked(volumes[1], j) + unpacked(volumes[2], j) + unpacked(volumes[3], j);
          chooser.take(span, slot + i, totals);
        }
      }
      chooser.finish_span(span, y);
    }
    chooser.finish_row(end - 1, y);
  }

  // Prefetches a later group into L2. Waiting for one group's loads also waits for those of the
  // next group, which are already in flight, so those should not have to come from DRAM.
  static SUBTEXEL_DEVICE void prefetch_group(const MatchJob& job, int u, int pixels, int y) {
    const int volume = lane_index() & 3;
    if (volume >= volume_count(job)) return;
    const int part = pixels * job.volumes.cell_pitch / 16;
    const std::uint8_t* first =
        costs_at(job, u, y) + volume * volume_bytes(job) + (lane_index() >> 2) * 2 * part;
    prefetch_line(first);
    if (K > 4) prefetch_line(first + part);
  }
};

}  // namespace

Volumes on_gpu::plan_volumes(ContextState& state, const MatchJob& job) {
  constexpr int kStretch = 64;  // a multiple of every span and group
  constexpr int kRowsThatFillAMultiprocessor = 12;
  const int per_lane = cells_per_lane(job.cells);
  const bool has_few_rows =
      job.height < kRowsThatFillAMultiprocessor * state.queue().limits().multiprocessors;
  MatchJob planned = job;
  planned.volumes = {round_up(job.cells, per_lane), per_lane * kWarpSize, 0,
                     has_few_rows ? kStretch : job.width};
  planned.volumes.bytes = handover_offset(planned, 0, job.height);
  return planned.volumes;
}

void on_gpu::choose_by_paths(ContextState& state, const MatchJob& job) {
  Queue& queue = state.queue();
  const int words = job.volumes.cell_pitch / 4;
  const int threads = divide_up(job.width, WriteCosts::kPixels) * words;
  const TileGrid grid{Divisor(divide_up(threads, WriteCosts::kMaxThreads)), Divisor(job.height)};
  launch<WriteCosts>(queue, {grid.blocks(1), WriteCosts::kMaxThreads}, {job, Divisor(words), grid});
  with_cells_per_lane(job, [&](auto per_lane) {
    constexpr int kCells = decltype(per_lane)::value;
    using Stored = StoredPaths<kCells>;
    launch<Stored>(
        queue, {divide_up(Stored::lines(job), Stored::kWarps), Stored::kMaxThreads, 0, true}, job);
    const int stretches = stretches_in_row(job);
    launch<LastPath<kCells>>(queue,
                             {std::int64_t{stretches} * job.height, kWarpSize,
                              Chooser<kCells>::kSharedBytes, stretches == 1},
                             {job, Divisor(stretches)});
  });
}

}  // namespace subtexel::detail::matching
