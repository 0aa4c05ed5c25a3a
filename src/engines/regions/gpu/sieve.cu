// Drops regions on the GPU, after join_runs() has built the forest. Without a limit on size, one
// launch keeps the runs whose root is kSeeded. With a limit, one launch adds the runs' lengths to
// their roots' sizes, and another keeps the regions that are seeded or large enough.
#include "engines/regions/gpu/forest.hpp"
#include "engines/regions/kernels.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail {
namespace regions {
namespace {

using namespace gpu;

struct KeepSeeded {
  static constexpr int kMaxThreads = kWordThreads;
  static constexpr int kMinBlocks = 6;
  struct Params {
    WordGrid grid;
    GlobalForest forest;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const int index = params.grid.word_index();
    if (index < 0) return;
    const PixelWord word = load_at(params.grid.bits.words, index);
    std::uint32_t kept = 0;
    numbered(word, index).for_each_run([&](Node node, std::uint32_t pixels) {
      if ((pixels & word.seeds) != 0 || root_of(params.forest, node) == kSeeded) kept |= pixels;
    });
    if (kept != word.members) store(&params.grid.bits.words[index].members, kept);
  }
};

struct SizeParams {
  JoinParams join;
  std::uint32_t most_dropped;
};

/// Sizes are used by the speckle filter, where a word may hold dozens of runs. So these kernels
/// give each word a warp, with a lane for each pixel.
struct WarpWord {
  SUBTEXEL_DEVICE explicit WarpWord(const PixelBits& bits)
      : index(static_cast<int>(block_index()) * (kWordThreads / kWarpSize) + warp_index()),
        word(numbered(
            index < bits.index_of(bits.items, 0) ? load_at(bits.words, index) : PixelWord{},
            index)) {}

  int index;
  NumberedWord word;
  std::uint32_t pixel = 1U << lane_index();
};

/// Adds each run's length to its root's size. It stops once that exceeds `most_dropped`, which
/// avoids contention at a large region's root.
struct AddSizes {
  static constexpr int kMaxThreads = kWordThreads;
  static constexpr int kMinBlocks = 6;
  using Params = SizeParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const auto [index, word, pixel] = WarpWord(params.join.bits);
    if ((word.starts & pixel) == 0) return;
    const Node root = root_of(params.join.forest, word.node_at(pixel));
    std::uint32_t* size = params.join.sizes.at(root);
    if (root == kSeeded || load<std::uint32_t>(size) > params.most_dropped) return;
    const std::uint32_t next_start = lowest_bit(word.starts & ~(2 * pixel - 1));
    atomic_add(size, unsigned(count_bits(word.members & (next_start - pixel))));
  }
};

struct KeepLarge {
  static constexpr int kMaxThreads = kWordThreads;
  static constexpr int kMinBlocks = 6;
  using Params = SizeParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const JoinParams& join = params.join;
    const auto [index, word, pixel] = WarpWord(join.bits);
    bool is_kept = (word.members & pixel) != 0;
    if (is_kept) {
      const Node root = root_of(join.forest, word.node_at(pixel));
      is_kept = root == kSeeded || load<std::uint32_t>(join.sizes.at(root)) > params.most_dropped;
    }
    const std::uint32_t kept = warp_votes(is_kept);
    if (pixel == 1 && kept != word.members) store(&join.bits.words[index].members, kept);
  }
};

}  // namespace
}  // namespace regions

void sieve_on_gpu(ContextState& state, const SieveJob& job) {
  using namespace regions;
  Queue& queue = state.queue();
  const NodeMemory parents(state, job.bits);
  std::optional<NodeMemory> sizes;
  if (job.most_dropped != SieveJob::kAnySize) sizes.emplace(state, job.bits);
  const JoinParams join{job.bits,
                        job.links_diagonals,
                        !job.links_diagonals,
                        {parents.array()},
                        sizes ? sizes->array() : NodeArray{}};
  join_runs(queue, join);
  if (!sizes) {
    const WordGrid grid(job.bits);
    return launch<KeepSeeded>(queue, {grid.blocks(), kWordThreads}, {grid, join.forest});
  }
  const int words = job.bits.index_of(job.bits.items, 0);
  const LaunchShape shape{divide_up(words, kWordThreads / kWarpSize), kWordThreads};
  launch<AddSizes>(queue, shape, {join, job.most_dropped});
  launch<KeepLarge>(queue, shape, {join, job.most_dropped});
}

}  // namespace subtexel::detail
