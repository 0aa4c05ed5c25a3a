// Walks each stretch once more, now from its true state and with the number of its first block. It
// notes each block's DC difference, and where its AC codes start.
//
// It also checks all that the later kernels rely on: every code is valid, every segment has exactly
// its number of blocks, and every stretch ends in the exit that synchronise.cu found. The first
// stretch starts in the true state, so by induction the last check proves that all do.
#include "engines/jpeg/gpu/group.hpp"
#include "gpu/block_sums.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::jpeg {
namespace {

using namespace gpu;

constexpr int kSumsOffset = Group::kOwn;
constexpr int kEntriesOffset = kSumsOffset + kBlockSumBytes;

class StretchIndexer {
 public:
  SUBTEXEL_DEVICE StretchIndexer(const Scan& scan, const Group& group, int first_block)
      : scan_(scan),
        group_(group),
        first_block_(first_block),
        walk_(Walk::entering(thread_index() * kStretchBits, group.entry_of(thread_index()))) {
    walk_.place = first_block % scan.places;
  }

  /// False if the scan is damaged.
  SUBTEXEL_DEVICE bool run(std::uint32_t promised_exit) {
    const int end = (thread_index() + 1) * kStretchBits;
    for (int segment = group_.segment_at(walk_.position); walk_.position < end; ++segment) {
      const int boundary = group_.end_of(segment);
      const int first = segment * scan_.segment_blocks - first_block_;
      const int last = lesser(first + scan_.segment_blocks, scan_.blocks - first_block_);
      if (walk_.blocks < first || !index_blocks(lesser(end, boundary), last)) return false;
      if (walk_.blocks < last) {
        if (walk_.position >= boundary) return false;
        break;
      }
      if (walk_.position > boundary) return false;
      if (segment == scan_.segments - 1) {
        // Any data may follow the last block. Later stretches skip it, provided that the counts of
        // blocks tell them that the image is complete.
        store(&scan_.status->is_complete, 1);
        return static_cast<int>(Walk::blocks_in(promised_exit)) >= walk_.blocks;
      }
      if (boundary - walk_.position >= 8) return false;
      if (walk_.position < end) walk_.position = boundary;
    }
    walk_.place %= group_.distinct_places();
    return walk_.exit_at(end) == promised_exit;
  }

 private:
  // With 8-bit samples, a DC difference needs at most this many bits.
  static constexpr int kMostDcBits = 11;

  SUBTEXEL_DEVICE bool index_blocks(int end, int last_block) {
    const int places = scan_.places;
    int* positions = scan_.positions;
    std::uint32_t* differences = scan_.dc_sums;
    int mcu = (first_block_ + walk_.blocks) / places;
    BitReader bits(GroupWords{}, walk_.position);
    bool is_valid = true;
    int dc = group_.dc_lookup(walk_.place);
    while (bits.position() < end && walk_.blocks < last_block) {
      const bool is_dc = walk_.zigzag == 0;
      const std::uint32_t window = bits.window();
      const Symbol symbol = look_up(is_dc ? dc : dc + Group::kLookupBytes, window, is_dc);
      bits.skip(symbol.bits());
      walk_.zigzag += symbol.step();
      if (is_dc) {
        const auto entries = load_shared<Entries>(kEntriesOffset + 8 * walk_.place);
        const int entry = entries.first + mcu * entries.step;
        store(positions + entry, group_.first_bit() + bits.position());
        store(differences + entry, symbol.value(window));
        is_valid &= symbol.value_bits() <= kMostDcBits;
      }
      if (walk_.zigzag < kCoefficients) continue;
      is_valid &= walk_.zigzag == kCoefficients || symbol.value_bits() == 0;
      const bool ends_mcu = walk_.place + 1 == places;
      walk_ = {0, 0, ends_mcu ? 0 : walk_.place + 1, walk_.blocks + 1};
      mcu += ends_mcu ? 1 : 0;
      dc = group_.dc_lookup(walk_.place);
    }
    walk_.position = bits.position();
    return is_valid;
  }

  const Scan& scan_;
  const Group& group_;
  int first_block_;
  Walk walk_;
};

struct IndexBlocks {
  static constexpr int kMaxThreads = kGroupStretches;
  static constexpr int kMinBlocks = 4;
  using Params = GroupParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const auto [item, index] = params.grid.place();
    const Scan& scan = params.scans[item];
    const Group group(scan, index);
    if (!group.exists()) return;
    group.load();
    if (thread_index() < kMostBlocksInMcu)
      store_shared(kEntriesOffset + 8 * thread_index(), scan.entries[thread_index()]);
    std::uint32_t in_earlier_groups = 0;
    for (int earlier = thread_index(); earlier < index; earlier += kMaxThreads)
      in_earlier_groups += load<std::uint32_t>(&scan.groups[earlier].blocks);
    const std::uint32_t exit = load_at(group.exits(), thread_index());
    const std::uint32_t before_group = block_total(in_earlier_groups, kSumsOffset);
    const auto first_block =
        static_cast<int>(before_group + block_sums(Walk::blocks_in(exit), kSumsOffset).before);
    if (!group.has_stretch(thread_index()) || first_block >= scan.blocks) return;
    if (!StretchIndexer(scan, group, first_block).run(exit)) store(&scan.status->is_damaged, 1);
  }
};

}  // namespace

void index_blocks(Queue& queue, const ScanList& list, const RaggedGrid& groups) {
  launch<IndexBlocks>(queue, {groups.blocks, kGroupStretches, Group::shared_bytes(list)},
                      {list.scans, groups});
}

}  // namespace subtexel::detail::jpeg
