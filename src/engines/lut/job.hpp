// The engine of colour tables. Batches are on the context's device, and a job's target is either
// its source or apart from it.
#pragma once

#include <cstdint>
#include <optional>

#include "base/batch.hpp"
#include "base/colour.hpp"
#include "runtime/context_state.hpp"
#include "subtexel/lut.hpp"

namespace subtexel::detail {

/// What the copies of a Lut share.
struct LutState {
  static const LutState& of(const Lut& lut) { return *lut.state_; }

  std::optional<LutTable> table_1d;
  std::optional<LutTable> table_3d;
  int size_1d = 0;  ///< points, or 0 without that table
  int size_3d = 0;  ///< points a side, likewise
  /// Whether there is only a 1-D table, with one curve three times.
  bool suits_grey = false;
  /// Identifies this Lut in the plan cache. Unlike an address, it is never reused for another.
  std::int64_t identity = 0;
};

/// The new value of each level of uint8, in a caller's memory.
struct LevelView {
  const std::uint8_t* data = nullptr;
  std::int64_t level_stride = 0;
  std::int64_t channel_stride = 0;
  int channels = 0;  ///< the channels that have a table; later ones keep their values
};

/// The batches have at most 4 channels.
struct LutJob {
  Batch source;
  Batch target;
  const LutState& lut;
  LutFilter filter;
};

/// The batches are uint8, with any number of channels.
struct LevelsJob {
  Batch source;
  Batch target;
  LevelView table;
  bool table_on_gpu = false;
};

void run_job(ContextState& state, const LutJob& job);
void run_job(ContextState& state, const LevelsJob& job);

}  // namespace subtexel::detail
