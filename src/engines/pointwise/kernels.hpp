// The pointwise kernels. Batches have at most 4 channels.
#pragma once

#include "engines/pointwise/job.hpp"

namespace subtexel::detail {

void convert_on_cpu(ContextState& state, const ConvertJob& job);
void convert_on_gpu(ContextState& state, const ConvertJob& job);

void decode_on_cpu(ContextState& state, const DecodeJob& job);
void decode_on_gpu(ContextState& state, const DecodeJob& job);

/// For the usual YUV, with its chroma at the centre. The CPU also encodes 4:4:4.
void encode_on_cpu(ContextState& state, const EncodeJob& job);
void encode_on_gpu(ContextState& state, const EncodeJob& job);

void copy_chroma_on_cpu(ContextState& state, const RecodeJob& job);
void copy_chroma_on_gpu(ContextState& state, const RecodeJob& job);

void encode_any_yuv_on_cpu(ContextState& state, const EncodeJob& job);
void encode_any_yuv_on_gpu(ContextState& state, const EncodeJob& job);

void recode_any_yuv_on_cpu(ContextState& state, const RecodeJob& job);
void recode_any_yuv_on_gpu(ContextState& state, const RecodeJob& job);

void change_colour_space_on_cpu(ContextState& state, const ColourSpaceJob& job);
void change_colour_space_on_gpu(ContextState& state, const ColourSpaceJob& job);

void unpack_on_cpu(ContextState& state, const UnpackJob& job);
void unpack_on_gpu(ContextState& state, const UnpackJob& job);

/// The stretch and threshold kernels take one channel, so plan.cpp merges the channels first.
void stretch_on_cpu(ContextState& state, const StretchJob& job);
void stretch_on_gpu(ContextState& state, const StretchJob& job);

void threshold_on_cpu(ContextState& state, const ThresholdJob& job);
void threshold_on_gpu(ContextState& state, const ThresholdJob& job);

/// Whether a column of the image lies in memory as a packed row would, in either direction.
inline bool is_transposing(const Batch& source) {
  return std::abs(source.row_stride) == source.pixel_size();
}

/// Copies a turned or mirrored view to packed rows. The source has up to 4 interleaved channels.
/// Either is_transposing() holds for it, or its rows are packed from right to left.
void turn_on_cpu(ContextState& state, const Batch& source, const Batch& target);
void turn_on_gpu(ContextState& state, const Batch& source, const Batch& target);

void fill_on_cpu(ContextState& state, const FillJob& job);
void fill_on_gpu(ContextState& state, const FillJob& job);

}  // namespace subtexel::detail
