// The kernel that shrinks bytes by the `area` filter. area_kernel.hpp describes its scheme.
#include "engines/separable/gpu/area_kernel.hpp"

#include "base/colour.hpp"
#include "engines/separable/gpu/area_stream.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::area {
namespace {

using namespace gpu;

template <bool Alpha>
class AreaResize {
 public:
  static constexpr int kMaxThreads = area::kMaxThreads;
  static constexpr int kMinBlocks = area::kResidentThreads / kMaxThreads;
  using AwaitsItself = void;
  using Params = area::Params;

  static SUBTEXEL_DEVICE void run(const Params& params) { AreaResize(params).run_band(); }

 private:
  static constexpr int kElements = RowStream::kElements;
  // Without alpha, bytes are not converted to float. A byte x, read as the bits of a float32, is
  // the denormal x * 2^-149, which the GPU multiplies at full speed. The vertical weights are
  // scaled by 2^126, so each sum is the true one times 2^-23, with the same rounding.
  static constexpr float kResultScale = Alpha ? 1 : 0x1p23F;

  SUBTEXEL_DEVICE explicit AreaResize(const Params& params) : params_(params) {
    const Tile tile = params.grid.tile();
    corner_ = {tile.column * params.strip_width, tile.row * params.band_height, tile.item};
    width_ = lesser(params.strip_width, params.target.width - corner_.column);
    target_ = params.target.origin(tile.item) + corner_.column * params.target.pixel_stride;
    const Interval columns = params.x.footprint(corner_.column, corner_.column + width_);
    first_element_ = columns.first * params.source.channels;
    end_element_ = columns.end() * params.source.channels;
    if (params.rows_are_congruent)
      first_element_ -=
          misalignment(params.source.origin(tile.item) + first_element_, kSectorBytes);
  }

  [[nodiscard]] SUBTEXEL_DEVICE int first_tap(int y) const {
    return load_at(params_.first_taps, y);
  }

  SUBTEXEL_DEVICE void prefetch_rows(int taps) const {
    if (thread_index() >= kPrefetchedRows || thread_index() >= taps) return;
    const auto row = load_shared<std::int64_t>(thread_index() * kTapBytes);
    const int first = greater(first_element_, 0);
    prefetch(params_.source.origin(corner_.item) + row + first, end_element_ - first);
  }

  // Adds 16 weighted bytes to `sums`. To premultiply by alpha, `Period` is the number of channels,
  // and otherwise it is 0. With alpha, a byte x is converted by forming the float32 2^23 + x.
  template <int Period>
  static SUBTEXEL_DEVICE void add(const Chunk& bytes, float weight, float (&sums)[kElements]) {
    const auto value_of = [&](int i) {
      const std::uint32_t high = Alpha ? bits_of(0x1p23F) : 0;
      const float value =
          float_with_bits(permute_bytes(bytes.at[i / 4], high, 0x7650 + unsigned(i) % 4));
      return Alpha ? value - 0x1p23F : value;
    };
    SUBTEXEL_UNROLL
    for (int i = 0; i < kElements; ++i) {
      const int alpha = Period == 0 ? i : i | (Period - 1);
      sums[i] = fmaf(weight, i == alpha ? value_of(i) : value_of(i) * value_of(alpha), sums[i]);
    }
  }

  // Adds the taps of one output row.
  template <bool Shifted>
  SUBTEXEL_DEVICE void add_taps(RowStream& stream, float (&sums)[kElements]) const {
    SUBTEXEL_NO_UNROLL
    while (true) {
      const auto [bytes, tap] = stream.take<Shifted>();
      if constexpr (Alpha) {
        params_.source.channels == 4 ? add<4>(bytes, tap.weight, sums)
                                     : add<2>(bytes, tap.weight, sums);
      } else {
        add<0>(bytes, tap.weight * 0x1p126F, sums);
      }
      if (tap.remaining == 0) return;
    }
  }

  SUBTEXEL_DEVICE void filter_rows(RowStream& stream) const {
    float sums[kElements] = {};
    params_.rows_are_congruent ? add_taps<false>(stream, sums) : add_taps<true>(stream, sums);
    sync_block();
    store_shared(params_.shared.sums + padded_offset(thread_index() * kElements),
                 reinterpret<Vector<Chunk, 4>>(sums));
    sync_block();
  }

  SUBTEXEL_DEVICE void run_band() const {
    const int bottom = lesser(corner_.row + params_.band_height, params_.target.height);
    stage_columns();
    const int first = first_tap(corner_.row);
    const int taps = first_tap(bottom) - first;
    stage_taps(params_, first, taps);
    prefetch_rows(taps);
    RowStream stream(params_, params_.source.origin(corner_.item),
                     first_element_ + thread_index() * kElements, end_element_, taps);
    SUBTEXEL_NO_UNROLL
    for (int y = corner_.row; y < bottom; ++y) {
      filter_rows(stream);
      switch (params_.source.channels) {
        case 1: filter_columns<1>(y); break;
        case 2: filter_columns<2>(y); break;
        case 3: filter_columns<3>(y); break;
        default: filter_columns<4>(y);
      }
    }
  }

  [[nodiscard]] SUBTEXEL_DEVICE int staged_weight(int column, int tap) const {
    return params_.shared.columns + ((2 + tap) * params_.strip_width + column) * 4;
  }

  // Starts copying the strip's horizontal windows and weights to shared memory. The copies are
  // committed with those of the first source row, so the wait for that row covers them.
  SUBTEXEL_DEVICE void stage_columns() const {
    const int chunks = (params_.shared.bytes - params_.shared.columns) / kChunkBytes;
    const Chunk* columns =
        params_.strip_columns + std::int64_t{params_.grid.tile().column} * chunks;
    SUBTEXEL_NO_UNROLL
    for (int chunk = thread_index(); chunk < chunks; chunk += block_threads()) {
      copy_to_shared_async(params_.shared.columns + chunk * kChunkBytes, columns + chunk);
    }
  }

  template <int Channels>
  SUBTEXEL_DEVICE void filter_columns(int y) const {
    // A pixel of 1, 2 or 4 floats that starts at a multiple of its size never straddles the
    // padding, so it can be read in one access.
    const bool whole = Channels != 3 && first_element_ % Channels == 0;
    SUBTEXEL_NO_UNROLL
    for (int column = thread_index(); column < width_; column += block_threads()) {
      float sums[4] = {};
      if (whole) {
        add_columns<Channels, true>(column, sums);
      } else {
        add_columns<Channels, false>(column, sums);
      }
      store_pixel<Channels>(column, y, sums);
    }
  }

  template <int Channels, bool Whole>
  SUBTEXEL_DEVICE void add_columns(int column, float (&sums)[4]) const {
    const auto elements = load_shared<Interval>(params_.shared.columns + column * 8);
    int weights = staged_weight(column, 0);
    int element = elements.first - first_element_;
    const int end = element + elements.count;
    SUBTEXEL_NO_UNROLL
    do {
      const auto weight = load_shared<float>(weights);
      Vector<float, Channels> pixel;
      if constexpr (Whole) {
        pixel = load_shared<Vector<float, Channels>>(params_.shared.sums + padded_offset(element));
      } else {
        SUBTEXEL_UNROLL
        for (int c = 0; c < Channels; ++c) {
          pixel.at[c] = load_shared<float>(params_.shared.sums + padded_offset(element + c));
        }
      }
      SUBTEXEL_UNROLL
      for (int c = 0; c < Channels; ++c) sums[c] = fmaf(weight, pixel.at[c], sums[c]);
      weights += params_.strip_width * 4;
      element += Channels;
    } while (element != end);
  }

  template <int Channels>
  SUBTEXEL_DEVICE void store_pixel(int column, int y, const float (&sums)[4]) const {
    const bool alpha = Alpha && Channels % 2 == 0;
    Vector<std::uint8_t, Channels> pixel;
    SUBTEXEL_UNROLL
    for (int c = 0; c < Channels; ++c) {
      float value = sums[c] * kResultScale;
      const bool colour = !alpha || c < Channels - 1;
      if (alpha && colour) value = unpremultiply(value, sums[Channels - 1]);
      pixel.at[c] = from_float<std::uint8_t>(value);
    }
    std::uint8_t* target =
        target_ + y * params_.target.row_stride + column * params_.target.pixel_stride;
    if (Channels != 3 && params_.pixels_aligned) return store(target, pixel);
    SUBTEXEL_UNROLL
    for (int c = 0; c < Channels; ++c)
      store(target + c * params_.target.channel_stride, pixel.at[c]);
  }

  const Params& params_;
  Tile corner_;
  int width_;
  std::uint8_t* target_;  // the strip's first pixel in row 0
  int first_element_;     // of a source row; negative when moved back to an aligned address
  int end_element_;
};

}  // namespace

void launch(Queue& queue, const Params& params) {
  // The planner sizes the bands for at most kResidentThreads / threads blocks on each
  // multiprocessor. Asking for this much shared memory keeps one more block out. Otherwise some
  // multiprocessors would take an extra block early, and would finish last.
  const int crowding_out =
      queue.limits().shared_for_each_of(kResidentThreads / params.threads + 1) + kChunkBytes;
  const LaunchShape shape{params.grid.blocks(params.target.count()), params.threads,
                          std::max(params.shared.bytes, crowding_out)};
  (params.alpha ? gpu::launch<AreaResize<true>> : gpu::launch<AreaResize<false>>)(queue, shape,
                                                                                  params);
}

}  // namespace subtexel::detail::area
