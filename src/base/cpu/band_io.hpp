// A Conversion, a Load and a Store on the CPU, for one band of `target`. Batches have at most 4
// channels.
#pragma once

#include "base/cpu/arena.hpp"
#include "base/cpu/band.hpp"
#include "base/load.hpp"
#include "base/store.hpp"

namespace subtexel::detail {

/// Whether a large result may be written past the cache, because nothing reads it soon.
enum class Streaming { never, if_large };

void convert_band(const Batch& source, const Batch& target, const Conversion& conversion,
                  const Band& band, Arena& arena, Streaming streaming = Streaming::never);

/// Decodes the band's rows of `source`, from column `left` on, into the same rows of `target`.
void load_band(const CodedBatch& source, const Load& load, int left, const Batch& target,
               const Band& band, Arena& arena);

/// Applies `store` to the band's rows of `source`, which is one image of packed pixels or packed
/// planes. `picking` satisfies Load::only_picks(), and chooses the source's channel for each of the
/// target's.
void store_band(const Batch& source, const Load& picking, const Store& store, const Batch& target,
                const Band& band, Arena& arena);

}  // namespace subtexel::detail
