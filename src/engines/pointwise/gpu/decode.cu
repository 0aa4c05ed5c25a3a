// YUV and mosaics to pixels on the GPU.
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
    const DecodedPixel<From> pixel =
        decoded_pixel<From, GlobalReader>(params.source, params.load, at.item, at.column, at.row);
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

/// A thread of the fast kernel has this many pixels of two rows.
constexpr int kStretch = 8;
constexpr int kWarpPixels = kStretch * kWarpSize;

/// The levels of one of them, before clamping, in the target's order.
using Levels = int[kStretch][3];

template <int Words>
struct Bytes {
  Vector<std::uint32_t, Words> words;

  SUBTEXEL_DEVICE int operator[](int index) const {
    return static_cast<int>(permute_bytes(words.at[index / 4], 0, 0x4440 + unsigned(index % 4)));
  }
};

/// From byte `first` of a row of `length`. Those outside it are mirrored_once(), or of no use.
template <int Words>
SUBTEXEL_DEVICE Bytes<Words> load_bytes(const std::uint8_t* row, int first, int length) {
  using Whole = Vector<std::uint32_t, Words>;
  const int left = length - first - 4 * Words;
  if (first >= 0 && left >= 0 && misalignment(row + first, alignof(Whole)) == 0)
    return {load<Whole>(row + first)};
  if (first >= 3 && left >= 3) return {load_unaligned<Words>(row + first)};
  Whole words = {};
  SUBTEXEL_UNROLL
  for (int i = 0; i < 4 * Words; ++i) {
    const int index = greater(mirrored_once(first + i, length), 0);
    words.at[i / 4] |= std::uint32_t{load<std::uint8_t>(row + lesser(index, length - 1))}
                       << i % 4 * 8;
  }
  return {words};
}

template <int Words>
SUBTEXEL_DEVICE Bytes<Words> load_main(const Batch& main, const Tile& at, int row, int first,
                                       int length) {
  return load_bytes<Words>(main.data + at.item * main.image_stride + row * main.row_stride, first,
                           length);
}

enum class Packing { nv12, i420, yuyv, mosaic };

struct PatchParams {
  CodedBatch source;
  YuvToRgb yuv;
  bool swap;  ///< for a mosaic, with its first row's own colour counted as red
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

// Each of these calls publish(row, levels) for its two rows.

template <bool Interleaved, class Publish>
SUBTEXEL_DEVICE void decode_420(const PatchParams& params, const Tile& at, const Publish& publish) {
  const CodedBatch& image = params.source;
  const Batch& main = image.main;
  const auto chroma_row = [&](int plane) { return image.chroma[plane].row(at.item, at.row / 2); };
  const Bytes<2> luma[] = {
      load_main<2>(main, at, at.row, at.column, main.width),
      load_main<2>(main, at, lesser(at.row + 1, main.height - 1), at.column, main.width)};
  Bytes<2> chroma;
  if constexpr (Interleaved) {
    chroma = load_bytes<2>(chroma_row(0), at.column, 2 * image.chroma_width());
  } else {
    SUBTEXEL_UNROLL
    for (int plane = 0; plane < 2; ++plane) {
      chroma.words.at[plane] =
          load_bytes<1>(chroma_row(plane), at.column / 2, image.chroma_width()).words.at[0];
    }
  }
  YuvToRgb::Terms terms[kStretch / 2];
  SUBTEXEL_UNROLL
  for (int i = 0; i < kStretch / 2; ++i) {
    terms[i] = Interleaved ? ordered_terms(params, chroma[2 * i], chroma[2 * i + 1])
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

template <class Publish>
SUBTEXEL_DEVICE void decode_yuyv(const PatchParams& params, const Tile& at,
                                 const Publish& publish) {
  const Batch& main = params.source.main;
  const Bytes<4> rows[] = {
      load_main<4>(main, at, at.row, 2 * at.column, 2 * main.width),
      load_main<4>(main, at, lesser(at.row + 1, main.height - 1), 2 * at.column, 2 * main.width)};
  SUBTEXEL_UNROLL
  for (int r = 0; r < 2; ++r) {
    Levels levels;
    SUBTEXEL_UNROLL
    for (int x = 0; x < kStretch; ++x) {
      const int pair = x / 2 * 4;
      decode_luma(params.yuv, ordered_terms(params, rows[r][pair + 1], rows[r][pair + 3]),
                  rows[r][2 * x], levels[x]);
    }
    publish(r, levels);
  }
}

template <bool GreenFirst, class Publish>
SUBTEXEL_DEVICE void decode_mosaic(const PatchParams& params, const Tile& at,
                                   const Publish& publish) {
  const Batch& main = params.source.main;
  Bytes<3> rows[4];
  SUBTEXEL_UNROLL
  for (int r = 0; r < 4; ++r) {
    rows[r] = load_main<3>(main, at, mirrored_once(at.row + r - 1, main.height), at.column - 1,
                           main.width);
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

/// 8-bit pixels in packed rows, at any alignment. A warp gathers its two rows in shared memory, so
/// that they leave as whole aligned chunks.
template <Packing Kind, int Channels>
struct DecodePatches {
  static constexpr int kMaxThreads = kPatchWarps * kWarpSize;
  static constexpr int kMinBlocks = Kind == Packing::mosaic ? 8 : 10;
  static constexpr int kPitch = kWarpPixels * Channels;
  static constexpr int kSharedBytes = kPatchWarps * 2 * kPitch;
  using Params = PatchParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const Batch& target = params.target;
    const auto [item, block] = params.blocks_per_item.divide(static_cast<int>(block_index()));
    const auto [pair, stretch] = params.warps_across.divide(block * kPatchWarps + warp_index());
    const Tile corner{stretch * kWarpPixels, 2 * pair, item};
    if (corner.row >= target.height) return;
    const int rows = warp_index() * 2 * kPitch;
    const Tile at{corner.column + lane_index() * kStretch, corner.row, item};
    if (at.column < target.width) {
      decode(params, at, [&](int row, const Levels& levels) {
        publish(levels, params.alpha, rows + row * kPitch + lane_index() * kStretch * Channels);
      });
    }
    sync_warp();
    const int bytes = lesser(target.width - corner.column, kWarpPixels) * Channels;
    std::uint8_t* first = target.data + item * target.image_stride +
                          corner.row * target.row_stride + corner.column * Channels;
    store_by_warp(first, rows, bytes);
    if (corner.row + 1 < target.height)
      store_by_warp(first + target.row_stride, rows + kPitch, bytes);
  }

  template <class Publish>
  static SUBTEXEL_DEVICE void decode(const Params& params, const Tile& at, const Publish& publish) {
    if constexpr (Kind == Packing::mosaic) {
      params.source.is_green(0, 0) ? decode_mosaic<true>(params, at, publish)
                                   : decode_mosaic<false>(params, at, publish);
    } else if constexpr (Kind == Packing::yuyv) {
      decode_yuyv(params, at, publish);
    } else {
      decode_420<Kind == Packing::nv12>(params, at, publish);
    }
  }

  static SUBTEXEL_DEVICE void publish(const Levels& levels, int alpha, int shared) {
    constexpr int kWords = Channels == 3 ? 2 : 4;  // in one store
    const auto level = [&](int byte) {
      return byte % Channels == 3 ? alpha : levels[byte / Channels][byte % Channels];
    };
    SUBTEXEL_UNROLL
    for (int first = 0; first < kStretch * Channels; first += 4 * kWords) {
      Vector<std::uint32_t, kWords> words;
      SUBTEXEL_UNROLL
      for (int i = 0, byte = first; i < kWords; ++i, byte += 4) {
        words.at[i] = pack_saturated(level(byte), level(byte + 1),
                                     pack_saturated(level(byte + 2), level(byte + 3), 0));
      }
      store_shared(shared + first, words);
    }
  }

  // `shared` is a multiple of 16, and `bytes` at most two chunks for each lane.
  static SUBTEXEL_DEVICE void store_by_warp(std::uint8_t* target, int shared, int bytes) {
    const int head = lesser(bytes_before_chunk(target), bytes);
    SUBTEXEL_UNROLL
    for (int i = 0; i < 2; ++i) {
      const int byte = head + (i * kWarpSize + lane_index()) * kChunkBytes;
      if (byte + kChunkBytes > bytes) break;
      store(target + byte,
            head == 0 ? load_shared<Chunk>(shared + byte) : load_shared_unaligned(shared + byte));
    }
    if (head != 0 || bytes % kChunkBytes != 0) store_ends_by_warp(target, shared, bytes);
  }
};

std::optional<Packing> packing_of(const CodedBatch& image) {
  const Batch& main = image.main;
  const ChromaPlane& u = image.chroma[0];
  const ChromaPlane& v = image.chroma[1];
  const auto lies_at = [](ChromaPlane plane, const ChromaPlane& other, int distance) {
    plane.data -= distance;
    return plane == other;
  };
  if (image.coding == Coding::bayer)
    return main.pixel_stride == 1 ? std::optional(Packing::mosaic) : std::nullopt;
  if (image.chroma_rows_log2 == 0) {
    const ChromaPlane rows{main.data, 2 * main.row_stride, main.row_stride, 4, main.image_stride};
    const bool packed = main.pixel_stride == 2 && main.width % 2 == 0;
    if (packed && lies_at(u, rows, 1) && lies_at(v, rows, 3)) return Packing::yuyv;
  } else if (main.pixel_stride == 1) {
    if (u.sample_stride == 1 && v.sample_stride == 1) return Packing::i420;
    if (u.sample_stride == 2 && lies_at(v, u, 1)) return Packing::nv12;
  }
  return std::nullopt;
}

template <Packing Kind>
void launch_patches(Queue& queue, const PatchParams& params) {
  const auto launch_as = [&](auto kernel) {
    using Kernel = decltype(kernel);
    launch<Kernel>(queue,
                   {params.target.count() * params.blocks_per_item.value(), Kernel::kMaxThreads,
                    Kernel::kSharedBytes},
                   params);
  };
  params.target.channels == 3 ? launch_as(DecodePatches<Kind, 3>{})
                              : launch_as(DecodePatches<Kind, 4>{});
}

}  // namespace

void decode_on_gpu(ContextState& state, const DecodeJob& job) {
  const CodedBatch& source = job.source;
  const Batch& target = job.target;
  const std::optional<Packing> packing = packing_of(source);
  const int across = divide_up(target.width, kWarpPixels);
  const std::int64_t warps = std::int64_t{across} * divide_up(target.height, 2);
  if (!packing || source.main.type != Type::uint8 || target.type != Type::uint8 ||
      !target.packed_rows() || target.channels == 1 || warps > 1 << 30 ||
      (job.load.linear_chroma && source.coding == Coding::yuv)) {
    const PixelGrid grid(target);
    with_element(source.main.type, [&](auto element) {
      launch<DecodePixels<decltype(element)>>(state.queue(), grid.shape(),
                                              {source, job.load, target, grid});
    });
    return;
  }
  constexpr decltype(&launch_patches<Packing::nv12>) kLaunchers[] = {
      launch_patches<Packing::nv12>, launch_patches<Packing::i420>, launch_patches<Packing::yuyv>,
      launch_patches<Packing::mosaic>};
  kLaunchers[static_cast<int>(*packing)](
      state.queue(), {source, job.load.yuv, job.load.conversion.swap == source.is_red_row(0),
                      static_cast<int>(job.load.conversion.alpha_bits), target, Divisor(across),
                      Divisor(static_cast<int>(divide_up(warps, kPatchWarps)))});
}

}  // namespace subtexel::detail
