// The two ends of the tensor-core resize kernel: global memory at any alignment, to and from
// shared memory in whole aligned chunks.
#pragma once

#include "gpu/memory.hpp"
#include "separable/gpu/tensor_kernel.hpp"

namespace subtexel::detail::tensor {

/// Fills the stages. Each source row belongs to as many neighbouring lanes as there are warps.
class Loader {
 public:
  SUBTEXEL_DEVICE Loader(const Params& params, int item, Strip strip)
      : params_(params),
        origin_(params.source.origin(item)),
        strip_(strip),
        row_(gpu::thread_index() >> params.warps_log2),
        first_byte_((gpu::thread_index() & ((1 << params.warps_log2) - 1)) * gpu::kChunkBytes),
        byte_step_(gpu::kChunkBytes << params.warps_log2) {}

  /// Starts copying a round's input, and returns how far this thread's row lands to the right.
  SUBTEXEL_DEVICE int fetch(const Round& round, int stage, int limbs) const {
    using namespace gpu;
    const int shift = row_ < round.source_rows() ? fetch_row(round.source_row + row_, stage) : 0;
    const int header = stage + params_.shared.round_offset;
    if (thread_index() == 0) store_shared(header, round);
    const int slabs = round.slabs(0) + round.slabs(1) + round.slabs(2) + round.slabs(3);
    const int chunks = slabs * limbs * (kRowFragmentBytes / kChunkBytes);
    SUBTEXEL_NO_UNROLL
    for (int chunk = thread_index(); chunk < chunks; chunk += block_threads()) {
      copy_to_shared_async(header + (chunk + 1) * kChunkBytes,
                           params_.row_weights + round.first_weight + chunk);
    }
    commit_copies();
    return shift;
  }

  /// Moves the warp's rows, once they have arrived, left by what fetch() returned.
  SUBTEXEL_DEVICE void realign(int stage, int shift) const {
    using namespace gpu;
    const int row = stage + row_ * params_.shared.source_pitch;
    sync_warp();
    SUBTEXEL_NO_UNROLL
    for (int byte = first_byte_; byte - first_byte_ < strip_.bytes; byte += byte_step_) {
      const bool moves = shift != 0 && byte < strip_.bytes;
      Chunk chunk{};
      if (moves) {
        chunk = shift_chunks(load_shared<Chunk>(row + byte),
                             load_shared<Chunk>(row + byte + kChunkBytes), shift);
      }
      sync_warp();
      if (moves) store_shared(row + byte, chunk);
    }
  }

 private:
  SUBTEXEL_DEVICE int fetch_row(int y, int stage) const {
    using namespace gpu;
    const std::int64_t wanted = y * params_.source.row_stride + strip_.begin;
    const int shift = misalignment(origin_ + wanted, kChunkBytes);
    const std::int64_t begin = wanted - shift;
    const std::uint8_t* source = origin_ + begin;
    const int bytes = strip_.bytes + shift;
    const int row = stage + row_ * params_.shared.source_pitch;
    if (begin >= params_.readable.begin && begin + bytes + kChunkBytes <= params_.readable.end) {
      for (int byte = first_byte_; byte < bytes; byte += byte_step_) {
        copy_to_shared_async(row + byte, source + byte);
      }
      return shift;
    }
    // At either end of the image, a chunk may reach outside it.
    SUBTEXEL_NO_UNROLL
    for (int byte = first_byte_; byte < bytes; byte += byte_step_) {
      if (begin + byte >= params_.readable.begin &&
          begin + byte + kChunkBytes <= params_.readable.end) {
        copy_to_shared_async(row + byte, source + byte);
        continue;
      }
      SUBTEXEL_NO_UNROLL
      for (int i = greater(byte, shift); i < lesser(byte + kChunkBytes, bytes); ++i) {
        store_shared(row + i, load<std::uint8_t>(source + i));
      }
    }
    return shift;
  }

  const Params& params_;
  const std::uint8_t* origin_;
  Strip strip_;
  int row_;
  int first_byte_;
  int byte_step_;
};

/// Empties the output buffers. In those, each row starts as far past a chunk's boundary as it does
/// in global memory, so whole chunks move unchanged.
template <int TilesPerWarp>
class Storer {
 public:
  SUBTEXEL_DEVICE Storer(const Params& params, const gpu::Tile& block) : params_(params) {
    const int strip_bytes = (kTileBytes * TilesPerWarp) << params.warps_log2;
    const int begin = block.column * strip_bytes;
    origin_ = params.target.origin(block.item) + begin;
    bytes_ = lesser(strip_bytes, params.target.width * params.target.channels - begin);
  }

  /// Where output row `y` starts within its row of a buffer.
  [[nodiscard]] SUBTEXEL_DEVICE int shift(int y) const {
    const auto pitch = static_cast<unsigned>(params_.target.row_stride);
    const auto start = static_cast<unsigned>(gpu::misalignment(origin_, gpu::kChunkBytes));
    return static_cast<int>((start + static_cast<unsigned>(y) * pitch) % gpu::kChunkBytes);
  }

  SUBTEXEL_DEVICE void flush(int buffer, int first_row, int rows) const {
    using namespace gpu;
    const int chunks_log2 = params_.warps_log2 + (TilesPerWarp == 2 ? 1 : 0);
    const int byte = (thread_index() & ((1 << chunks_log2) - 1)) * kChunkBytes;
    SUBTEXEL_UNROLL
    for (int pass = 0; pass < TilesPerWarp; ++pass) {
      const int row = (thread_index() >> chunks_log2) + pass * (kRoundRows / TilesPerWarp);
      const int begin = shift(first_row + row);
      if (row < rows && byte >= begin && byte + kChunkBytes <= begin + bytes_) {
        move<Chunk>(buffer, first_row, row, byte, begin);
      }
    }
    if (!params_.target_aligned || bytes_ % kChunkBytes != 0) flush_ends(buffer, first_row, rows);
  }

 private:
  template <class T>
  SUBTEXEL_DEVICE void move(int buffer, int first_row, int row, int byte, int begin) const {
    gpu::store(origin_ + (first_row + row) * params_.target.row_stride + (byte - begin),
               gpu::load_shared<T>(buffer + row * params_.shared.output_pitch + byte));
  }

  // The bytes of a row's first and last chunk, where it does not fill them: half a warp for each.
  SUBTEXEL_DEVICE void flush_ends(int buffer, int first_row, int rows) const {
    using namespace gpu;
    const int lane = thread_index() % kWarpSize;
    SUBTEXEL_NO_UNROLL
    for (int row = thread_index() / kWarpSize; row < rows; row += 1 << params_.warps_log2) {
      const int begin = shift(first_row + row);
      const int end = begin + bytes_;
      const int chunk = lane < kChunkBytes ? 0 : greater(end & -kChunkBytes, kChunkBytes);
      const int byte = chunk + lane % kChunkBytes;
      const bool partial = chunk < begin || chunk + kChunkBytes > end;
      if (partial && byte >= begin && byte < end) {
        move<std::uint8_t>(buffer, first_row, row, byte, begin);
      }
    }
  }

  const Params& params_;
  std::uint8_t* origin_;
  int bytes_;
};

}  // namespace subtexel::detail::tensor
