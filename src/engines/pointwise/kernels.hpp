// The pointwise kernels. Batches have at most 4 channels.
#pragma once

#include <string_view>

#include "base/batch.hpp"
#include "base/coded.hpp"
#include "gpu/queue.hpp"

namespace subtexel::detail {

class Arena;
class ContextState;
struct Band;

void convert_on_cpu(ContextState& state, const Batch& source, const Batch& target,
                    const Conversion& conversion);

void convert_band_on_cpu(const Batch& source, const Batch& target, const Conversion& conversion,
                         const Band& band, Arena& arena);

/// Returns the kernel's name.
std::string_view convert_on_gpu(gpu::Queue& queue, const Batch& source, const Batch& target,
                                const Conversion& conversion);

void fill_on_gpu(gpu::Queue& queue, const Batch& target, const Colour& colour);

/// From YUV or a mosaic.
void decode_on_cpu(ContextState& state, const CodedBatch& source, const Decoding& decoding,
                   const Batch& target);
void decode_on_gpu(ContextState& state, const CodedBatch& source, const Decoding& decoding,
                   const Batch& target);

/// From any coding. The target's rows hold the source's pixels from column `left` on.
void decode_band_on_cpu(const CodedBatch& source, const Decoding& decoding, int left,
                        const Batch& target, const Band& band, Arena& arena);

/// From 8-bit pixels of 3 or 4 channels to YUV.
void encode_on_cpu(ContextState& state, const Batch& source, const RgbToYuv& encoding,
                   const CodedBatch& target);
void encode_on_gpu(ContextState& state, const Batch& source, const RgbToYuv& encoding,
                   const CodedBatch& target);

/// From one YUV format to another.
void copy_chroma_on_cpu(ContextState& state, const CodedBatch& source, const CodedBatch& target);
void copy_chroma_on_gpu(ContextState& state, const CodedBatch& source, const CodedBatch& target);

}  // namespace subtexel::detail
