#include "separable/gpu/float_kernel.hpp"

#include "gpu/launch.hpp"
#include "pixel/colour.hpp"
#include "separable/gpu/float_rows.hpp"

namespace subtexel::detail::floating {
namespace {

using namespace gpu;

template <class T, bool Plain, bool Long>
class FloatResize {
 public:
  static constexpr int kMaxThreads = kThreads;
  static constexpr int kMinBlocks = Long ? 2 : 4;
  using Params = floating::Params;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    if (!Plain && sizeof(T) == 1 && params.linear_light) {
      store_shared(thread_index() * 4, decode_light<T>(static_cast<float>(thread_index())));
      sync_block();
    }
    const FloatResize block(params);
    if constexpr (Long) {
      block.run_in_segments();
    } else {
      block.filter_rows(block.first_element_);
      sync_block();
      switch (params.source.channels) {
        case 1: return block.template filter_columns<1>();
        case 2: return block.template filter_columns<2>();
        case 3: return block.template filter_columns<3>();
        default: return block.template filter_columns<4>();
      }
    }
  }

 private:
  using Rows = RowFilter<T, Plain, Long>;

  SUBTEXEL_DEVICE explicit FloatResize(const Params& params) : params_(params) {
    const Tile tile = params.grid.tile();
    corner_ = {tile.column * params.tile_width.value(), tile.row * params.tile_height, tile.item};
    width_ = lesser(params.tile_width.value(), params.target.width - corner_.column);
    height_ = lesser(params.tile_height, params.target.height - corner_.row);
    origin_ = params.source.origin(tile.item);
    const Window columns = params.x.footprint(corner_.column, corner_.column + width_);
    first_element_ = columns.first * params.source.channels;
    end_element_ = columns.end() * params.source.channels;
    if (params.chunks_aligned) {
      const std::uint8_t* first = origin_ + std::int64_t{first_element_} * sizeof(T);
      first_element_ -= misalignment(first, kChunkBytes) / static_cast<int>(sizeof(T));
    }
  }

  [[nodiscard]] SUBTEXEL_DEVICE int shared_row(int row) const {
    return kLightTableBytes + row * params_.shared_pitch;
  }

  SUBTEXEL_DEVICE void filter_rows(int segment) const {
    SUBTEXEL_NO_UNROLL
    for (int index = thread_index(); index < params_.segment_chunks.value() * height_;
         index += block_threads()) {
      const auto [row, chunk] = params_.segment_chunks.divide(index);
      const int element = chunk * Rows::kElements;
      if (segment + element >= end_element_) continue;
      Rows::run(params_, origin_, segment + element, corner_.row + row,
                shared_row(row) + padded_offset(element));
    }
  }

  template <int Channels>
  SUBTEXEL_DEVICE void filter_columns() const {
    SUBTEXEL_NO_UNROLL
    for (int index = thread_index(); index < params_.tile_width.value() * height_;
         index += block_threads()) {
      const auto [row, column] = params_.tile_width.divide(index);
      if (column >= width_) continue;
      const int x = corner_.column + column;
      const Window window = params_.x.window(x);
      const int shared = shared_row(row);
      int element = window.first * Channels - first_element_;
      // Such a pixel is one aligned access, and no padding cuts it.
      const bool whole = Channels != 3 && first_element_ % Channels == 0;
      float sums[4] = {};
      for (int tap = 0; tap < window.count; ++tap, element += Channels) {
        const float weight = params_.x.weight(x, tap);
        Vector<float, Channels> pixel;
        if (whole) {
          pixel = load_shared<Vector<float, Channels>>(shared + padded_offset(element));
        } else {
          SUBTEXEL_UNROLL
          for (int c = 0; c < Channels; ++c) {
            pixel.at[c] = load_shared<float>(shared + padded_offset(element + c));
          }
        }
        SUBTEXEL_UNROLL
        for (int c = 0; c < Channels; ++c) sums[c] = fmaf(weight, pixel.at[c], sums[c]);
      }
      store_pixel<Channels>({x, corner_.row + row, corner_.item}, sums);
    }
  }

  SUBTEXEL_DEVICE void run_in_segments() const {
    const auto [row, column] = params_.tile_width.divide(thread_index());
    const Tile pixel{corner_.column + column, corner_.row + row, corner_.item};
    const bool owns_pixel = row < height_ && column < width_;
    const Window window = owns_pixel ? params_.x.window(pixel.column) : Window{0, 0};
    const int channels = params_.source.channels;
    const int length = params_.segment_chunks.value() * Rows::kElements;
    Sums<4, true> sums;
    int tap = 0;
    // Segments overlap by a chunk, so that every pixel is whole in one of them.
    for (int segment = first_element_;; segment += length - Rows::kElements) {
      filter_rows(segment);
      sync_block();
      const int end_tap = lesser(window.count, (segment + length) / channels - window.first);
      for (; tap < end_tap; sums.after(++tap)) {
        const int element = (window.first + tap) * channels - segment;
        const float weight = params_.x.weight(pixel.column, tap);
        SUBTEXEL_UNROLL
        for (int c = 0; c < 4; ++c) {
          if (c >= channels) break;
          const auto value = load_shared<float>(shared_row(row) + padded_offset(element + c));
          sums.block[c] = fmaf(weight, value, sums.block[c]);
        }
      }
      if (segment + length >= end_element_) break;
      sync_block();
    }
    if (!owns_pixel) return;
    const float totals[4] = {sums.total(0), sums.total(1), sums.total(2), sums.total(3)};
    switch (channels) {
      case 1: return store_pixel<1>(pixel, totals);
      case 2: return store_pixel<2>(pixel, totals);
      case 3: return store_pixel<3>(pixel, totals);
      default: return store_pixel<4>(pixel, totals);
    }
  }

  template <int Channels>
  SUBTEXEL_DEVICE void store_pixel(const Tile& at, const float (&sums)[4]) const {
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
    std::uint8_t* target = address_of(params_.target, at);
    if (Channels != 3 && params_.pixels_aligned) return store(target, pixel);
    SUBTEXEL_UNROLL
    for (int c = 0; c < Channels; ++c) store(target + c * params_.target.channel_stride, pixel.at[c]);
  }

  const Params& params_;
  Tile corner_;
  int width_;
  int height_;
  const std::uint8_t* origin_;
  int first_element_;  // of a source row; negative when moved back to an aligned address
  int end_element_;
};

template <class T, bool Plain>
void launch_for(Queue& queue, const Params& params) {
  const LaunchShape shape{params.grid.blocks(params.target.count()), kThreads,
                          kLightTableBytes + params.tile_height * params.shared_pitch};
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
    (params.alpha || params.linear_light ? launch_for<T, false> : launch_for<T, true>)(queue, params);
  });
}

}  // namespace subtexel::detail::floating
