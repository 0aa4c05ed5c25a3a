// The pointwise kernels. Batches have at most 4 channels.
#pragma once

#include "engines/pointwise/job.hpp"

namespace subtexel::detail {

void convert_on_cpu(ContextState& state, const ConvertJob& job);
void convert_on_gpu(ContextState& state, const ConvertJob& job);

void decode_on_cpu(ContextState& state, const DecodeJob& job);
void decode_on_gpu(ContextState& state, const DecodeJob& job);

void encode_on_cpu(ContextState& state, const EncodeJob& job);
void encode_on_gpu(ContextState& state, const EncodeJob& job);

void copy_chroma_on_cpu(ContextState& state, const ChromaJob& job);
void copy_chroma_on_gpu(ContextState& state, const ChromaJob& job);

/// Whether a column of the image lies in memory as a packed row would, in either direction.
inline bool is_transposing(const Batch& source) {
  return std::abs(source.row_stride) == source.pixel_size();
}

/// Copies to packed rows, from a source of up to 4 channels side by side that is transposing, or
/// whose rows are packed but reversed.
void turn_on_cpu(ContextState& state, const Batch& source, const Batch& target);
void turn_on_gpu(ContextState& state, const Batch& source, const Batch& target);

void fill_on_cpu(ContextState& state, const FillJob& job);
void fill_on_gpu(ContextState& state, const FillJob& job);

}  // namespace subtexel::detail
