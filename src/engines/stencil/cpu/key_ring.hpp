#pragma once

#include "engines/stencil/cpu/rows.hpp"

namespace subtexel::detail {

/// A ring of the source rows under a window, converted to keys and padded with the border. Each row
/// has room for `layers` arrays, pitch() apart, of which push() fills the first.
template <class T, class Value>
class KeyRing {
 public:
  KeyRing(const StencilJob& job, const BandRows& rows, int layers, Arena& arena)
      : job_(job), rows_(rows), ring_(arena.take<Value*>(job.size.height)) {
    Value* memory = arena.take<Value>(job.size.height * layers * pitch());
    for (int tap = 0; tap < job.size.height; ++tap) ring_[tap] = memory + tap * layers * pitch();
  }

  /// Drops the top row, and adds the bottom row of output row `y`'s window, with key_for() applied
  /// to each element. Returns the new row.
  template <class KeyFor>
  __attribute__((always_inline)) Value* push(int y, KeyFor key_for) const {
    const int last = job_.size.height - 1;
    std::rotate(ring_, ring_ + 1, ring_ + last + 1);
    const T* __restrict row = rows_.source<T>(y, last);
    Value* keys = ring_[last] + rows_.before();
    for (int i = 0, count = job_.row_elements(); i < count; ++i) keys[i] = key_for(row[i]);
    return pad(ring_[last], key_for);
  }

  [[nodiscard]] const Value* row(int tap) const { return ring_[tap]; }
  [[nodiscard]] std::ptrdiff_t pitch() const { return rows_.padded_pitch(); }

 private:
  template <class KeyFor>
  Value* pad(Value* padded, const KeyFor& key_for) const {
    rows_.pad(padded, [&](int c) { return key_for(job_.fill_of<T>(c)); });
    return padded;
  }

  const StencilJob& job_;
  const BandRows& rows_;
  Value** ring_;
};

}  // namespace subtexel::detail
