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

  /// Returns the entry by value, which suits small entries. Unlike operator[], this lets `first` be
  /// read from constant memory and not through a generic pointer.
  [[nodiscard]] SUBTEXEL_SHARED Entry copy_of(int item) const {
    Entry entry = first;
    if (entries != nullptr) entry = entries[item];
    return entry;
  }

  /// Calls visitor(entry), for inner loops. The visitor is compiled twice, so that in the shared
  /// case the fields of `first` are constant-memory operands.
  SUBTEXEL_CALLS_EITHER_SIDE
  template <class Visitor>
  SUBTEXEL_SHARED void visit(int item, const Visitor& visitor) const {
    if (entries == nullptr) {
      visitor(first);
    } else {
      visitor(Entry(entries[item]));
    }
  }

  /// The index of `item` within its entry's batches: `item` for a shared entry, and otherwise 0.
  [[nodiscard]] SUBTEXEL_SHARED int index_in_entry(int item) const {
    return entries == nullptr ? item : 0;
  }
};

}  // namespace subtexel::gpu
