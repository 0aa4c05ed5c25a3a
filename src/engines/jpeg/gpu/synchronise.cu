// Finds the true state of the Huffman decoder at the start of each stretch, without decoding the
// stream from its start. A decoder that begins in a wrong state soon falls into step with the true
// one (Klein and Wiseman, 2003; Weißenberger and Schmidt, 2021). So every stretch is first walked
// from a guess, and then again from its neighbour's exit, in rounds, until no exit changes.
//
// A thread block does that for one group of stretches. Two more launches pass each group's exit to
// the next group. A last launch goes through each file in order, and repairs the few groups that
// are still out of step, within a budget. index.cu checks the outcome, so a file that exceeds the
// budget is decoded on the CPU.
//
// In a flat area every MCU has the same few bits, and a wrong state can repeat for ever. But the
// true state is periodic there too, with the length of one MCU. So every stretch of such an area
// derives its entry directly from the exit of the area's first stretch.
#include "base/bits.hpp"
#include "engines/jpeg/gpu/group.hpp"
#include "gpu/block_sums.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::jpeg {
namespace {

using namespace gpu;

class Synchroniser {
 public:
  SUBTEXEL_DEVICE Synchroniser(const Scan& scan, int index)
      : scan_(scan), group_(scan, index), state_(scan.groups + index) {}

  [[nodiscard]] SUBTEXEL_DEVICE bool exists() const { return group_.exists(); }

  SUBTEXEL_DEVICE void settle_from_guesses() {
    store_shared(kExits + 4 * thread_index(), std::uint32_t{0});
    settle(0, false);
  }

  /// Settles the group again if the exit of the group before has changed, and returns the number of
  /// rounds. Another thread block may be rewriting that exit, so one thread reads it and broadcasts
  /// it.
  SUBTEXEL_DEVICE int settle_from_neighbour() {
    const std::uint32_t entry = block_total(thread_index() == 0 ? group_.entry_of(0) : 0, kSums);
    if (entry == load<std::uint32_t>(&state_->entry)) return 0;
    store_shared(kExits + 4 * thread_index(), load_at(group_.exits(), thread_index()));
    return settle(entry, true);
  }

 private:
  static constexpr int kExits = Group::kOwn;
  static constexpr int kTasks = kExits + 4 * kGroupStretches;
  static constexpr int kSums = kTasks + 4 * kGroupStretches;
  static constexpr int kVotes = kSums + kBlockSumBytes;

  // Walks stretches until no entry changes. Each round compacts the stretches whose entry has
  // changed into a list of tasks for the first threads, so late rounds keep only one warp busy. A
  // task has the entry state in its low half, and then a byte each for the stretch and its source.
  SUBTEXEL_DEVICE int settle(std::uint32_t entry, bool was_settled) {
    group_.load();
    sync_block();
    const int own = thread_index();
    const int source = source_of_entry();
    const auto wanted = [&] {
      return own == 0 ? entry : load_shared<std::uint32_t>(kExits + 4 * source) & Walk::kStateMask;
    };
    std::uint32_t used = was_settled && own != 0 ? wanted() : ~0U;
    int rounds = 0;
    for (;; ++rounds) {
      const std::uint32_t state = wanted();
      const bool has_changed = state != used && group_.has_stretch(own);
      used = state;
      const std::uint32_t votes = warp_votes(has_changed);
      const BlockSums tasks = sum_warps(static_cast<unsigned>(count_bits(votes)), kSums);
      if (tasks.total == 0) break;
      if (has_changed) {
        const int task =
            static_cast<int>(tasks.before) + count_bits(votes & ((1U << lane_index()) - 1));
        store_shared(kTasks + 4 * task,
                     state | static_cast<std::uint32_t>(own | greater(source, 0) << 8) << 16);
      }
      sync_block();
      if (own < static_cast<int>(tasks.total)) {
        const auto task = load_shared<std::uint32_t>(kTasks + 4 * own);
        walk_stretch(byte_of(task, 2), byte_of(task, 3), task & Walk::kStateMask);
      }
      sync_block();
    }
    const auto exit = load_shared<std::uint32_t>(kExits + 4 * own);
    store(group_.exits() + own, exit);
    const std::uint32_t blocks = block_total(Walk::blocks_in(exit), kSums);
    if (own == 0) store(state_, GroupState{entry, blocks});
    return rounds;
  }

  // The stretch from whose exit this thread's stretch takes its entry. That is the previous one,
  // unless flat stretches lead up to this one, in which case it is the first of those.
  [[nodiscard]] SUBTEXEL_DEVICE int source_of_entry() const {
    const std::uint32_t uneven = warp_votes(!is_flat(thread_index()));
    if (lane_index() == 0) store_shared(kVotes + 4 * warp_index(), uneven);
    sync_block();
    int warp = warp_index();
    std::uint32_t earlier = uneven & ((1U << lane_index()) - 1);
    while (earlier == 0 && warp > 0) earlier = load_shared<std::uint32_t>(kVotes + 4 * --warp);
    return lesser((warp + 1) * kWarpSize - leading_zeros(earlier), thread_index() - 1);
  }

  // Whether the stretch is periodic: each bit equals the one that is flat_mcu_bits further on.
  [[nodiscard]] SUBTEXEL_DEVICE bool is_flat(int stretch) const {
    if (scan_.flat_mcu_bits == 0) return false;
    const GroupWords words;
    const int end = (stretch + 1) * kStretchBits;
    for (int bit = stretch * kStretchBits; bit < end; bit += 32) {
      if (words(bit / 32) != BitReader(words, bit + scan_.flat_mcu_bits).window()) return false;
    }
    return true;
  }

  SUBTEXEL_DEVICE void walk_stretch(int stretch, int source, std::uint32_t state) const {
    const int begin = stretch * kStretchBits;
    Walk walk = Walk::entering(begin, state);
    if (source < stretch - 1) {
      const int distance = (stretch - 1 - source) * kStretchBits;
      // Starts from the source's exit, skips whole periods, and walks the rest of the way.
      walk.position -= distance;
      walk.position += round_down(begin - walk.position, scan_.flat_mcu_bits);
      skim(walk, begin);
      walk.blocks = 0;
    }
    skim(walk, begin + kStretchBits);
    store_shared(kExits + 4 * stretch, walk.exit_at(begin + kStretchBits));
  }

  // Walks to `end`, across segments. The 1 bits that pad a segment look like the start of a code
  // that crosses its end, so the walk is reset at each boundary. The state there is known, so the
  // reset also corrects a wrong one.
  SUBTEXEL_DEVICE void skim(Walk& walk, int end) const {
    int segment = group_.segment_at(walk.position);
    for (; walk.position < end && segment < scan_.segments; ++segment) {
      const int boundary = group_.end_of(segment);
      if (boundary <= walk.position) return;
      skim_in_segment(walk, lesser(end, boundary));
      if (walk.position >= boundary) walk = {boundary, 0, 0, walk.blocks};
    }
  }

  SUBTEXEL_DEVICE void skim_in_segment(Walk& walk, int end) const {
    const int places = group_.distinct_places();
    BitReader bits(GroupWords{}, walk.position);
    int dc = group_.dc_lookup(walk.place);
    int lookup = walk.zigzag == 0 ? dc : dc + Group::kLookupBytes;
    do {
      // The next block's table is computed here, so that it overlaps the latency of the lookup.
      const int next_place = walk.place + 1 == places ? 0 : walk.place + 1;
      const int next_dc = group_.dc_lookup(next_place);
      const Symbol symbol = look_up(lookup, bits.window(), walk.zigzag == 0);
      bits.skip(symbol.bits());
      walk.zigzag += symbol.step();
      lookup = dc + Group::kLookupBytes;
      if (walk.zigzag >= kCoefficients) {
        walk = {0, 0, next_place, walk.blocks + 1};
        lookup = dc = next_dc;
      }
    } while (bits.position() < end);
    walk.position = bits.position();
  }

  const Scan& scan_;
  Group group_;
  GroupState* state_;
};

template <bool IsFirst>
struct SettleGroups {
  static constexpr int kMaxThreads = kGroupStretches;
  static constexpr int kMinBlocks = 4;
  using Params = GroupParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const auto [item, index] = params.grid.place();
    Synchroniser group(params.scans[item], index);
    if (!group.exists()) return;
    if constexpr (IsFirst) {
      group.settle_from_guesses();
    } else {
      group.settle_from_neighbour();
    }
  }
};

/// The last launch, in which a thread block goes through one file's groups in order. It tests 32 at
/// a time, and settles each whose entry differs from the exit before it.
struct SettleInOrder {
  static constexpr int kMaxThreads = kGroupStretches;
  static constexpr int kMinBlocks = 4;
  /// The budget of rounds. One takes about as long as a CPU needs to decode 5 stretches, so a file
  /// that exhausts the budget wastes about a sixth of the time that the CPU then takes.
  static constexpr int kRoundsForEachGroup = kGroupStretches / 32;
  using Params = ScanList;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const Scan& scan = params.scans[block_index()];
    const int groups = divide_up(load<int>(&scan.status->stream_bytes), kGroupBytes);
    int rounds_left = kGroupStretches + groups * kRoundsForEachGroup;
    for (int first = 1; first < groups && rounds_left > 0;) {
      const int tried = first + lane_index();
      const std::uint32_t out_of_step =
          warp_votes(tried < groups && Group(scan, tried).entry_of(0) !=
                                           load<std::uint32_t>(&scan.groups[tried].entry));
      first += trailing_zeros(out_of_step);
      if (out_of_step == 0) continue;
      rounds_left -= Synchroniser(scan, first++).settle_from_neighbour();
      sync_block();
    }
  }
};

}  // namespace

void synchronise(Queue& queue, const ScanList& list, const RaggedGrid& groups) {
  const LaunchShape shape{groups.blocks, kGroupStretches, Group::shared_bytes(list)};
  const GroupParams params{list.scans, groups};
  launch<SettleGroups<true>>(queue, shape, params);
  launch<SettleGroups<false>>(queue, shape, params);
  launch<SettleGroups<false>>(queue, shape, params);
  launch<SettleInOrder>(queue, {list.count, shape.threads, shape.shared_bytes}, list);
}

}  // namespace subtexel::detail::jpeg
