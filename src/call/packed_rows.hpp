#pragma once

#include <optional>

#include "call/runs.hpp"
#include "engines/pointwise/job.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::detail {

/// Gives a batch with packed rows: `images` itself if it has them, and otherwise a temporary copy.
class PackedSource {
 public:
  PackedSource(ContextState& state, const Batch& images) : batch_(images) {
    if (images.packed_rows()) return;
    batch_ = copy_.emplace(state, images).batch();
    run_job(state, ConvertJob{images, batch_});
  }

  [[nodiscard]] const Batch& batch() const { return batch_; }

 private:
  std::optional<Temporary> copy_;
  Batch batch_;
};

/// Calls operation(run) with packed rows on both sides, through copies where they are needed.
template <class Operation>
void with_packed_rows(ContextState& state, const Run& run, const Operation& operation) {
  const PackedSource source(state, run.source);
  if (run.target.packed_rows()) return operation(Run{source.batch(), run.target});
  const Temporary target(state, run.target);
  operation(Run{source.batch(), target.batch()});
  run_job(state, ConvertJob{target.batch(), run.target});
}

}  // namespace subtexel::detail
