// Interpolated look-ups on the GPU. Neighbouring pixels may fall anywhere in a lattice, and a
// warp's 32 scattered reads take up to 32 passes through the L1 cache, but about 3.5 through the
// banks of shared memory. So for uint8, where the lattice fits, one block on each multiprocessor
// copies it there and then takes spans of 4 pixels in a grid-stride loop. Other cases use a thread
// for each pixel, and read the tables from global memory.
#include "base/element.hpp"
#include "engines/lut/gpu/span_grid.hpp"
#include "engines/lut/kernels.hpp"
#include "gpu/launch.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail {
namespace {

using namespace gpu;

template <class T>
struct GlobalArray {
  const T* values;
  SUBTEXEL_DEVICE T operator()(int index) const { return load_at(values, index); }
};

SUBTEXEL_DEVICE void follow_curves(const Curves& curves, int colours, float (&values)[3]) {
  if (curves.values == nullptr) return;
  SUBTEXEL_UNROLL
  for (int c = 0; c < 3; ++c) {
    if (c >= colours) break;
    values[c] = follow_curve(curves, c, values[c], GlobalArray<float>{curves.values});
  }
}

/// Any type, strides and tables, which stay in global memory.
template <class T>
struct InterpolatePixels {
  static constexpr int kMaxThreads = PixelGrid::kThreads;
  static constexpr int kMinBlocks = 4;
  struct Params {
    Batch source;
    Batch target;
    LutTables tables;
    LutFilter filter;
    PixelGrid grid;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    Tile pixel;
    if (!params.grid.find(pixel)) return;
    const std::uint8_t* source = address_of(params.source, pixel);
    std::uint8_t* target = address_of(params.target, pixel);
    const int colours = colours_in(params.source.channels);
    const bool has_alpha = params.source.channels > colours;
    float values[3] = {};
    SUBTEXEL_UNROLL
    for (int c = 0; c < 3; ++c) {
      if (c < colours) values[c] = to_float(load<T>(source + c * params.source.channel_stride));
    }
    const T alpha = has_alpha ? load<T>(source + colours * params.source.channel_stride) : T{};

    const auto& [curves, lattice, gain] = params.tables;
    follow_curves(curves, colours, values);
    LatticePoint result{{values[0], values[1], values[2], 0}};
    if (lattice.points != nullptr) {
      result =
          interpolate(lattice, params.filter, values, GlobalArray<LatticePoint>{lattice.points});
    }
    SUBTEXEL_UNROLL
    for (int c = 0; c < 3; ++c) {
      if (c >= colours) break;
      store(target + c * params.target.channel_stride, from_float<T>(result.at[c] * gain));
    }
    if (has_alpha) store(target + colours * params.target.channel_stride, alpha);
  }
};

/// The float32 2^23 + n has the integer n in its low bits. Building it by a byte permute avoids the
/// GPU's slow conversion instructions.
constexpr float kIntegerBase = 0x1p23F;
constexpr std::uint32_t kIntegerBaseBits = 0x4B000000;

/// Reads a PackedLattice at the start of shared memory.
struct SharedLattice {
  static constexpr float kZero = kIntegerBase + PackedLattice::kBias;

  int blue_offset;

  /// Each returns kZero plus the lattice value in the low or the high half of a word.
  static SUBTEXEL_DEVICE float low_of(std::uint32_t word) {
    return float_with_bits(permute_bytes(word, kIntegerBaseBits, 0x7610));
  }
  static SUBTEXEL_DEVICE float high_of(std::uint32_t word) {
    return float_with_bits(permute_bytes(word, kIntegerBaseBits, 0x7632));
  }

  SUBTEXEL_DEVICE LatticePoint operator()(int index) const {
    const auto pair = load_shared<std::uint32_t>(4 * index);
    const auto blue = load_shared<std::uint16_t>(blue_offset + 2 * index);
    return {{low_of(pair) - kZero, high_of(pair) - kZero, low_of(blue) - kZero, 0}};
  }

  /// trilinear(), with fewer reads of shared memory. Each face of a cell has two edges along red.
  /// The lattice's steps are odd, so exactly one of them starts at an even index, and the 16-bit
  /// blues at both ends of that edge come in one aligned word.
  [[nodiscard]] SUBTEXEL_DEVICE LatticePoint mix_cell(const Lattice& lattice,
                                                      const Cell& cell) const {
    const auto word = [](int offset) { return load_shared<std::uint32_t>(offset); };
    const auto along_red = [&](float from, float to) {
      return fmaf(cell.red, to - from, from - kZero);  // the bias cancels in the difference
    };
    const auto edge = [&](int first, float blue) {
      const std::uint32_t from = word(4 * first);
      const std::uint32_t to = word(4 * first + 4);
      return LatticePoint{
          {along_red(low_of(from), low_of(to)), along_red(high_of(from), high_of(to)), blue}};
    };
    LatticePoint faces[2] = {};
    SUBTEXEL_UNROLL
    for (int side = 0; side < 2; ++side) {
      const int low = cell.corner + side * lattice.steps[2];
      const bool low_is_even = (cell.corner & 1) == side;
      const int even = low_is_even ? low : low + lattice.steps[1];
      const int odd = low_is_even ? low + lattice.steps[1] : low;
      const std::uint32_t blues = word(blue_offset + 2 * even);
      const float at_even = along_red(low_of(blues), high_of(blues));
      const float at_odd = along_red(high_of(word(blue_offset + 2 * odd - 2)),
                                     low_of(word(blue_offset + 2 * odd + 2)));
      faces[side] = mix(edge(low, low_is_even ? at_even : at_odd),
                        edge(low + lattice.steps[1], low_is_even ? at_odd : at_even), cell.green);
    }
    return mix(faces[0], faces[1], cell.blue);
  }
};

constexpr int kSharedThreads = 1024;
constexpr int kSpanPixels = 4;

struct SharedParams {
  Batch source;
  Batch target;
  LutTables tables;
  PackedLattice packed;
  SpanGrid grid;
};

/// RGB or RGBA of uint8, with any strides. A span is 4 pixels, which are held as a word each.
template <int Channels, LutFilter Filter>
struct InterpolateInShared {
  static constexpr int kMaxThreads = kSharedThreads;
  static constexpr int kMinBlocks = 1;
  using Params = SharedParams;
  using AwaitsItself = void;
  using Words = Vector<std::uint32_t, Channels>;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const auto* codes = reinterpret_cast<const std::uint8_t*>(params.packed.codes);
    for (int offset = thread_index() * kChunkBytes; offset < params.packed.bytes();
         offset += kSharedThreads * kChunkBytes) {
      copy_to_shared_async(offset, codes + offset);
    }
    commit_copies();
    await_copies(0);
    await_earlier_kernels();
    sync_block();

    for (int index = params.grid.first(); index < params.grid.count; index += params.grid.stride) {
      Tile span = params.grid.span(index);
      span.column *= kSpanPixels;
      const int count = lesser(kSpanPixels, params.source.width - span.column);
      Chunk pixels = load_pixels(params.source, address_of(params.source, span), count);
      SUBTEXEL_UNROLL
      for (std::uint32_t& pixel : pixels.at) pixel = look_up(params, pixel);
      store_pixels(params.target, address_of(params.target, span), count, pixels);
    }
  }

  static SUBTEXEL_DEVICE std::uint32_t look_up(const Params& params, std::uint32_t pixel) {
    const auto& [curves, lattice, gain] = params.tables;
    float values[3];
    SUBTEXEL_UNROLL
    for (unsigned c = 0; c < 3; ++c) {
      values[c] =
          float_with_bits(permute_bytes(pixel, kIntegerBaseBits, 0x7650 + c)) - kIntegerBase;
    }
    follow_curves(curves, 3, values);
    const SharedLattice shared{4 * params.packed.points};
    const Cell cell = cell_of(lattice, values);
    const LatticePoint result = Filter == LutFilter::linear ? shared.mix_cell(lattice, cell)
                                                            : tetrahedral(lattice, cell, shared);
    // The gain is a power of two, so this rounds once, as from_float() does.
    constexpr float kSignedBase = 1.5F * kIntegerBase;
    int levels[3];
    SUBTEXEL_UNROLL
    for (int c = 0; c < 3; ++c) {
      levels[c] =
          static_cast<int>(bits_of(fmaf(result.at[c], gain, kSignedBase)) - bits_of(kSignedBase));
    }
    return pack_saturated(levels[0], levels[1],
                          pack_saturated(levels[2], static_cast<int>(pixel >> 24), 0));
  }

  static SUBTEXEL_DEVICE bool moves_as_words(const Batch& batch, const void* first, int count) {
    return count == kSpanPixels && batch.channel_stride == 1 && batch.pixel_stride == Channels &&
           misalignment(first, alignof(Words)) == 0;
  }

  /// Whether one pixel can move as an aligned word, as in a crop of an RGBA image.
  static SUBTEXEL_DEVICE bool pixel_is_word(const Batch& batch, const void* pixel) {
    return Channels == 4 && batch.channel_stride == 1 && misalignment(pixel, 4) == 0;
  }

  static SUBTEXEL_DEVICE Chunk load_pixels(const Batch& batch, const std::uint8_t* first,
                                           int count) {
    if (moves_as_words(batch, first, count)) {
      const auto words = load<Words>(first);
      if constexpr (Channels == 4) {
        return words;
      } else {
        return {{words.at[0], funnel_shift(words.at[0], words.at[1], 24),
                 funnel_shift(words.at[1], words.at[2], 16), words.at[2] >> 8}};
      }
    }
    Chunk pixels{};
    SUBTEXEL_UNROLL
    for (int x = 0; x < kSpanPixels; ++x) {
      if (x >= count) break;
      const std::uint8_t* pixel = first + x * batch.pixel_stride;
      if (pixel_is_word(batch, pixel)) {
        pixels.at[x] = load<std::uint32_t>(pixel);
        continue;
      }
      SUBTEXEL_UNROLL
      for (int c = 0; c < Channels; ++c) {
        pixels.at[x] |= std::uint32_t{load<std::uint8_t>(pixel + c * batch.channel_stride)}
                        << 8 * c;
      }
    }
    return pixels;
  }

  static SUBTEXEL_DEVICE void store_pixels(const Batch& batch, std::uint8_t* first, int count,
                                           const Chunk& pixels) {
    if (moves_as_words(batch, first, count)) {
      if constexpr (Channels == 4) {
        store(first, pixels);
      } else {
        store(first, Words{{permute_bytes(pixels.at[0], pixels.at[1], 0x4210),
                            permute_bytes(pixels.at[1], pixels.at[2], 0x5421),
                            permute_bytes(pixels.at[2], pixels.at[3], 0x6542)}});
      }
      return;
    }
    SUBTEXEL_UNROLL
    for (int x = 0; x < kSpanPixels; ++x) {
      if (x >= count) break;
      std::uint8_t* pixel = first + x * batch.pixel_stride;
      if (pixel_is_word(batch, pixel)) {
        store(pixel, pixels.at[x]);
        continue;
      }
      SUBTEXEL_UNROLL
      for (int c = 0; c < Channels; ++c) {
        store(pixel + c * batch.channel_stride, static_cast<std::uint8_t>(pixels.at[x] >> 8 * c));
      }
    }
  }
};

template <int Channels>
void launch_in_shared(Queue& queue, LutFilter filter, const SharedParams& params) {
  const LaunchShape shape{params.grid.blocks, kSharedThreads, params.packed.bytes()};
  if (filter == LutFilter::linear) {
    launch<InterpolateInShared<Channels, LutFilter::linear>>(queue, shape, params);
  } else {
    launch<InterpolateInShared<Channels, LutFilter::tetrahedral>>(queue, shape, params);
  }
}

// Every block copies the whole lattice, which only pays if there are several pixels for each point.
bool repays_copying(const Batch& source, const PackedLattice& packed) {
  constexpr double kPixelsPerPoint = 4;
  return static_cast<double>(source.images) * source.width * source.height >=
         kPixelsPerPoint * packed.points;
}

}  // namespace

void interpolate_on_gpu(Queue& queue, const Batch& source, const Batch& target,
                        const LutTables& tables, const PackedLattice& packed, LutFilter filter) {
  if (packed.codes == nullptr || !repays_copying(source, packed)) {
    const PixelGrid grid(target);
    with_element(source.type, [&](auto element) {
      launch<InterpolatePixels<decltype(element)>>(queue, grid.shape(),
                                                   {source, target, tables, filter, grid});
    });
    return;
  }
  for_each_part(source, target, [&](const Batch& from, const Batch& to) {
    const SpanGrid grid(to, divide_up(to.width, kSpanPixels), kSharedThreads,
                        queue.limits().multiprocessors);
    (to.channels == 3 ? launch_in_shared<3>
                      : launch_in_shared<4>)(queue, filter, {from, to, tables, packed, grid});
  });
}

}  // namespace subtexel::detail
