// Decodes YUV and Bayer mosaics on the GPU. In the fast kernel, DecodePatches, a warp takes 256
// columns of two rows, and each lane 8 of those columns. It handles the common packings, with
// nearest chroma or bilinear demosaicing. DecodePixels takes the rest, with a thread for each
// pixel.
#include "engines/pointwise/kernels.hpp"
#include "gpu/grid.hpp"
#include "gpu/launch.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail {
namespace {

using namespace gpu;

/// Any strides, types and options.
template <class From>
struct DecodePixels {
  static constexpr int kMaxThreads = PixelGrid::kThreads;
  static constexpr int kMinBlocks = 6;
  struct Params {
    CodedBatch source;
    Load load;
    Batch target;
    PixelGrid grid;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    Tile at;
    if (!params.grid.find(at)) return;
    const DecodedPixel<From> pixel = any_decoded_pixel<From, GlobalReader>(
        params.source, params.load, at.item, at.column, at.row);
    with_element(params.target.type,
                 [&](auto element) { write<decltype(element)>(params, at, pixel); });
  }

  template <class To>
  static SUBTEXEL_DEVICE void write(const Params& params, const Tile& at,
                                    const DecodedPixel<From>& pixel) {
    std::uint8_t* target = address_of(params.target, at);
    SUBTEXEL_NO_UNROLL
    for (int c = 0; c < params.target.channels; ++c, target += params.target.channel_stride)
      store(target, converted_channel<To>(params.load, pixel, c));
  }
};

/// A thread of the fast kernel computes this many pixels in each of two rows.
constexpr int kStretch = 8;
constexpr int kWarpPixels = kStretch * kWarpSize;

/// The colours of a thread's pixels in one row, before clamping, in the target's channel order.
using Levels = int[kStretch][3];

/// Elements of 8 or 16 bits.
template <int Words, class T = std::uint8_t>
struct Samples {
  Vector<std::uint32_t, Words> words;

  SUBTEXEL_DEVICE int operator[](int index) const {
    if constexpr (sizeof(T) == 1) return byte_of(words.at[index / 4], index % 4);
    return static_cast<int>(words.at[index / 2] >> index % 2 * 16 & 0xFFFF);
  }
};

/// Loads `Words` words, starting at element `first` of a row of `length` elements. Elements outside
/// the row are mirrored once and then clamped, so no read leaves the row.
template <int Words, class T = std::uint8_t>
SUBTEXEL_DEVICE Samples<Words, T> load_samples(const std::uint8_t* row, int first, int length) {
  using Whole = Vector<std::uint32_t, Words>;
  constexpr int kSize = sizeof(T);
  constexpr int kInWord = 4 / kSize;
  const int left = length - first - kInWord * Words;
  const std::uint8_t* start = row + first * kSize;
  if (first >= 0 && left >= 0 && misalignment(start, alignof(Whole)) == 0)
    return {load<Whole>(start)};
  if (first >= 3 && left >= 3) return {load_unaligned<Words>(start)};
  Whole words = {};
  SUBTEXEL_UNROLL
  for (int i = 0; i < kInWord * Words; ++i) {
    const int index = lesser(greater(mirrored_once(first + i, length), 0), length - 1);
    words.at[i / kInWord] |= std::uint32_t{load<T>(row + index * kSize)} << i % kInWord * 8 * kSize;
  }
  return {words};
}

template <int Words, class T = std::uint8_t>
SUBTEXEL_DEVICE Samples<Words, T> load_main(const Batch& main, const Tile& at, int row, int first,
                                            int length) {
  return load_samples<Words, T>(main.data + at.item * main.image_stride + row * main.row_stride,
                                first, length);
}

struct PatchParams {
  CodedBatch source;
  YuvToRgb yuv;
  /// Whether red and blue change places. For a mosaic, the colour that shares the first row with
  /// green counts as red.
  bool swap;
  int alpha;
  Batch target;
  Divisor warps_across;
  Divisor blocks_per_item;
};

SUBTEXEL_DEVICE YuvToRgb::Terms ordered_terms(const PatchParams& params, int u, int v) {
  const YuvToRgb::Terms terms = params.yuv.terms(u, v);
  return params.swap ? YuvToRgb::Terms{{terms.at[2], terms.at[1], terms.at[0]}} : terms;
}

SUBTEXEL_DEVICE void decode_luma(const YuvToRgb& yuv, const YuvToRgb::Terms& terms, int luma,
                                 int (&levels)[3]) {
  SUBTEXEL_UNROLL
  for (int c = 0; c < 3; ++c) levels[c] = yuv.level(luma, terms.at[c]);
}

// The three decode_ functions below call publish(row, levels) for each of a thread's two rows.

template <Packing Kind, class Publish>
SUBTEXEL_DEVICE void decode_420(const PatchParams& params, const Tile& at, const Publish& publish) {
  const CodedBatch& image = params.source;
  const Batch& main = image.main;
  const auto chroma_row = [&](int plane) { return image.chroma[plane].row(at.item, at.row / 2); };
  const Samples<2> luma[] = {
      load_main<2>(main, at, at.row, at.column, main.width),
      load_main<2>(main, at, lesser(at.row + 1, main.height - 1), at.column, main.width)};
  Samples<2> chroma;
  constexpr bool kInterleaved = Kind != Packing::i420;
  constexpr int kFirst = Kind == Packing::nv21 ? 1 : 0;  // the plane that starts each pair
  if constexpr (kInterleaved) {
    chroma = load_samples<2>(chroma_row(kFirst), at.column, 2 * image.chroma_width());
  } else {
    SUBTEXEL_UNROLL
    for (int plane = 0; plane < 2; ++plane) {
      chroma.words.at[plane] =
          load_samples<1>(chroma_row(plane), at.column / 2, image.chroma_width()).words.at[0];
    }
  }
  YuvToRgb::Terms terms[kStretch / 2];
  SUBTEXEL_UNROLL
  for (int i = 0; i < kStretch / 2; ++i) {
    terms[i] = kInterleaved
                   ? ordered_terms(params, chroma[2 * i + kFirst], chroma[2 * i + 1 - kFirst])
                   : ordered_terms(params, chroma[i], chroma[i + 4]);
  }
  SUBTEXEL_UNROLL
  for (int r = 0; r < 2; ++r) {
    Levels levels;
    SUBTEXEL_UNROLL
    for (int x = 0; x < kStretch; ++x) decode_luma(params.yuv, terms[x / 2], luma[r][x], levels[x]);
    publish(r, levels);
  }
}

/// `Luma` is 0 if it comes before the chroma in each pair of bytes, and otherwise 1.
template <int Luma, class Publish>
SUBTEXEL_DEVICE void decode_422(const PatchParams& params, const Tile& at, const Publish& publish) {
  Batch main = params.source.main;
  main.data -= Luma;
  const Samples<4> rows[] = {
      load_main<4>(main, at, at.row, 2 * at.column, 2 * main.width),
      load_main<4>(main, at, lesser(at.row + 1, main.height - 1), 2 * at.column, 2 * main.width)};
  SUBTEXEL_UNROLL
  for (int r = 0; r < 2; ++r) {
    Levels levels;
    SUBTEXEL_UNROLL
    for (int x = 0; x < kStretch; ++x) {
      const int u = x / 2 * 4 + 1 - Luma;
      decode_luma(params.yuv, ordered_terms(params, rows[r][u], rows[r][u + 2]),
                  rows[r][2 * x + Luma], levels[x]);
    }
    publish(r, levels);
  }
}

template <class T, bool GreenFirst, class Publish>
SUBTEXEL_DEVICE void decode_mosaic(const PatchParams& params, const Tile& at,
                                   const Publish& publish) {
  const Batch& main = params.source.main;
  constexpr int kWords = divide_up((kStretch + 2) * int{sizeof(T)}, 4);
  Samples<kWords, T> rows[4];
  SUBTEXEL_UNROLL
  for (int r = 0; r < 4; ++r) {
    rows[r] = load_main<kWords, T>(main, at, mirrored_once(at.row + r - 1, main.height),
                                   at.column - 1, main.width);
  }
  SUBTEXEL_UNROLL
  for (int r = 0; r < 2; ++r) {
    Levels levels;
    const bool own_first = params.swap == (r == 1);
    SUBTEXEL_UNROLL
    for (int x = 0; x < kStretch; ++x) {
      const auto [own, green, other] =
          demosaic<int>(GreenFirst == ((x + r) % 2 == 0),
                        [&](int dx, int dy) { return rows[r + dy + 1][x + dx + 1]; });
      levels[x][0] = own_first ? own : other;
      levels[x][1] = green;
      levels[x][2] = own_first ? other : own;
    }
    publish(r, levels);
  }
}

constexpr int kPatchWarps = 4;

/// Decodes 8-bit YUV, or an 8-bit or 16-bit mosaic, to packed rows at any alignment. A warp
/// collects its two rows in shared memory, so that it can store them as aligned chunks.
template <Packing Kind, class T, int Channels>
struct DecodePatches {
  static constexpr int kMaxThreads = kPatchWarps * kWarpSize;
  static constexpr int kMinBlocks = Kind == Packing::mosaic ? 8 : 10;
  static constexpr int kPixelBytes = Channels * sizeof(T);
  static constexpr int kPitch = kWarpPixels * kPixelBytes;
  static constexpr int kSharedBytes = kPatchWarps * 2 * kPitch;
  using AwaitsItself = void;
  using Params = PatchParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const Batch& target = params.target;
    const auto [item, block] = params.blocks_per_item.divide(static_cast<int>(block_index()));
    const auto [pair, stretch] = params.warps_across.divide(block * kPatchWarps + warp_index());
    const Tile corner{stretch * kWarpPixels, 2 * pair, item};
    if (corner.row >= target.height) return;
    const int rows = warp_index() * 2 * kPitch;
    const Tile at{corner.column + lane_index() * kStretch, corner.row, item};
    if (at.column < target.width) prefetch_rows(params.source, at);
    await_earlier_kernels();
    if (at.column < target.width) {
      decode(params, at, [&](int row, const Levels& levels) {
        publish(levels, params.alpha, rows + row * kPitch + lane_index() * kStretch * kPixelBytes);
      });
    }
    sync_warp();
    const int bytes = lesser(target.width - corner.column, kWarpPixels) * kPixelBytes;
    std::uint8_t* first = target.data + item * target.image_stride +
                          corner.row * target.row_stride + corner.column * kPixelBytes;
    store_by_warp(first, rows, bytes);
    if (corner.row + 1 < target.height)
      store_by_warp(first + target.row_stride, rows + kPitch, bytes);
  }

  static SUBTEXEL_DEVICE void prefetch_rows(const CodedBatch& image, const Tile& at) {
    const Batch& main = image.main;
    const std::uint8_t* first = main.data + at.item * main.image_stride + at.row * main.row_stride +
                                at.column * main.pixel_stride;
    prefetch_line(first);
    if (at.row + 1 < main.height) prefetch_line(first + main.row_stride);
    if constexpr (Kind == Packing::nv12 || Kind == Packing::nv21)
      prefetch_line(image.chroma[0].row(at.item, at.row / 2) + at.column);
  }

  template <class Publish>
  static SUBTEXEL_DEVICE void decode(const Params& params, const Tile& at, const Publish& publish) {
    if constexpr (Kind == Packing::mosaic) {
      params.source.is_green(0, 0) ? decode_mosaic<T, true>(params, at, publish)
                                   : decode_mosaic<T, false>(params, at, publish);
    } else if constexpr (Kind == Packing::yuyv || Kind == Packing::uyvy) {
      decode_422<Kind == Packing::uyvy ? 1 : 0>(params, at, publish);
    } else {
      decode_420<Kind>(params, at, publish);
    }
  }

  static SUBTEXEL_DEVICE void publish(const Levels& levels, int alpha, int shared) {
    constexpr int kWords = kPixelBytes == 3 ? 2 : 4;  // in one store
    const auto level = [&](int index) {
      return index % Channels == 3 ? alpha : levels[index / Channels][index % Channels];
    };
    SUBTEXEL_UNROLL
    for (int first = 0; first < kStretch * kPixelBytes; first += 4 * kWords) {
      Vector<std::uint32_t, kWords> words;
      SUBTEXEL_UNROLL
      for (int i = 0, byte = first; i < kWords; ++i, byte += 4) {
        if constexpr (sizeof(T) == 1) {
          words.at[i] = pack_saturated(level(byte), level(byte + 1),
                                       pack_saturated(level(byte + 2), level(byte + 3), 0));
        } else {
          words.at[i] = unsigned(level(byte / 2)) + (unsigned(level(byte / 2 + 1)) << 16);
        }
      }
      store_shared(shared + first, words);
    }
  }

  // The warp copies one row from the offset `shared`, which is a multiple of 16, to `target`.
  static SUBTEXEL_DEVICE void store_by_warp(std::uint8_t* target, int shared, int bytes) {
    const int head = lesser(bytes_before_chunk(target), bytes);
    SUBTEXEL_UNROLL
    for (int i = 0; i < divide_up(kPitch, kWarpSize * kChunkBytes); ++i) {
      const int byte = head + (i * kWarpSize + lane_index()) * kChunkBytes;
      if (byte + kChunkBytes > bytes) break;
      store(target + byte,
            head == 0 ? load_shared<Chunk>(shared + byte) : load_shared_unaligned(shared + byte));
    }
    if (head != 0 || bytes % kChunkBytes != 0) store_ends_by_warp(target, shared, bytes);
  }
};

template <Packing Kind, class T = std::uint8_t>
void launch_patches(Queue& queue, const PatchParams& params) {
  const auto launch_as = [&](auto kernel) {
    using Kernel = decltype(kernel);
    launch<Kernel>(queue,
                   {params.target.count() * params.blocks_per_item.value(), Kernel::kMaxThreads,
                    Kernel::kSharedBytes},
                   params);
  };
  params.target.channels == 3 ? launch_as(DecodePatches<Kind, T, 3>{})
                              : launch_as(DecodePatches<Kind, T, 4>{});
}

}  // namespace

void decode_on_gpu(ContextState& state, const DecodeJob& job) {
  const CodedBatch& source = job.source;
  const Batch& target = job.target;
  const std::optional<Packing> packing = packing_of(source);
  const int across = divide_up(target.width, kWarpPixels);
  const std::int64_t warps = std::int64_t{across} * divide_up(target.height, 2);
  const bool is_deep = target.type == Type::uint16;
  if (!packing || source.main.type != target.type || (target.type != Type::uint8 && !is_deep) ||
      !target.packed_rows() || target.channels == 1 || warps > 1 << 30 ||
      (source.coding == Coding::yuv ? job.load.chroma.linear : job.load.malvar)) {
    const PixelGrid grid(target);
    with_element(source.main.type, [&](auto element) {
      launch<DecodePixels<decltype(element)>>(state.queue(), grid.shape(),
                                              {source, job.load, target, grid});
    });
    return;
  }
  Queue& queue = state.queue();
  const PatchParams params{source,
                           job.load.yuv,
                           job.load.conversion.swap == source.is_red_row(0),
                           static_cast<int>(job.load.conversion.alpha_bits),
                           target,
                           Divisor(across),
                           Divisor(static_cast<int>(divide_up(warps, kPatchWarps)))};
  switch (*packing) {
    case Packing::nv12: return launch_patches<Packing::nv12>(queue, params);
    case Packing::i420: return launch_patches<Packing::i420>(queue, params);
    case Packing::yuyv: return launch_patches<Packing::yuyv>(queue, params);
    case Packing::nv21: return launch_patches<Packing::nv21>(queue, params);
    case Packing::uyvy: return launch_patches<Packing::uyvy>(queue, params);
    case Packing::mosaic:
      if (is_deep) return launch_patches<Packing::mosaic, std::uint16_t>(queue, params);
      return launch_patches<Packing::mosaic>(queue, params);
    case Packing::interleaved:
    case Packing::planar: ruled_out();
  }
}

}  // namespace subtexel::detail
