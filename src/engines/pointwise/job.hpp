// The pointwise engine, for work in which a pixel depends on few others or none. Batches are on the
// context's device, and a job's target does not overlap its source.
#pragma once

#include <span>

#include "base/fill.hpp"
#include "base/load.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail {

/// Without a conversion, this copies any number of channels of any type.
struct ConvertJob {
  Batch source;
  Batch target;
  Conversion conversion = {};
};

/// From YUV or a mosaic to pixels.
struct DecodeJob {
  CodedBatch source;
  Load load;
  Batch target;
};

/// From 8-bit pixels of 3 or 4 channels to YUV.
struct EncodeJob {
  Batch source;
  RgbToYuv encoding;
  CodedBatch target;
};

/// The chroma of one YUV format to that of another.
struct ChromaJob {
  CodedBatch source;
  CodedBatch target;
};

/// The areas have one type, at most 4 channels, and any sizes.
struct FillJob {
  std::span<const Batch> areas;
  Colour colour;
};

void run_job(ContextState& state, ConvertJob job);
void run_job(ContextState& state, const DecodeJob& job);
void run_job(ContextState& state, const EncodeJob& job);
void run_job(ContextState& state, const ChromaJob& job);
void run_job(ContextState& state, const FillJob& job);

}  // namespace subtexel::detail
