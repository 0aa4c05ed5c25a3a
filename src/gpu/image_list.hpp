#pragma once

#include "base/integers.hpp"
#include "base/types.hpp"

namespace subtexel::gpu {

/// Each image's addresses and parameters, as a kernel takes them. Evenly spaced images that are
/// treated alike share one entry, which travels with the launch. Otherwise the entries lie in the
/// call's ParameterBuffer.
template <class Entry>
struct ImageList {
  Entry first;
  const Entry* entries = nullptr;  ///< one for each item, or null if `first` serves all

  [[nodiscard]] SUBTEXEL_SHARED const Entry& operator[](int item) const {
    return entries == nullptr ? first : entries[item];
  }

  /// A copy, for small entries. Unlike a reference, it keeps `first` in the constant cache.
  [[nodiscard]] SUBTEXEL_SHARED Entry copy_of(int item) const {
    Entry entry = first;
    if (entries != nullptr) entry = entries[item];
    return entry;
  }

  /// For inner loops. The visitor is compiled twice, and takes `first` as constant operands.
  SUBTEXEL_CALLS_EITHER_SIDE
  template <class Visitor>
  SUBTEXEL_SHARED void visit(int item, const Visitor& visitor) const {
    if (entries == nullptr) {
      visitor(first);
    } else {
      visitor(Entry(entries[item]));
    }
  }

  /// Which image of its entry's batches an item is.
  [[nodiscard]] SUBTEXEL_SHARED int index_in_entry(int item) const {
    return entries == nullptr ? item : 0;
  }
};

}  // namespace subtexel::gpu
