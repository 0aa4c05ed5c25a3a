// Device wrappers around the reference sampler, sample_as(), which handles any filter, border and
// strides. The gather engine's comments call that sampler "the definition".
#pragma once

#include "engines/gather/job.hpp"
#include "gpu/grid.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail::gather {

using gpu::GlobalReader;
using Sample = gpu::Vector<float, 4>;

/// Out of line, since it is long and the direct kernels need it only at the borders.
template <class T>
SUBTEXEL_OUT_OF_LINE Sample sample_anywhere(const SampleSource& source, const std::uint8_t* origin,
                                            Point point) {
  Sample sample{};
  sample_as<GlobalReader, T>(source, origin, point.x, point.y, sample.at);
  return sample;
}

template <class T>
SUBTEXEL_DEVICE void store_sample(const GatherJob& job, const gpu::Tile& pixel,
                                  const Sample& sample) {
  std::uint8_t* target = address_of(job.target, pixel);
  const int last = job.target.channels - 1;
  const float alpha = last == 1 ? sample.at[1] : sample.at[3];
  SUBTEXEL_UNROLL
  for (int c = 0; c < 4; ++c, target += job.target.channel_stride) {
    if (c > last) break;
    const bool weighted = job.source.premultiply && c < last;
    const float value = weighted ? unpremultiply(sample.at[c], alpha) : sample.at[c];
    job.target.type == Type::float32 ? gpu::store(target, value)
                                     : gpu::store(target, from_float<T>(value));
  }
}

}  // namespace subtexel::detail::gather
