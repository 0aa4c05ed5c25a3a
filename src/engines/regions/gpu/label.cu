// Labelling on the GPU. After join_runs(), each region has one root, and its label is that root's
// rank in raster order. The rank is a prefix sum on three levels: the roots in earlier blocks, in
// earlier words of the same block, and in the same word. CountRoots and SumBlocks compute those,
// NumberRuns gives each run its label, and a last launch writes the pixels.
#include "engines/regions/gpu/forest.hpp"
#include "engines/regions/kernels.hpp"
#include "gpu/block_sums.hpp"
#include "gpu/spans.hpp"

namespace subtexel::detail {
namespace regions {
namespace {

using namespace gpu;

struct alignas(8) WordRoots {
  std::uint32_t runs;    ///< bit k is set if run k is a root
  std::uint32_t before;  ///< roots in the block's earlier words
};

struct LabelParams {
  WordGrid grid;
  GlobalForest forest;
  WordRoots* words;
  /// Each block's number of roots. SumBlocks replaces it with the number in the earlier blocks of
  /// the same item.
  std::uint32_t* blocks;
};

/// Counts the roots in each word and block, and makes each node's parent its root.
struct CountRoots {
  static constexpr int kMaxThreads = kWordThreads;
  static constexpr int kMinBlocks = 6;
  using Params = LabelParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const int index = params.grid.word_index();
    std::uint32_t roots = 0;
    params.grid.word_at(index).for_each_run([&](Node node, std::uint32_t /*pixels*/) {
      const Node root = root_of(params.forest, node);
      if (root != params.forest.parent(node)) params.forest.lower(node, root);
      roots |= (root == node ? 1U : 0U) << (node & 31);
    });
    const BlockSums sums = block_sums(unsigned(count_bits(roots)), 0);
    if (index >= 0) store(params.words + index, WordRoots{roots, sums.before});
    if (thread_index() == 0) store(params.blocks + block_index(), sums.total);
  }
};

/// An exclusive prefix sum of the blocks' counts, with one thread block for each item.
struct SumBlocks {
  static constexpr int kMaxThreads = 1024;
  static constexpr int kMinBlocks = 1;
  using Params = LabelParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const int count = params.grid.item_blocks.value();
    std::uint32_t* blocks = params.blocks + std::int64_t{block_index()} * count;
    std::uint32_t earlier = 0;
    for (int first = 0; first < count; first += block_threads()) {
      const int block = first + thread_index();
      const BlockSums sums = block_sums(block < count ? load_at(blocks, block) : 0, 0);
      if (block < count) store(blocks + block, earlier + sums.before);
      earlier += sums.total;
    }
  }
};

/// Replaces each node's root with its label.
struct NumberRuns {
  static constexpr int kMaxThreads = kWordThreads;
  static constexpr int kMinBlocks = 6;
  using Params = LabelParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const WordGrid& grid = params.grid;
    const int item = grid.item_blocks.divide(static_cast<int>(block_index())).quotient;
    const std::uint32_t* blocks = params.blocks + item * grid.item_blocks.value();
    grid.word_at(grid.word_index()).for_each_run([&](Node node, std::uint32_t /*pixels*/) {
      const auto root = load<Node>(params.forest.parents.at(node));
      const int word = static_cast<int>(root >> 5) - 1;
      const WordRoots roots = load_at(params.words, word);
      const std::uint32_t earlier =
          load_at(blocks, (word - item * grid.bits.item_words()) / kWordThreads) + roots.before;
      store(params.forest.parents.at(node),
            earlier + unsigned(count_bits(roots.runs << (31 - (root & 31)))));
    });
  }
};

struct LabelSpan {
  using Target = std::uint32_t;
  static constexpr int kChannels = 1;
  static constexpr int kPixels = 4;

  SUBTEXEL_DEVICE void make(const Tile& at, Target (&results)[kPixels]) const {
    const int first = bits.index_of(at.item, at.row);
    SUBTEXEL_UNROLL
    for (int i = 0; i < kPixels; ++i) {
      const int x = lesser(greater(at.column + i, 0), bits.width - 1);
      const int index = first + (x >> 5);
      const NumberedWord word = numbered({load<std::uint32_t>(&bits.words[index].members)}, index);
      const std::uint32_t pixel = 1U << (x & 31);
      results[i] = (word.members & pixel) != 0 ? load<Target>(labels.at(word.node_at(pixel))) : 0;
    }
  }

  PixelBits bits;
  NodeArray labels;
};

}  // namespace
}  // namespace regions

void label_on_gpu(ContextState& state, const LabelJob& job) {
  using namespace regions;
  Queue& queue = state.queue();
  const WordGrid grid(job.bits);
  const NodeMemory parents(state, job.bits);
  const std::int64_t words = job.bits.index_of(job.bits.items, 0);
  const Scratch counts(state, static_cast<std::size_t>(8 * words + 4 * grid.blocks()));
  auto* roots = reinterpret_cast<WordRoots*>(counts.data());
  const LabelParams params{
      grid, {parents.array()}, roots, reinterpret_cast<std::uint32_t*>(roots + words)};
  join_runs(queue, {job.bits, job.links_diagonals, false, params.forest});
  launch<CountRoots>(queue, {grid.blocks(), kWordThreads, kBlockSumBytes}, params);
  const int threads =
      std::min(round_up(grid.item_blocks.value(), kWarpSize), SumBlocks::kMaxThreads);
  launch<SumBlocks>(queue, {job.bits.items, threads, kBlockSumBytes}, params);
  launch<NumberRuns>(queue, {grid.blocks(), kWordThreads}, params);
  write_spans(queue, job.target, LabelSpan{job.bits, parents.array()});
}

}  // namespace subtexel::detail
