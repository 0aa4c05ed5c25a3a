#include "engines/separable/gpu/float_kernel.hpp"

#include "base/colour.hpp"
#include "engines/separable/gpu/float_rows.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::floating {
namespace {

using namespace gpu;

template <class T, bool Plain, bool Long>
class FloatResize {
 public:
  static constexpr int kMaxThreads = floating::kMaxThreads;
  static constexpr int kMinBlocks = floating::kResidentThreads / kMaxThreads / (Long ? 2 : 1);
  using AwaitsItself = void;
  using Params = floating::Params;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    if (!Plain && sizeof(T) == 1 && params.linear_light) {
      SUBTEXEL_NO_UNROLL
      for (int byte = thread_index(); byte < 256; byte += block_threads()) {
        store_shared(byte * 4, decode_light<T>(static_cast<float>(byte)));
      }
    }
    const FloatResize block(params);
    if constexpr (Long) {
      block.run_row_in_segments();
    } else {
      block.run_band();
    }
  }

 private:
  using Rows = RowFilter<T, Plain, Long>;

  SUBTEXEL_DEVICE explicit FloatResize(const Params& params) : params_(params) {
    const Tile tile = params.grid.tile();
    corner_ = {tile.column * params.strip_width, tile.row * params.band_height, tile.item};
    width_ = lesser(params.strip_width, params.target.width - corner_.column);
    target_ = params.target.origin(tile.item) + corner_.column * params.target.pixel_stride;
    const Interval columns = params.x.footprint(corner_.column, corner_.column + width_);
    first_element_ = columns.first * params.source.channels;
    end_element_ = columns.end() * params.source.channels;
    if (params.access == RowAccess::aligned) {
      const std::uint8_t* first =
          params.source.origin(tile.item) + std::int64_t{first_element_} * sizeof(T);
      first_element_ -= misalignment(first, kSectorBytes) / static_cast<int>(sizeof(T));
    }
  }

  [[nodiscard]] SUBTEXEL_DEVICE int first_tap(int y) const {
    return load_at(params_.first_taps, y);
  }

  SUBTEXEL_DEVICE void prefetch_rows(int taps) const {
    if (thread_index() >= kPrefetchedRows || thread_index() >= taps ||
        params_.access == RowAccess::gathered)
      return;
    const auto row = load_shared<std::int64_t>(params_.shared.taps + thread_index() * kTapBytes);
    constexpr int kSize = sizeof(T);
    const int first = greater(first_element_, 0);
    prefetch(params_.source.origin(corner_.item) + row + first * kSize,
             (end_element_ - first) * kSize);
  }

  [[nodiscard]] SUBTEXEL_DEVICE RowStream<T> open_stream(int segment, int first, int taps) const {
    stage_taps(params_, first, taps);
    if (!Long) prefetch_rows(taps);
    return {params_, params_.source.origin(corner_.item),
            segment + thread_index() * Rows::kElements, end_element_, taps};
  }

  SUBTEXEL_DEVICE void run_band() const {
    const int bottom = lesser(corner_.row + params_.band_height, params_.target.height);
    stage_columns();
    const int first = first_tap(corner_.row);
    RowStream<T> stream = open_stream(first_element_, first, first_tap(bottom) - first);
    SUBTEXEL_NO_UNROLL
    for (int y = corner_.row; y < bottom; ++y) {
      Rows row;
      row.add_taps(params_, stream);
      row.publish(params_);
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

  // These copies complete with the first source row.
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
    // Such a pixel is one aligned access, and no padding cuts it.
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

  SUBTEXEL_DEVICE void filter_long_row(int segment) const {
    Rows row;
    const int end = first_tap(corner_.row + 1);
    SUBTEXEL_NO_UNROLL
    for (int first = first_tap(corner_.row); first < end; first += kMaxStagedTaps) {
      RowStream<T> stream = open_stream(segment, first, lesser(end - first, kMaxStagedTaps));
      row.add_taps(params_, stream);
      sync_block();
    }
    row.publish(params_);
  }

  SUBTEXEL_DEVICE void run_row_in_segments() const {
    const int column = thread_index();
    const Interval window =
        column < width_ ? params_.x.window(corner_.column + column) : Interval{0, 0};
    const int channels = params_.source.channels;
    const int length = block_threads() * Rows::kElements;
    Sums<4, true> sums;
    int tap = 0;
    // Segments overlap by a sector, so that every pixel is whole in one of them.
    for (int segment = first_element_;; segment += length - 2 * Rows::kElements) {
      filter_long_row(segment);
      const int end_tap = lesser(window.count, (segment + length) / channels - window.first);
      for (; tap < end_tap; sums.after(++tap)) {
        const int element = (window.first + tap) * channels - segment;
        const float weight = params_.x.weight(corner_.column + column, tap);
        SUBTEXEL_UNROLL
        for (int c = 0; c < 4; ++c) {
          if (c >= channels) break;
          const auto value = load_shared<float>(params_.shared.sums + padded_offset(element + c));
          sums.block[c] = fmaf(weight, value, sums.block[c]);
        }
      }
      if (segment + length >= end_element_) break;
    }
    if (column >= width_) return;
    const float totals[4] = {sums.total(0), sums.total(1), sums.total(2), sums.total(3)};
    switch (channels) {
      case 1: return store_pixel<1>(column, corner_.row, totals);
      case 2: return store_pixel<2>(column, corner_.row, totals);
      case 3: return store_pixel<3>(column, corner_.row, totals);
      default: return store_pixel<4>(column, corner_.row, totals);
    }
  }

  template <int Channels>
  SUBTEXEL_DEVICE void store_pixel(int column, int y, const float (&sums)[4]) const {
    const bool alpha = !Plain && Channels % 2 == 0 && params_.alpha;
    Vector<T, Channels> pixel;
    SUBTEXEL_UNROLL
    for (int c = 0; c < Channels; ++c) {
      float value = sums[c] * Rows::kResultScale;
      const bool colour = !alpha || c < Channels - 1;
      if (alpha && colour) value = unpremultiply(value, sums[Channels - 1]);
      if (!Plain && colour && params_.linear_light) value = encode_light<T>(value);
      pixel.at[c] = from_float<T>(value);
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
  std::uint8_t* target_;  // the strip in the first row
  int first_element_;     // of a source row; negative when moved back to an aligned address
  int end_element_;
};

template <class T, bool Plain>
void launch_for(Queue& queue, const Params& params) {
  const LaunchShape shape{params.grid.blocks(params.target.count()), params.threads,
                          params.shared.bytes};
  if (params.long_windows) {
    gpu::launch<FloatResize<T, Plain, true>>(queue, shape, params);
  } else {
    gpu::launch<FloatResize<T, Plain, false>>(queue, shape, params);
  }
}

}  // namespace

void launch(Queue& queue, const Params& params) {
  with_element(params.source.type, [&](auto element) {
    using T = decltype(element);
    (params.alpha || params.linear_light ? launch_for<T, false> : launch_for<T, true>)(queue,
                                                                                       params);
  });
}

}  // namespace subtexel::detail::floating
