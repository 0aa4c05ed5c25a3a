// The pointwise engine, for work in which a pixel depends on few others or none. Batches are on the
// context's device, and a job's target does not overlap its source.
#pragma once

#include <span>

#include "base/fill.hpp"
#include "base/load.hpp"
#include "runtime/context_state.hpp"
#include "subtexel/convert.hpp"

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

/// From pixels of 3 or 4 channels to YUV of their type.
struct EncodeJob {
  Batch source;
  RgbToYuv encoding;
  CodedBatch target;
  bool left_sited = false;
};

/// From one YUV format to another.
struct RecodeJob {
  CodedBatch source;
  CodedBatch target;
  ChromaFilter filter;
  bool is_full_range;
};

// The next four jobs need packed rows.

enum class ColourSpace { hsv, lab };

/// Both batches have three channels of one type.
struct ColourSpaceJob {
  Batch source;
  Batch target;
  ColourSpace space;
  bool from_rgb;
  bool blue_first;
};

/// From bytes of packed samples to uint16.
struct UnpackJob {
  Batch source;
  Batch target;
  int bits;
  BitPacking packing;
};

/// Scales uint8 or uint16 samples so that `white` becomes the full scale of the target's type.
struct StretchJob {
  Batch source;
  Batch target;
  float white;
};

/// Writes 255 where an element, less that of `base`, is above its item's level, and 0 elsewhere.
struct ThresholdJob {
  Batch source;
  Batch target;
  bool invert;
  float level = 0;
  const float* levels = nullptr;  ///< in place of `level`, one for each item
  Batch base = {};                ///< like the source, or with null data
};

/// The areas have one type, at most 4 channels, and any sizes.
struct FillJob {
  std::span<const Batch> areas;
  Colour colour;
};

void run_job(ContextState& state, ConvertJob job);
void run_job(ContextState& state, const DecodeJob& job);
void run_job(ContextState& state, const EncodeJob& job);
void run_job(ContextState& state, const RecodeJob& job);
void run_job(ContextState& state, ColourSpaceJob job);
void run_job(ContextState& state, const UnpackJob& job);
void run_job(ContextState& state, StretchJob job);
void run_job(ContextState& state, ThresholdJob job);
void run_job(ContextState& state, const FillJob& job);

}  // namespace subtexel::detail
