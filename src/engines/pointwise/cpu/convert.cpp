// Conversions and decoding on the CPU. The kernels are those of base/cpu, which other engines
// share.
#include "base/cpu/band_io.hpp"
#include "engines/pointwise/kernels.hpp"

namespace subtexel::detail {

void convert_on_cpu(ContextState& state, const ConvertJob& job) {
  const Batch& target = job.target;
  const std::int64_t work = (job.source.row_size() + target.row_size()) * target.height;
  state.for_each_band(target.count(), target.height, 1, work, [&](const Band& band, Arena& arena) {
    convert_band(job.source, target, job.conversion, band, arena, Streaming::if_large);
  });
}

void decode_on_cpu(ContextState& state, const DecodeJob& job) {
  const Batch& target = job.target;
  const std::int64_t work = 2 * target.row_size() * target.height;
  state.for_each_band(target.count(), target.height, 1, work, [&](const Band& band, Arena& arena) {
    load_band(job.source, job.load, 0, target, band, arena);
  });
}

}  // namespace subtexel::detail
