// The two ends of the tensor-core resize kernel: global memory at any alignment, to and from
// shared memory in whole aligned chunks. One warp does each for the whole block.
#pragma once

#include "engines/separable/gpu/tensor_kernel.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail::tensor {

/// In shared memory, each row starts as far past a multiple of `Alignment` as in global memory.
template <int Alignment>
class RowShifts {
 public:
  SUBTEXEL_DEVICE RowShifts(const std::uint8_t* first_row, std::int64_t row_stride)
      : start_(static_cast<unsigned>(gpu::misalignment(first_row, Alignment))),
        step_(static_cast<unsigned>(row_stride)) {}

  [[nodiscard]] SUBTEXEL_DEVICE int of(int y) const {
    return static_cast<int>((start_ + static_cast<unsigned>(y) * step_) % Alignment);
  }

 private:
  unsigned start_;
  unsigned step_;
};

using SourceShifts = RowShifts<gpu::kSectorBytes>;

/// Fills the stages.
class Loader {
 public:
  SUBTEXEL_DEVICE Loader(const Params& params, const gpu::Tile& block)
      : params_(params),
        origin_(params.source_origin(block.item)),
        strip_(gpu::load_at(params.strips, block.column)),
        next_round_(params.rounds +
                    std::int64_t{block.row} * (params.rounds_per_band + params.shared.stages)),
        upcoming_(gpu::load<Round>(next_round_)) {}

  SUBTEXEL_DEVICE void prefetch_rows() const {
    const Batch& source = params_.source;
    const int end = lesser(upcoming_.source_row + params_.prefetched_rows, source.height);
    SUBTEXEL_NO_UNROLL
    for (int row = upcoming_.source_row + gpu::lane_index(); row < end; row += gpu::kWarpSize) {
      gpu::prefetch(origin_ + row * source.row_stride + strip_.begin, strip_.bytes);
    }
  }

  /// Starts copying the next round's input into the next stage.
  SUBTEXEL_DEVICE void fetch(int limbs) {
    using namespace gpu;
    const Round round = upcoming_;
    upcoming_ = load<Round>(++next_round_);
    fetch_rows(round.source_row, round.source_rows());
    if (lane_index() == 0) store_shared(stage_ + params_.shared.round_offset, round);
    const int slabs = round.slabs(0) + round.slabs(1) + round.slabs(2) + round.slabs(3);
    const int chunks = slabs * limbs * (kRowFragmentBytes / kChunkBytes);
    const Chunk* weights = params_.row_weights + round.first_weight;
    SUBTEXEL_NO_UNROLL
    for (int chunk = lane_index(); chunk < chunks; chunk += kWarpSize) {
      copy_to_shared_async(stage_ + params_.shared.weights_offset() + chunk * kChunkBytes,
                           weights + chunk);
    }
    commit_copies();
    stage_ = params_.shared.stage_after(stage_);
  }

 private:
  SUBTEXEL_DEVICE void fetch_rows(int first_row, int rows) const {
    using namespace gpu;
    const std::int64_t stride = params_.source.row_stride;
    const std::int64_t first = first_row * stride + strip_.begin;
    const std::int64_t last = first + (rows - 1) * stride;
    const int alignment = params_.source_aligned ? kChunkBytes : kSectorBytes;
    const int slack = params_.source_aligned ? 0 : kSectorBytes - 1;
    const int bytes = round_up(strip_.bytes + slack, kChunkBytes);
    const bool inside = lesser(first, last) - slack >= params_.readable.begin &&
                        greater(first, last) + bytes <= params_.readable.end;
    const SharedLayout& shared = params_.shared;
    SUBTEXEL_NO_UNROLL
    for (int byte = lane_index() * kChunkBytes; byte < bytes; byte += kWarpSize * kChunkBytes) {
      const std::uint8_t* source = origin_ + first;
      if (inside && rows == kSlabRows && params_.source_aligned) {
        source += byte;
        SUBTEXEL_UNROLL
        for (int row = 0; row < kSlabRows; ++row, source += stride) {
          copy_to_shared_async(stage_ + shared.source_offset(row, byte), source);
        }
      } else if (inside && rows == kSlabRows) {
        SUBTEXEL_UNROLL
        for (int row = 0; row < kSlabRows; ++row, source += stride) {
          copy_to_shared_async(stage_ + shared.source_offset(row, byte),
                               aligned_down(source, kSectorBytes) + byte);
        }
      } else {
        SUBTEXEL_NO_UNROLL
        for (int row = 0; row < rows; ++row, source += stride) {
          copy_readable(stage_ + shared.source_offset(row, byte),
                        aligned_down(source, alignment) + byte, origin_, params_.readable);
        }
      }
    }
  }

  const Params& params_;
  const std::uint8_t* origin_;
  Strip strip_;
  const Round* next_round_;
  Round upcoming_;
  int stage_ = 0;
};

/// Moves a stage's rows to the start of their lines, for ldmatrix. All filtering warps take part;
/// each row belongs to as many neighbouring lanes as there are such warps.
SUBTEXEL_DEVICE void realign(const Params& params, const SourceShifts& shifts, int strip_bytes,
                             int stage) {
  using namespace gpu;
  const auto round = load_shared<Round>(stage + params.shared.round_offset);
  const int row = thread_index() >> params.warps_log2;
  const int shift = row < round.source_rows() ? shifts.of(round.source_row + row) : 0;
  const int own = (thread_index() & ((1 << params.warps_log2) - 1)) * kChunkBytes;
  const auto at = [&](int byte) { return stage + params.shared.source_offset(row, own + byte); };
  const int end = shift == 0 ? 0 : strip_bytes - own;
  SUBTEXEL_NO_UNROLL
  for (int byte = 0; byte < strip_bytes; byte += kChunkBytes << params.warps_log2) {
    const int first = byte + (shift & kChunkBytes);
    Chunk chunk{};
    if (byte < end) {
      chunk = shift_chunks(load_shared<Chunk>(at(first)),
                           load_shared<Chunk>(at(first + kChunkBytes)), shift % kChunkBytes);
    }
    sync_warp();
    if (byte < end) store_shared(at(byte), chunk);
  }
}

/// Empties the output buffers.
template <int TilesPerWarp>
class Storer {
 public:
  SUBTEXEL_DEVICE Storer(const Params& params, const gpu::Tile& block)
      : params_(params),
        origin_(params.target.origin(block.item) + block.column * strip_bytes()),
        bytes_(lesser(strip_bytes(), params.target.width * params.target.channels -
                                         block.column * strip_bytes())) {}

  SUBTEXEL_DEVICE void flush(int buffer, int first_row, int rows) const {
    std::uint8_t* target = origin_ + first_row * params_.target.row_stride;
    if (params_.target_aligned) {
      flush_chunks<true>(buffer, target, rows);
    } else {
      flush_chunks<false>(buffer, target, rows);
    }
    const int row = gpu::lane_index();
    if (row < rows && (!params_.target_aligned || bytes_ % gpu::kChunkBytes != 0)) {
      flush_ends(buffer + row * output_pitch(TilesPerWarp),
                 target + row * params_.target.row_stride);
    }
  }

 private:
  [[nodiscard]] SUBTEXEL_DEVICE int strip_bytes() const { return kTileBytes << params_.tiles_log2; }

  // The block waits for this one warp, so it keeps several chunks in flight.
  template <bool Aligned>
  SUBTEXEL_DEVICE void flush_chunks(int buffer, std::uint8_t* target, int rows) const {
    using namespace gpu;
    constexpr int kInFlight = 4;
    const int byte = (lane_index() * kChunkBytes) & (strip_bytes() - 1);
    const int row_step = kWarpSize >> params_.tiles_log2;
    const int line_step = row_step * output_pitch(TilesPerWarp);
    const std::int64_t target_step = row_step * params_.target.row_stride;
    int row = lane_index() >> params_.tiles_log2;
    int line = buffer + row * output_pitch(TilesPerWarp) + byte;
    target += row * params_.target.row_stride + byte;
    if (Aligned && byte + kChunkBytes > bytes_) return;
    SUBTEXEL_NO_UNROLL
    while (row < rows) {
      Chunk chunks[kInFlight];
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInFlight; ++i, line += line_step) {
        if (row + i * row_step < rows) chunks[i] = load_shared<Chunk>(line);
      }
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInFlight; ++i, row += row_step, target += target_step) {
        const int shift = Aligned ? 0 : misalignment(target, kChunkBytes);
        const bool whole = Aligned || (byte >= shift && byte + kChunkBytes <= shift + bytes_);
        if (row < rows && whole) store(target - shift, chunks[i]);
      }
    }
  }

  // What a row has of its first and last chunk, in the widest pieces that are aligned.
  SUBTEXEL_DEVICE void flush_ends(int line, std::uint8_t* target) const {
    using namespace gpu;
    int byte = misalignment(target, kChunkBytes);
    const int end = byte + bytes_;
    target -= byte;
    const auto move = [&](auto piece, bool wanted) {
      constexpr int kSize = sizeof piece;
      if (!wanted || byte + kSize > end) return;
      store(target + byte, load_shared<decltype(piece)>(line + byte));
      byte += kSize;
    };
    move(std::uint8_t{}, (byte & 1) != 0);
    move(std::uint16_t{}, (byte & 2) != 0);
    move(std::uint32_t{}, (byte & 4) != 0);
    move(std::uint64_t{}, (byte & 8) != 0);
    byte = greater(byte, end & -kChunkBytes);
    move(std::uint64_t{}, true);
    move(std::uint32_t{}, true);
    move(std::uint16_t{}, true);
    move(std::uint8_t{}, true);
  }

  const Params& params_;
  std::uint8_t* origin_;
  int bytes_;
};

/// Empties them through Params::store. A lane takes a byte of the strip, and goes down its rows.
template <int TilesPerWarp>
class Finisher {
 public:
  SUBTEXEL_DEVICE Finisher(const Params& params, const gpu::Tile& block)
      : params_(params),
        plane_(block.item % params.source.planes),
        begin_(block.column * (kTileBytes << params.tiles_log2)),
        end_(lesser(begin_ + (kTileBytes << params.tiles_log2),
                    params.target.width * params.source.channels)) {
    const int image = block.item / params.source.planes;
    image_ = params.images.copy_of(image);
    image_.target += params.images.index_in_entry(image) * params.target.image_stride;
  }

  SUBTEXEL_DEVICE void flush(int buffer, int first_row, int rows) const {
    with_element<TypeSet::tensor>(params_.target.type, [&](auto element) {
      flush_as<decltype(element)>(buffer, first_row, rows);
    });
  }

 private:
  template <class To>
  SUBTEXEL_DEVICE void flush_as(int buffer, int first_row, int rows) const {
    const Batch& target = params_.target;
    const int channels = params_.source.channels;
    SUBTEXEL_NO_UNROLL
    for (int byte = begin_ + gpu::lane_index(); byte < end_ && rows > 0; byte += gpu::kWarpSize) {
      const int x = channels == 3 ? byte / 3 : byte >> channels / 2;
      const int c = params_.load.partner_of(plane_ + byte - x * channels);
      if (c >= target.channels) continue;
      std::uint8_t* first = image_.target + first_row * target.row_stride +
                            x * image_.target_pixel_stride + c * target.channel_stride;
      go_down<To>(buffer + byte - begin_, first, rows, params_.store.channels[c]);
    }
  }

  // The block waits for this one warp, so it keeps several rows in flight. Those past the last are
  // still inside the buffer.
  template <class To>
  SUBTEXEL_DEVICE void go_down(int shared, std::uint8_t* target, int rows,
                               const Store::Channel channel) const {
    SUBTEXEL_NO_UNROLL
    for (; rows > 0; rows -= kGroupRows, shared += kGroupRows * output_pitch(TilesPerWarp)) {
      To elements[kGroupRows];
      SUBTEXEL_UNROLL
      for (int row = 0; row < kGroupRows; ++row)
        elements[row] = channel.finished<To>(
            gpu::load_shared<std::uint8_t>(shared + row * output_pitch(TilesPerWarp)));
      SUBTEXEL_UNROLL
      for (int row = 0; row < kGroupRows; ++row, target += params_.target.row_stride) {
        if (row < rows) gpu::store(target, elements[row]);
      }
    }
  }

  const Params& params_;
  int plane_;
  int begin_;
  int end_;
  Addresses image_;
};

}  // namespace subtexel::detail::tensor
