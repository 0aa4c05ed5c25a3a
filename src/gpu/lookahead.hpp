// Streams a kernel's source into the L2 cache, some way ahead of the blocks that read it.
//
// A short-lived block asks for its pixels and then waits for them, and too few blocks are resident
// to keep memory busy that way. But blocks start in the order of the source's rows. So the source
// is cut into a slice for each block, and a block prefetches the slice of a later one.
#pragma once

#include "base/batch.hpp"
#include "gpu/memory.hpp"

namespace subtexel::gpu {

class Lookahead {
 public:
  /// Prefetches nothing.
  Lookahead() = default;

  /// Prefetches about `lead_bytes` ahead, for a launch of `blocks` blocks. It does nothing unless
  /// the source is nearly contiguous and a slice is at most `lead_bytes`.
  Lookahead(const detail::Batch& source, std::int64_t blocks, int lead_bytes) {
    const std::int64_t row = source.row_size();
    const std::int64_t item = row * source.height;
    const bool is_gapless = source.row_stride == row &&
                            (source.planes == 1 || source.plane_stride == item) &&
                            (source.images == 1 || source.image_stride == source.planes * item);
    const bool is_pitched =
        source.count() == 1 && source.row_stride >= row && source.row_stride <= row + row / 8;
    if (!source.packed_rows() || !(is_gapless || is_pitched)) return;
    const std::int64_t bytes = (source.count() * source.height - 1) * source.row_stride + row;
    const std::int64_t slice = detail::round_up(detail::divide_up(bytes, blocks), kLineBytes);
    if (slice > lead_bytes) return;
    first_ = source.data;
    bytes_ = bytes;
    slice_ = static_cast<int>(slice);
    lead_blocks_ = static_cast<unsigned>(lead_bytes / slice_);
  }

  /// Every thread calls this as the kernel starts, and the block's last thread issues the prefetch.
  /// The first blocks also prefetch their own slices, since no earlier block does.
  SUBTEXEL_DEVICE void request() const {
    if (thread_index() != block_threads() - 1) return;
    if (block_index() < lead_blocks_) request_slice(block_index());
    request_slice(block_index() + lead_blocks_);
  }

 private:
  static constexpr int kLineBytes = 128;

  SUBTEXEL_DEVICE void request_slice(unsigned index) const {
    const std::int64_t offset = std::int64_t{index} * slice_;
    if (offset < bytes_)
      prefetch(first_ + offset,
               static_cast<int>(detail::lesser<std::int64_t>(slice_, bytes_ - offset)));
  }

  const std::uint8_t* first_ = nullptr;
  std::int64_t bytes_ = 0;
  int slice_ = 0;
  unsigned lead_blocks_ = 0;
};

}  // namespace subtexel::gpu
