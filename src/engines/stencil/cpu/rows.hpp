// The rows of one band of a stencil job, with their borders.
#pragma once

#include "engines/stencil/job.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail {

/// Elements that kernels may touch after the end of a row of scratch memory.
inline constexpr int kRowSlack = 128;

class BandRows {
 public:
  BandRows(const StencilJob& job, const Band& band, Arena& arena)
      : job_(job), source_(job.source.origin(band.item)), target_(job.target.origin(band.item)) {
    if (job.border != Border::constant) return;
    with_element<TypeSet::filter>(job.source.type, [&](auto element) {
      using T = decltype(element);
      T* row = arena.take<T>(job.row_elements());
      for (int i = 0; i < job.row_elements();) {
        for (int c = 0; c < job.source.channels; ++c) row[i++] = job.fill_of<T>(c);
      }
      fill_ = row;
    });
  }

  /// The row under tap `tap` of output row `y`.
  template <class T>
  [[nodiscard]] const T* source(int y, int tap) const {
    const int row = job_.row_at(y, tap);
    return static_cast<const T*>(row < 0 ? fill_ : source_ + row * job_.source.row_stride);
  }

  template <class T>
  [[nodiscard]] T* target(int y) const {
    return reinterpret_cast<T*>(target_ + y * job_.target.row_stride);
  }

  /// These fetch bytes of rows that are needed next, so that memory works during the arithmetic.
  void prefetch_source(int y, int tap, std::ptrdiff_t byte) const {
    const int row = std::clamp(y + tap - job_.size.height / 2, 0, job_.source.height - 1);
    __builtin_prefetch(source_ + row * job_.source.row_stride + byte, 0, 2);
  }
  void prefetch_target(int y, std::ptrdiff_t byte) const {
    __builtin_prefetch(target_ + y * job_.target.row_stride + byte, 0, 2);
  }

  /// A padded row is a row of the image with the border added on both sides, so that it holds every
  /// tap of a row of outputs. before() is the number of border elements on the left.
  [[nodiscard]] int before() const { return job_.size.width / 2 * job_.source.channels; }
  [[nodiscard]] int padded_elements() const {
    return job_.row_elements() + (job_.size.width - 1) * job_.source.channels;
  }
  /// The elements to allocate for a padded row. It is whole cache lines for any element type.
  [[nodiscard]] std::ptrdiff_t padded_pitch() const {
    return round_up(padded_elements() + kRowSlack, 64);
  }

  /// Fills in both borders of a padded row, from the row's own elements, or with fill(channel) for
  /// the constant border.
  template <class Value, class FillOf>
  void pad(Value* padded, const FillOf& fill) const {
    const int channels = job_.source.channels;
    const int left = job_.size.width / 2;
    for (int tap = 0; tap + 1 < job_.size.width; ++tap) {
      const int place = tap < left ? tap : tap + job_.source.width;
      const int x = job_.column_at(0, place);
      for (int c = 0; c < channels; ++c)
        padded[place * channels + c] = x < 0 ? fill(c) : padded[(left + x) * channels + c];
    }
  }

 private:
  const StencilJob& job_;
  const std::uint8_t* source_;
  std::uint8_t* target_;
  const void* fill_ = nullptr;
};

/// Calls task(band, arena). `cost` is the work for each byte, where a copy's is 1.
template <class Task>
void for_each_stencil_band(ContextState& state, const StencilJob& job, std::int64_t cost,
                           const Task& task) {
  const Batch& target = job.target;
  state.for_each_band(target.count(), target.height, 4,
                      2 * target.row_size() * target.height * std::min<std::int64_t>(cost, 4096),
                      task);
}

}  // namespace subtexel::detail
