// Inclusive prefix sums, with one thread block for each series. In each turn, a thread sums 8
// consecutive values, a scan over the block joins those sums, and the total is carried to the next
// turn.
#include "engines/jpeg/gpu/prefix_sums.hpp"

#include "gpu/block_sums.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::jpeg {
namespace {

using namespace gpu;

struct SumPrefixes {
  static constexpr int kMaxThreads = 1024;
  static constexpr int kMinBlocks = 1;
  static constexpr int kTurn = kMaxThreads * kSeriesAlignment;
  using Params = ImageList<Series>;
  using Values = Vector<Chunk, kSeriesAlignment / 4>;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const Series series = params.copy_of(static_cast<int>(block_index()));
    const auto values_at = [&](int first) {
      return first < series.count ? load<Values>(series.values + first) : Values{};
    };
    const int own = thread_index() * kSeriesAlignment;
    std::uint32_t carried = 0;
    Values ahead = values_at(own);
    for (int first = own; first - own < series.count; first += kTurn) {
      Values values = ahead;
      ahead = values_at(first + kTurn);
      std::uint32_t sum = 0;
      for_each(values, [&](std::uint32_t& value) { value = sum += value; });
      const BlockSums sums = block_sums(sum, 0);
      for_each(values, [&](std::uint32_t& value) { value += carried + sums.before; });
      carried += sums.total;
      if (first < series.count) store(series.values + first, values);
    }
  }

  template <class Change>
  static SUBTEXEL_DEVICE void for_each(Values& values, const Change& change) {
    SUBTEXEL_UNROLL
    for (int i = 0; i < kSeriesAlignment; ++i) change(values.at[i / 4].at[i % 4]);
  }
};

}  // namespace

void sum_prefixes(Queue& queue, const ImageList<Series>& series, int count) {
  launch<SumPrefixes>(queue, {count, SumPrefixes::kMaxThreads, kBlockSumBytes}, series);
}

}  // namespace subtexel::detail::jpeg
