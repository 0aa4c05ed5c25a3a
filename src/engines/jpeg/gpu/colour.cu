// Converts the decoded planes to pixels, with libjpeg's "fancy" upsampling of chroma (a triangle
// filter) and its colour matrix. A thread block takes a tile, and a thread 8 pixels of a row at a
// time. The tile is collected in shared memory, and stored as aligned chunks.
#include "base/colour.hpp"
#include "engines/jpeg/gpu/decoder.hpp"
#include "gpu/launch.hpp"
#include "gpu/rows.hpp"

namespace subtexel::detail::jpeg {
namespace {

using namespace gpu;

constexpr int kSpan = 8;

struct ColourParams {
  const Picture* pictures;
  RaggedGrid grid;
  Divisor row_chunks[5];  ///< chunks in a tile's row, indexed by the number of channels
};

/// Upsamples the chroma for one row of pixels. Each word has Cb in its lower half and Cr in its
/// upper half, so one addition serves both.
class ChromaRows {
 public:
  SUBTEXEL_DEVICE ChromaRows(const Picture& picture, int y)
      : picture_(picture), is_odd_((y & 1) != 0) {
    const Samples& plane = picture.planes[1];
    const int near = picture.halved_down ? y / 2 : y;
    const int far = lesser(greater(near + (is_odd_ ? 1 : -1), 0), plane.height - 1);
    near_ = std::int64_t{near} * plane.pitch;
    far_ = picture.halved_down && picture.interpolates ? std::int64_t{far} * plane.pitch : near_;
  }

  SUBTEXEL_DEVICE void upsample(int x, std::uint32_t (&chroma)[kSpan]) const {
    if (picture_.halved_across) return upsample_across(x / 2, chroma);
    columns(x, chroma);
    SUBTEXEL_UNROLL
    for (std::uint32_t& pair : chroma) pair = (pair + kBoth * (is_odd_ ? 2 : 1)) >> 2;
  }

 private:
  static constexpr std::uint32_t kBoth = 0x10001;

  SUBTEXEL_DEVICE void upsample_across(int first, std::uint32_t (&chroma)[kSpan]) const {
    const int last = picture_.planes[1].width - 1;
    std::uint32_t own[kSpan / 2];
    std::uint32_t before[1];
    std::uint32_t after[1];
    columns(first, own);
    columns(greater(first - 1, 0), before);
    columns(lesser(first + kSpan / 2, last), after);
    // The biases alternate, so that rounding leans neither way.
    const std::uint32_t even_bias = kBoth * (picture_.halved_down ? 8 : 4);
    const std::uint32_t odd_bias = kBoth * (picture_.halved_down ? 7 : 8);
    const bool blends = picture_.interpolates;
    SUBTEXEL_UNROLL
    for (int i = 0; i < kSpan / 2; ++i) {
      const std::uint32_t left = i == 0 ? before[0] : own[(i + 3) % 4];
      const std::uint32_t right = i == 3 ? after[0] : own[(i + 1) % 4];
      chroma[2 * i] = (3 * own[i] + (blends ? left : own[i]) + even_bias) >> 4;
      chroma[2 * i + 1] =
          (3 * own[i] + (blends && first + i < last ? right : own[i]) + odd_bias) >> 4;
    }
  }

  // The vertical pass, scaled by 4: 3 times the nearer row of samples, plus the farther one.
  template <int Count>
  SUBTEXEL_DEVICE void columns(int first, std::uint32_t (&sums)[Count]) const {
    std::uint32_t far[Count];
    read(near_ + first, sums);
    if (far_ != near_) read(far_ + first, far);
    SUBTEXEL_UNROLL
    for (int i = 0; i < Count; ++i) sums[i] = 3 * sums[i] + (far_ != near_ ? far[i] : sums[i]);
  }

  template <int Count>
  SUBTEXEL_DEVICE void read(std::int64_t offset, std::uint32_t (&pairs)[Count]) const {
    using Words = Vector<Unit<lesser(Count, 4)>, divide_up(Count, 4)>;
    const auto blue = load<Words>(picture_.planes[1].samples + offset);
    const auto red = load<Words>(picture_.planes[2].samples + offset);
    SUBTEXEL_UNROLL
    for (unsigned i = 0; i < Count; ++i)
      pairs[i] = permute_bytes(blue.at[i / 4], red.at[i / 4], 0x0400 + i % 4 * 0x0101) & 0xFF00FF;
  }

  const Picture& picture_;
  bool is_odd_;
  std::int64_t near_;
  std::int64_t far_;
};

struct WritePixels {
  static constexpr int kMaxThreads = 256;
  static constexpr int kMinBlocks = 4;
  static constexpr int kThreadsInRow = kTileWidth / kSpan;
  static constexpr int kPitch = 4 * kTileWidth + kChunkBytes;
  static constexpr int kSharedBytes = kTileHeight * kPitch + 2 * kChunkBytes;
  using Params = ColourParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const auto [item, tile] = params.grid.place();
    const Picture picture = params.pictures[item];
    const auto [tile_row, tile_column] = picture.tile_columns.divide(tile);
    const int left = picture.region.left + tile_column * kTileWidth;
    const int top = picture.region.top + tile_row * kTileHeight;
    const int width = lesser(kTileWidth, picture.region.right - left);
    const int height = lesser(kTileHeight, picture.region.bottom - top);
    const int channels = picture.channels;
    const int x = thread_index() % kThreadsInRow * kSpan;
    SUBTEXEL_NO_UNROLL
    for (int y = thread_index() / kThreadsInRow; y < height && x < width;
         y += kMaxThreads / kThreadsInRow) {
      std::uint32_t pixels[kSpan];
      convert_span(picture, left + x, top + y, pixels);
      store_span(picture, pixels, y * kPitch + x * channels);
    }
    sync_block();
    store_rows({0, kPitch, width * channels, height}, params.row_chunks[channels],
               picture.pixels + top * picture.pitch + left * channels, picture.pitch);
  }

  // Converts 8 pixels to opaque RGBA, with red in the lowest byte.
  static SUBTEXEL_DEVICE void convert_span(const Picture& picture, int x, int y,
                                           std::uint32_t (&pixels)[kSpan]) {
    const Samples& plane = picture.planes[0];
    const auto lumas =
        load<Vector<std::uint32_t, 2>>(plane.samples + std::int64_t{y} * plane.pitch + x);
    SUBTEXEL_UNROLL
    for (std::uint32_t& pixel : pixels) pixel = 0x800080;
    if (!picture.is_grey) ChromaRows(picture, y).upsample(x, pixels);
    SUBTEXEL_UNROLL
    for (int i = 0; i < kSpan; ++i) {
      const int base = (byte_of(lumas.at[i / 4], i % 4) << 16) + 0x8000;
      const int u = byte_of(pixels[i], 0) - 128;
      const int v = byte_of(pixels[i], 2) - 128;
      pixels[i] = pack_saturated((base + 91881 * v) >> 16, (base - 22554 * u - 46802 * v) >> 16,
                                 pack_saturated((base + 116130 * u) >> 16, 255, 0));
    }
  }

  static SUBTEXEL_DEVICE void store_span(const Picture& picture, std::uint32_t (&pixels)[kSpan],
                                         int offset) {
    const std::uint32_t order = picture.blue_first ? 0x3012 : 0x3210;
    SUBTEXEL_UNROLL
    for (int first = 0; first < kSpan; first += 4) {
      Chunk four;
      SUBTEXEL_UNROLL
      for (int i = 0; i < 4; ++i) four.at[i] = permute_bytes(pixels[first + i], 0, order);
      if (picture.channels == 3) {
        store_shared(offset + 3 * first,
                     Vector<std::uint32_t, 3>{{permute_bytes(four.at[0], four.at[1], 0x4210),
                                               permute_bytes(four.at[1], four.at[2], 0x5421),
                                               permute_bytes(four.at[2], four.at[3], 0x6542)}});
      } else if (picture.channels == 4) {
        store_shared(offset + 4 * first, four);
      } else {
        store_shared(offset + first, greys_of(four));
      }
    }
  }

  // Pillow's grey is that of the RGB pixel, and not the file's own luma.
  static SUBTEXEL_DEVICE std::uint32_t greys_of(const Chunk& four) {
    std::uint32_t greys = 0;
    SUBTEXEL_UNROLL
    for (int i = 0; i < 4; ++i) {
      const auto level = [&](int c) { return static_cast<std::uint8_t>(byte_of(four.at[i], c)); };
      greys |= std::uint32_t{luma(level(0), level(1), level(2))} << 8 * i;
    }
    return greys;
  }
};

}  // namespace

void write_pixels(Queue& queue, const Picture* pictures, const RaggedGrid& tiles) {
  ColourParams params{pictures, tiles, {}};
  for (const int channels : {1, 3, 4})
    params.row_chunks[channels] = Divisor(kTileWidth * channels / kChunkBytes);
  launch<WritePixels>(queue, {tiles.blocks, WritePixels::kMaxThreads, WritePixels::kSharedBytes},
                      params);
}

}  // namespace subtexel::detail::jpeg
