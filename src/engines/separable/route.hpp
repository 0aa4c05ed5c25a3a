#pragma once

#include "base/coded.hpp"

namespace subtexel::detail {

/// Where a resize reads and writes, for one image or for evenly spaced ones.
struct Route {
  CodedBatch source;
  Rect crop;
  /// The part of the target that the picture covers. A flip gives it a negative pixel stride.
  Batch target;
  /// Whether the recipe sees both images transposed. Its horizontal pass then runs down their
  /// columns, which is how a fixed-point resize does the vertical pass first.
  bool is_transposed = false;

  /// What the recipe reads, if the source is of Coding::pixels.
  [[nodiscard]] SUBTEXEL_SHARED Batch input() const { return oriented(cropped(source.main, crop)); }

  /// What the recipe writes.
  [[nodiscard]] SUBTEXEL_SHARED Batch output() const { return oriented(target); }

  [[nodiscard]] SUBTEXEL_SHARED Batch oriented(const Batch& batch) const {
    return is_transposed ? transposed(batch) : batch;
  }
};

}  // namespace subtexel::detail
