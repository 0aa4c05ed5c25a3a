#pragma once

#include <cstdint>
#include <optional>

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
  /// The key of its plans. Unlike an address, it is never used again.
  std::int64_t identity = 0;
};

}  // namespace subtexel::detail
