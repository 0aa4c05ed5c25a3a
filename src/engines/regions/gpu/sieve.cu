// Dropping regions on the GPU.
#include "engines/regions/gpu/forest.hpp"
#include "engines/regions/kernels.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail {
namespace regions {
namespace {

using namespace gpu;

struct SieveParams {
  WordGrid grid;
  GlobalForest forest;
  NodeArray sizes;  ///< null if they do not matter
  std::uint32_t most_dropped;
};

/// A size stops growing once it is large enough, so that few threads meet at a large region's root.
struct AddSizes {
  static constexpr int kMaxThreads = kWordThreads;
  static constexpr int kMinBlocks = 6;
  using Params = SieveParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    params.grid.word_at(params.grid.word_index())
        .for_each_run([&](Node node, std::uint32_t pixels) {
          const Node root = root_of(params.forest, node);
          if (root != kSeeded && atomic_load(params.sizes.at(root)) <= params.most_dropped)
            atomic_add(params.sizes.at(root), unsigned(count_bits(pixels)));
        });
  }
};

struct KeepRuns {
  static constexpr int kMaxThreads = kWordThreads;
  static constexpr int kMinBlocks = 6;
  using Params = SieveParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const int index = params.grid.word_index();
    const NumberedWord word = params.grid.word_at(index);
    std::uint32_t kept = 0;
    word.for_each_run([&](Node node, std::uint32_t pixels) {
      const Node root = root_of(params.forest, node);
      if (root == kSeeded || (params.sizes.values != nullptr &&
                              load<std::uint32_t>(params.sizes.at(root)) > params.most_dropped)) {
        kept |= pixels;
      }
    });
    if (kept != word.members) store(&params.grid.bits.words[index].members, kept);
  }
};

}  // namespace
}  // namespace regions

void sieve_on_gpu(ContextState& state, const SieveJob& job) {
  using namespace regions;
  const NodeMemory parents(state, job.bits);
  std::optional<NodeMemory> sizes;
  if (job.most_dropped != SieveJob::kAnySize) sizes.emplace(state, job.bits);
  const SieveParams params{WordGrid(job.bits),
                           {parents.array()},
                           sizes ? sizes->array() : NodeArray{},
                           job.most_dropped};
  const LaunchShape shape{params.grid.blocks(), kWordThreads};
  join_runs(state.queue(), job.bits, job.links_diagonals, params.forest, params.sizes);
  if (sizes) launch<AddSizes>(state.queue(), shape, params);
  launch<KeepRuns>(state.queue(), shape, params);
}

}  // namespace subtexel::detail
