// Thresholds, stretches and colour spaces on the GPU. Most run through write_spans(), in which a
// thread computes a span of neighbouring pixels. A span has as many pixels as there are elements in
// 16 bytes, of the source's type or the target's, whichever is wider.
#include "engines/pointwise/colour_spaces.hpp"
#include "engines/pointwise/comparison.hpp"
#include "engines/pointwise/kernels.hpp"
#include "engines/pointwise/sensor_bits.hpp"
#include "gpu/pixel_stages.hpp"
#include "gpu/spans.hpp"

namespace subtexel::detail {
namespace {

using namespace gpu;

SUBTEXEL_DEVICE Chunk compare_chunks(const Comparison<std::uint8_t>& compare, Chunk values,
                                     const Chunk& bases) {
  SUBTEXEL_UNROLL
  for (int i = 0; i < 4; ++i) values.at[i] = compare.of_four(values.at[i], bases.at[i]);
  return values;
}

/// The threshold for items that are each one aligned row of bytes. The comparison is so cheap that
/// the address arithmetic of write_spans() would take most of the time.
struct CompareAlignedBytes {
  static constexpr int kMaxThreads = 256;
  static constexpr int kMinBlocks = 6;
  static constexpr int kTurns = 2;
  static constexpr int kTurnBytes = kMaxThreads * kChunkBytes;
  struct Params {
    ThresholdJob job;
    Divisor item_blocks;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const ThresholdJob& job = params.job;
    const auto [item, block] = params.item_blocks.divide(static_cast<int>(block_index()));
    const int first = block * kTurns * kTurnBytes + thread_index() * kChunkBytes;
    const int bytes = job.target.width - first;
    const bool has_base = job.base.data != nullptr;
    const std::uint8_t* source = job.source.origin(item) + first;
    const std::uint8_t* base = has_base ? job.base.origin(item) + first : nullptr;
    std::uint8_t* target = job.target.origin(item) + first;
    Chunk values[kTurns] = {};
    Chunk bases[kTurns] = {};
    SUBTEXEL_UNROLL
    for (int turn = 0, byte = 0; turn < kTurns; ++turn, byte += kTurnBytes) {
      if (byte + kChunkBytes > bytes) break;
      values[turn] = load<Chunk>(source + byte);
      if (has_base) bases[turn] = load<Chunk>(base + byte);
    }
    const Comparison<std::uint8_t> compare(job, item);
    SUBTEXEL_UNROLL
    for (int turn = 0, byte = 0; turn < kTurns; ++turn, byte += kTurnBytes) {
      if (byte + kChunkBytes <= bytes) {
        store(target + byte, compare_chunks(compare, values[turn], bases[turn]));
        continue;
      }
      SUBTEXEL_NO_UNROLL
      for (int i = byte; i < bytes; ++i)
        store(target + i, compare(load_at(source, i), has_base ? load_at(base, i) : 0));
    }
  }
};

bool is_one_aligned_row(const Batch& bytes) {
  return bytes.data == nullptr ||
         (bytes.element_size == 1 && bytes.height == 1 && rows_aligned(bytes, kChunkBytes));
}

template <class T>
struct CompareSpan {
  using Target = std::uint8_t;
  static constexpr int kChannels = 1;
  static constexpr int kPixels = kChunkBytes / sizeof(T);

  SUBTEXEL_DEVICE void make(const Tile& at, Target (&results)[kPixels]) const {
    const auto values = load_span<T, kPixels>(job.source, at);
    const Comparison<T> compare(job, at.item);
    Vector<T, kPixels> bases{};
    if (job.base.data != nullptr) bases = load_span<T, kPixels>(job.base, at);
    if constexpr (sizeof(T) == 1) {
      const Chunk words =
          compare_chunks(compare, reinterpret<Chunk>(values), reinterpret<Chunk>(bases));
      memcpy(results, &words, sizeof words);
    } else {
      SUBTEXEL_UNROLL
      for (int i = 0; i < kPixels; ++i) results[i] = compare(values.at[i], bases.at[i]);
    }
  }

  ThresholdJob job;
};

template <class From, class To>
struct StretchSpan {
  using Target = To;
  static constexpr int kChannels = 1;
  static constexpr int kPixels = kChunkBytes / greater(sizeof(From), sizeof(To));

  SUBTEXEL_DEVICE void make(const Tile& at, To (&results)[kPixels]) const {
    const auto samples = load_span<From, kPixels>(source, at);
    SUBTEXEL_UNROLL
    for (int i = 0; i < kPixels; ++i) results[i] = stretched<To>(samples.at[i], white);
  }

  Batch source;
  float white;
};

template <class T, class Map>
struct ColourSpan {
  using Target = T;
  static constexpr int kChannels = 3;
  static constexpr int kPixels = kChunkBytes / sizeof(T);

  SUBTEXEL_DEVICE void make(const Tile& at, T (&results)[3 * kPixels]) const {
    const auto values = load_span<T, 3 * kPixels>(source, at);
    SUBTEXEL_UNROLL
    for (int i = 0; i < 3 * kPixels; i += 3) {
      const T first = values.at[i];
      const T last = values.at[i + 2];
      T pixel[] = {swaps_before ? last : first, values.at[i + 1], swaps_before ? first : last};
      Map{}(pixel);
      results[i] = swaps_after ? pixel[2] : pixel[0];
      results[i + 1] = pixel[1];
      results[i + 2] = swaps_after ? pixel[0] : pixel[2];
    }
  }

  Batch source;
  bool swaps_before;  ///< red and blue
  bool swaps_after;
};

/// Gives the results of RgbToHsv for bytes, in less than half the instructions. A byte permute
/// turns a level into the float 2^23 + level, and differences of those are exact. For divisors up
/// to 255, the approximate reciprocal rounds to the same 12 fractional bits as a true division.
struct ByteHsvSpan {
  using Target = std::uint8_t;
  static constexpr int kChannels = 3;
  static constexpr int kPixels = kChunkBytes;
  static constexpr float kWhole = 0x1p23F;

  SUBTEXEL_DEVICE void make(const Tile& at, Target (&results)[3 * kPixels]) const {
    auto words = load_span<std::uint32_t, 3 * kPixels / 4>(source, at);
    blue_first ? change<2>(words.at) : change<0>(words.at);
    memcpy(results, &words, sizeof words);
  }

  template <int Red>
  static SUBTEXEL_DEVICE void change(std::uint32_t (&words)[3 * kPixels / 4]) {
    SUBTEXEL_UNROLL
    for (int quad = 0; quad < kPixels / 4; ++quad) {
      std::uint32_t* three = words + 3 * quad;
      const auto lifted = [&](int byte) {
        return permute_bytes(three[byte / 4], bits_of(kWhole), 0x7440 + unsigned(byte % 4));
      };
      std::uint32_t levels[12];
      SUBTEXEL_UNROLL
      for (int i = 0; i < 12; i += 3)
        to_hsv(lifted(i + Red), lifted(i + 1), lifted(i + 2 - Red), levels + i);
      SUBTEXEL_UNROLL
      for (int i = 0; i < 3; ++i) {
        const std::uint32_t* four = levels + 4 * i;
        three[i] = permute_bytes(permute_bytes(four[0], four[1], 0x40),
                                 permute_bytes(four[2], four[3], 0x40), 0x5410);
      }
    }
  }

  // The inputs are the bits of 2^23 + level. H, S and V are the lowest bytes of the three results.
  static SUBTEXEL_DEVICE void to_hsv(std::uint32_t red, std::uint32_t green, std::uint32_t blue,
                                     std::uint32_t* results) {
    const auto gap = [](std::uint32_t a, std::uint32_t b) {
      return float_with_bits(a) - float_with_bits(b);
    };
    const auto quotient = [](float dividend, float scale, float divisor) {
      constexpr float kTwelveBits = 0x1.8p11F;
      const float reciprocal = fmaf(scale, rough_reciprocal(divisor), kTwelveBits) - kTwelveBits;
      return fmaf(dividend, reciprocal, 0x1p-13F);
    };
    const std::uint32_t value = greater(greater(red, green), blue);
    const float spread = gap(value, lesser(lesser(red, green), blue));
    float hue = fmaf(spread, 4, gap(red, green));
    if (value == green) hue = fmaf(spread, 2, gap(blue, red));
    if (value == red) hue = gap(green, blue);
    // The tiny terms change only a divisor of 0, whose dividend is 0 too.
    constexpr float kTiny = 0x1p-30F;
    const float angle = quotient(hue, 30, spread + kTiny);
    const float saturation = quotient(spread, 255, gap(value, bits_of(kWhole)) + kTiny);
    results[0] = bits_of(angle + (angle < -0.5F ? 1.5F * kWhole + 180 : 1.5F * kWhole));
    results[1] = bits_of(saturation + kWhole);
    results[2] = value;
  }

  Batch source;
  bool blue_first;
};

}  // namespace

void threshold_on_gpu(ContextState& state, const ThresholdJob& job) {
  if (std::ranges::all_of(std::array{job.source, job.target, job.base}, is_one_aligned_row)) {
    using Kernel = CompareAlignedBytes;
    const int blocks = divide_up(job.target.width, Kernel::kTurns * Kernel::kTurnBytes);
    return launch<Kernel>(state.queue(), {job.target.count() * blocks, Kernel::kMaxThreads},
                          {job, Divisor(blocks)});
  }
  with_element<TypeSet::filter>(job.source.type, [&](auto element) {
    write_spans(state.queue(), job.target, CompareSpan<decltype(element)>{job});
  });
}

void stretch_on_gpu(ContextState& state, const StretchJob& job) {
  with_stretched_types(job, [&](auto from, auto to) {
    write_spans(state.queue(), job.target,
                StretchSpan<decltype(from), decltype(to)>{job.source, job.white});
  });
}

void unpack_on_gpu(ContextState& state, const UnpackJob& job) {
  with_unpacking(job, [&](const Batch& groups, const auto& stage) {
    launch_for_each_pixel(state.queue(), groups, stage);
  });
}

void change_colour_space_on_gpu(ContextState& state, const ColourSpaceJob& job) {
  with_colour_map(job, [&](auto map, auto element) {
    if constexpr (std::is_same_v<decltype(map), RgbToHsv<std::uint8_t>>) {
      write_spans(state.queue(), job.target, ByteHsvSpan{job.source, job.blue_first});
    } else {
      write_spans(state.queue(), job.target,
                  ColourSpan<decltype(element), decltype(map)>{
                      job.source, job.blue_first && job.from_rgb, job.blue_first && !job.from_rgb});
    }
  });
}

}  // namespace subtexel::detail
