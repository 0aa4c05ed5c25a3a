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

void fill_on_cpu(ContextState& state, const FillJob& job);
void fill_on_gpu(ContextState& state, const FillJob& job);

}  // namespace subtexel::detail
