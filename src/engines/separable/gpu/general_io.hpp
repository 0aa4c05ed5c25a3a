// The loads and the store of the general resize kernels. Coordinates are the recipe's, which count
// from the crop's corner and are swapped if the route is transposed.
#pragma once

#include "engines/separable/gpu/general.hpp"

namespace subtexel::detail::general {

/// Reads packed RGB bytes, the commonest source, with constant pixel and channel strides.
class PackedRgb {
 public:
  static constexpr int kMinBlocks = 5;

  SUBTEXEL_DEVICE PackedRgb(const Load& /*load*/, const Route& route, int item) {
    const Batch& input = route.source.main;
    origin_ = input.data + item * input.image_stride;
    row_stride_ = input.row_stride;
  }

  SUBTEXEL_DEVICE void read(int x, int y, int (&values)[3]) const {
    const std::uint8_t* pixel = origin_ + y * row_stride_ + std::int64_t{x} * 3;
    SUBTEXEL_UNROLL
    for (int c = 0; c < 3; ++c) values[c] = gpu::load<std::uint8_t>(pixel + c);
  }

 private:
  const std::uint8_t* origin_;
  std::int64_t row_stride_;
};

/// Reads YUV, and converts each pixel to RGB or BGR.
class YuvPixels {
 public:
  static constexpr int kMinBlocks = 3;

  SUBTEXEL_DEVICE YuvPixels(const Load& load, const Route& route, int item)
      : load_(load), image_(route.source), crop_(route.crop), item_(item) {}

  SUBTEXEL_DEVICE void read(int x, int y, int (&values)[3]) const {
    const auto sample = [](const std::uint8_t* row, int index, std::int64_t stride) -> int {
      return gpu::load<std::uint8_t>(row + unsigned(index) * std::uint64_t{unsigned(stride)});
    };
    x += crop_.left;
    y += crop_.top;
    const auto chroma = [&](const ChromaPlane& plane) {
      return sample(plane.row(item_, y >> image_.chroma_rows_log2), x >> 1, plane.sample_stride);
    };
    const Batch& main = image_.main;
    const int luma =
        sample(main.data + item_ * main.image_stride + y * main.row_stride, x, main.pixel_stride);
    const YuvToRgb::Terms terms =
        load_.yuv.terms(chroma(image_.chroma[0]), chroma(image_.chroma[1]));
    SUBTEXEL_UNROLL
    for (int c = 0; c < 3; ++c) {
      const int term = load_.conversion.swap ? terms.at[2 - c] : terms.at[c];
      values[c] = clamped_byte(load_.yuv.level(luma, term));
    }
  }

 private:
  const Load& load_;
  CodedBatch image_;
  Rect crop_;
  int item_;
};

/// Reads bytes with any strides. It can reverse three channels or repeat a single one, but computes
/// nothing.
class PickedPixels {
 public:
  static constexpr int kMinBlocks = 4;

  SUBTEXEL_DEVICE PickedPixels(const Load& load, const Route& route, int item) {
    const Batch& input = route.source.main;
    const bool reversed = load.conversion.swap;
    origin_ = input.origin(item) + (reversed ? 2 * input.channel_stride : 0);
    row_stride_ = input.row_stride;
    pixel_stride_ = input.pixel_stride;
    channel_stride_ = input.channels == 1 ? 0 : input.channel_stride * (reversed ? -1 : 1);
  }

  template <int Channels>
  SUBTEXEL_DEVICE void read(int x, int y, int (&values)[Channels]) const {
    const std::uint8_t* pixel = origin_ + y * row_stride_ + x * pixel_stride_;
    SUBTEXEL_UNROLL
    for (int c = 0; c < Channels; ++c)
      values[c] = gpu::load<std::uint8_t>(pixel + c * channel_stride_);
  }

 private:
  const std::uint8_t* origin_;
  std::int64_t row_stride_;
  std::int64_t pixel_stride_;
  std::int64_t channel_stride_;
};

/// Reads any source, and applies the load's whole decoding and conversion to each pixel.
template <class T>
class ConvertedPixels {
 public:
  static constexpr int kMinBlocks = 3;

  SUBTEXEL_DEVICE ConvertedPixels(const Load& load, const Route& route, int item)
      : load_(load), route_(route), item_(item) {
    load_.chroma = {};
  }

  template <class Wide, int Channels>
  SUBTEXEL_DEVICE void read(int x, int y, Wide (&values)[Channels]) const {
    const DecodedPixel<T> pixel = decoded_pixel<T, gpu::GlobalReader>(
        route_.source, load_, item_, route_.crop.left + (route_.is_transposed ? y : x),
        route_.crop.top + (route_.is_transposed ? x : y));
    SUBTEXEL_UNROLL
    for (int c = 0; c < Channels; ++c)
      values[c] = widened<Wide>(converted_channel<T>(load_, pixel, c));
  }

 private:
  Load load_;
  Route route_;
  int item_;
};

/// Normalises and stores a column of `rows` pixels, from `pixel` downwards. Values beyond the
/// target's channels are dropped.
template <class T, class Wide, int Rows, int Channels>
SUBTEXEL_DEVICE void store_finished(const Store& store, const Route& route, const gpu::Tile& pixel,
                                    const Wide (&values)[Rows][Channels], int rows = Rows) {
  const Batch output = route.output();
  std::uint8_t* first = gpu::address_of(output, pixel);
  with_element<TypeSet::tensor>(output.type, [&](auto element) {
    using To = decltype(element);
    SUBTEXEL_UNROLL
    for (int c = 0; c < Channels; ++c, first += output.channel_stride) {
      if (c >= output.channels) break;
      SUBTEXEL_UNROLL
      for (int row = 0; row < Rows; ++row) {
        T value;
        if constexpr (std::is_integral_v<Wide>) {
          value = static_cast<T>(values[row][c]);
        } else {
          value = from_float<T>(values[row][c]);
        }
        if (row < rows)
          gpu::store(first + row * output.row_stride, store.channels[c].finished<To>(value));
      }
    }
  });
}

/// Calls launch(Kernel<Channels, Source>{}), where Source is the class above that reads this
/// launch's 8-bit source.
template <template <int, class> class Kernel, class Launch>
void with_byte_kernel(const Params& params, const Launch& launch) {
  with_channels(params.load.channels, [&](auto channels) {
    constexpr int kChannels = decltype(channels)::value;
    if constexpr (kChannels == 3) {
      if (params.source_kind == SourceKind::packed_rgb) return launch(Kernel<3, PackedRgb>{});
      if (params.source_kind == SourceKind::yuv) return launch(Kernel<3, YuvPixels>{});
    }
    if constexpr (kChannels != 2) {
      if (params.source_kind == SourceKind::converted)
        return launch(Kernel<kChannels, ConvertedPixels<std::uint8_t>>{});
    }
    launch(Kernel<kChannels, PickedPixels>{});
  });
}

/// A thread's place in its tile.
struct Thread {
  SUBTEXEL_DEVICE explicit Thread(const Params& params)
      : tile(params.grid.tile()), image(Item(params, tile.item).entry) {
    pixel.item = Item(params, tile.item).index;
    const auto [down, across] = params.tile_width.divide(gpu::thread_index());
    row = down;
    column = across;
    pixel.column = tile.column * params.tile_width.value() + column;
    pixel.row = tile.row * params.tile_height + row;
  }

  gpu::Tile tile;
  gpu::Tile pixel{};  ///< the thread's output pixel, which may lie outside the picture
  const Entry& image;
  int row;
  int column;
};

}  // namespace subtexel::detail::general
