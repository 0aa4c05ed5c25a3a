// Raw sensor data: stretching samples that use only part of their type's range, and unpacking
// 10-bit and 12-bit samples that share bytes.
#pragma once

#include "base/pixel_index.hpp"
#include "engines/pointwise/job.hpp"

namespace subtexel::detail {

template <class To, class From>
SUBTEXEL_SHARED To stretched(From sample, float white) {
  return from_float<To>(to_float(sample) / white * kFullScale<To>);
}

/// Calls `visitor` with an element of the job's source, and one of its target.
template <class Visitor>
inline __attribute__((always_inline)) void with_stretched_types(const StretchJob& job,
                                                                const Visitor& visitor) {
  with_element(job.target.type, [&](auto to) {
    job.source.type == Type::uint8 ? visitor(std::uint8_t{}, to) : visitor(std::uint16_t{}, to);
  });
}

/// Unpacks one group, which is the fewest samples that fill whole bytes: 4 of 10 bits, or 2 of 12.
/// `at.x` is the group's index in its row.
template <int Bits, BitPacking Kind>
struct UnpackGroup {
  static constexpr int kSamples = 8 / (Bits - 8);

  SUBTEXEL_SHARED void operator()(PixelIndex at) const {
    const std::uint8_t* bytes = row_of<std::uint8_t>(source, at.item, at.y) + at.x * (kSamples + 1);
    std::uint16_t* samples = row_of<std::uint16_t>(target, at.item, at.y) + at.x * kSamples;
    SUBTEXEL_UNROLL
    for (int i = 0; i < kSamples; ++i) {
      constexpr int kExtra = Bits - 8;
      // MIPI gives each sample's high bits a byte, and gathers the low ones in the last. GenICam
      // strings all bits together, the lowest first.
      const int sample = Kind == BitPacking::mipi
                             ? bytes[i] << kExtra | (bytes[kSamples] >> i * kExtra) % (1 << kExtra)
                             : ((bytes[i] | bytes[i + 1] << 8) >> i * kExtra) % (1 << Bits);
      samples[i] = static_cast<std::uint16_t>(sample);
    }
  }

  Batch source;
  Batch target;
};

/// Calls visitor(area, stage).
template <class Visitor>
inline __attribute__((always_inline)) void with_unpacking(const UnpackJob& job,
                                                          const Visitor& visitor) {
  using enum BitPacking;
  const auto visit = [&](auto stage) {
    Batch groups = job.target;
    groups.width /= stage.kSamples;
    visitor(groups, decltype(stage){job.source, job.target});
  };
  if (job.bits == 10)
    return job.packing == mipi ? visit(UnpackGroup<10, mipi>{}) : visit(UnpackGroup<10, genicam>{});
  job.packing == mipi ? visit(UnpackGroup<12, mipi>{}) : visit(UnpackGroup<12, genicam>{});
}

}  // namespace subtexel::detail
