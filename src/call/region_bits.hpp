// The bits through which canny() and label() reach the regions engine.
#pragma once

#include "base/fail.hpp"
#include "call/checks.hpp"
#include "call/groups.hpp"
#include "engines/regions/job.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::detail {

inline void check_size_for_regions(std::string_view operation, const ImageView& image) {
  if (PixelBits::words_of(image.width(), image.height()) < PixelBits::kMostWords) return;
  reject("{}: the image is {}, which is about 2^31 pixels or more; give it in parts", operation,
         describe(image.shape()));
}

/// Splits the run into groups of bounded memory, and calls operation(group, bits) for each. `bits`
/// is uninitialised scratch for the group's images.
template <class Operation>
void with_region_bits(ContextState& state, const Run& run, const Operation& operation) {
  const std::int64_t words = PixelBits::words_of(run.source.width, run.source.height);
  for_each_group(state, run, words * kWordPixels * 4, [&](const Run& part) {
    const int items = part.source.images;
    const Scratch memory(state, static_cast<std::size_t>(words * items) * sizeof(PixelWord));
    operation(part, PixelBits{reinterpret_cast<PixelWord*>(memory.data()), part.source.width,
                              part.source.height, items});
  });
}

}  // namespace subtexel::detail
