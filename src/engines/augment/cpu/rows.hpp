#pragma once

#include "engines/augment/job.hpp"

namespace subtexel::detail::augmenting {

/// One band of one image.
struct Rows {
  [[nodiscard]] const std::uint8_t* source(int y) const {
    return entry.source.origin(band.item) + y * entry.source.row_stride;
  }
  [[nodiscard]] int bytes() const { return entry.target.width * entry.target.channels; }

  /// Calls make(y, target's row).
  template <class Make>
  void for_each(const Make& make) const {
    for (int y = band.begin; y < band.end; ++y) {
      allow_interrupt();
      make(y, entry.target.origin(band.item) + y * entry.target.row_stride);
    }
  }

  const StepEntry& entry;
  const Band& band;
};

}  // namespace subtexel::detail::augmenting
