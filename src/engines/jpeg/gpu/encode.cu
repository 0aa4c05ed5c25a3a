// Each thread encodes one 8x8 block: colour conversion, DCT, quantisation and Huffman coding, with
// its coefficients in shared memory. The lanes of a warp take the same place in neighbouring MCUs,
// so they share a component. A thread generates its codes twice. The first time it only counts
// their bits, and a prefix sum over the run gives its starting position. The second time it writes
// them to the run's slot.
#include "base/colour.hpp"
#include "engines/jpeg/dct.hpp"
#include "engines/jpeg/gpu/coefficients.hpp"
#include "engines/jpeg/gpu/encoder.hpp"
#include "gpu/block_sums.hpp"
#include "gpu/launch.hpp"
#include "gpu/rows.hpp"

namespace subtexel::detail::jpeg {
namespace {

using namespace gpu;

/// One row of the colour matrix, in 16-bit fixed point.
struct ColourWeights {
  int red;
  int green;
  int blue;
  int bias;

  static SUBTEXEL_DEVICE ColourWeights of(int component) {
    constexpr int kCentre = (128 << 16) + 0x7FFF;
    if (component == 1) return {-11059, -21709, 32768, kCentre};
    if (component == 2) return {32768, -27439, -5329, kCentre};
    return {kLumaRed16, kLumaGreen16, kLumaBlue16, 0x8000};
  }
};

/// Appends bits to words that start as zeros. Two threads may share the word in which one's codes
/// end and the next one's begin, so words are written by atomic additions.
class BitWriter {
 public:
  SUBTEXEL_DEVICE BitWriter(std::uint32_t* words, std::uint32_t position)
      : next_(words + position / 32), held_(static_cast<int>(position % 32)) {}

  SUBTEXEL_DEVICE void put(std::uint32_t bits, int count) {
    pending_ = pending_ << count | bits;
    held_ += count;
    if (held_ < 32) return;
    held_ -= 32;
    atomic_add(next_++, static_cast<std::uint32_t>(pending_ >> held_));
  }

  SUBTEXEL_DEVICE void finish() {
    if (held_ > 0) put(0, 32 - held_);
  }

 private:
  std::uint32_t* next_;
  int held_;
  std::uint64_t pending_ = 0;
};

class BlockEncoder {
 public:
  /// `coder` is the offset of a Coder in shared memory.
  SUBTEXEL_DEVICE explicit BlockEncoder(int coder) : coder_(coder) {}

  /// Reads the block's samples, and runs the DCT along its rows. Each sample is the mean of Across
  /// by Down pixels. Past the right edge the last pixel repeats, and below the image the last row
  /// of samples does.
  template <int Across, int Down>
  SUBTEXEL_DEVICE void transform_rows(const Batch& image, int component, int column,
                                      int row) const {
    const ColourWeights weights = ColourWeights::of(component);
    const std::int64_t channel = image.channels == 1 ? 0 : image.channel_stride;
    SUBTEXEL_NO_UNROLL
    for (int y = 0; y < kBlockSide; ++y) {
      const int top = lesser(row * kBlockSide + y, (image.height - 1) / Down) * Down;
      int samples[kBlockSide];
      SUBTEXEL_UNROLL
      for (int x = 0; x < kBlockSide; ++x) {
        // The bias alternates, so that rounding leans neither way.
        int sum = Across == 1 ? 0 : Down - 1 + x % 2;
        SUBTEXEL_UNROLL
        for (int i = 0; i < Across * Down; ++i) {
          const int left = (column * kBlockSide + x) * Across;
          const std::uint8_t* pixel =
              image.data + lesser(top + i / Across, image.height - 1) * image.row_stride +
              lesser(left + i % Across, image.width - 1) * image.pixel_stride;
          sum += (weights.red * load<std::uint8_t>(pixel) +
                  weights.green * load<std::uint8_t>(pixel + channel) +
                  weights.blue * load<std::uint8_t>(pixel + 2 * channel) + weights.bias) >>
                 16;
        }
        samples[x] = (sum >> Across * Down / 2) - 128;
      }
      int frequencies[kBlockSide];
      forward_dct(samples, 11, frequencies);
      SUBTEXEL_UNROLL
      for (int x = 0; x < kBlockSide; ++x) coefficients_.set(y * kBlockSide + x, frequencies[x]);
    }
  }

  /// Runs the DCT down the columns and quantises, rounding halves away from zero.
  SUBTEXEL_DEVICE void transform_columns() {
    SUBTEXEL_NO_UNROLL
    for (int x = 0; x < kBlockSide; ++x) {
      int samples[kBlockSide];
      int frequencies[kBlockSide];
      SUBTEXEL_UNROLL
      for (int y = 0; y < kBlockSide; ++y) samples[y] = coefficients_[y * kBlockSide + x];
      forward_dct(samples, 15, frequencies);
      SUBTEXEL_UNROLL
      for (int y = 0; y < kBlockSide; ++y) {
        const int index = y * kBlockSide + x;
        const auto quantiser = load_shared<Coder::Quantiser>(coder_ + 8 * index);
        const auto rounded = static_cast<unsigned>(abs(frequencies[y]) + quantiser.half_divisor);
        const auto magnitude =
            static_cast<int>(std::uint64_t{rounded} * quantiser.reciprocal >> 32);
        coefficients_.set(index, frequencies[y] < 0 ? -magnitude : magnitude);
        if (magnitude != 0) nonzero_ |= std::uint64_t{1} << quantiser.zigzag;
      }
    }
  }

  [[nodiscard]] SUBTEXEL_DEVICE int dc() const { return coefficients_[0]; }

  /// Calls put(bits, count) for each code, with the value that follows it.
  template <class Put>
  SUBTEXEL_DEVICE void for_each_code(int dc_difference, const Put& put) const {
    const auto put_symbol = [&](int codes, int zeros, int value) {
      const int size = 32 - leading_zeros(static_cast<unsigned>(abs(value)));
      const auto code = load_shared<std::uint32_t>(coder_ + codes + 4 * (16 * zeros + size));
      const auto stored = static_cast<unsigned>(value < 0 ? value - 1 : value) & ((1U << size) - 1);
      put(code >> 5 << size | stored, static_cast<int>(code & 31) + size);
    };
    constexpr int kAc = offsetof(Coder, ac_codes);
    put_symbol(offsetof(Coder, dc_codes), 0, dc_difference);
    int zigzag = 0;
    for (std::uint64_t later = nonzero_ >> 1; later != 0;) {
      const int zeros = lesser(trailing_zeros(static_cast<std::uint32_t>(later)), kZeroRun / 16);
      zigzag += zeros + 1;
      later >>= zeros + 1;
      // After 15 zeros, a value of 0 makes the symbol kZeroRun.
      put_symbol(kAc, zeros,
                 coefficients_[load_shared<std::uint8_t>(coder_ + int{offsetof(Coder, in_rows)} +
                                                         zigzag)]);
    }
    if (zigzag < kCoefficients - 1) put_symbol(kAc, kEndOfBlock, 0);
  }

 private:
  Coefficients coefficients_;
  int coder_;
  std::uint64_t nonzero_ = 0;  // bit k is set if coefficient k in zigzag order is not 0
};

/// Shared memory holds the coefficients, a word for each block in the stream's order, the sums and
/// the coders.
struct Layout {
  SUBTEXEL_SHARED explicit Layout(int threads)
      : words(threads * Coefficients::kThreadBytes),
        sums(words + 4 * threads),
        coders(sums + kBlockSumBytes),
        bytes(coders + 2 * int{sizeof(Coder)}) {}

  int words;
  int sums;
  int coders;
  int bytes;
};

struct EncodeRun {
  static constexpr int kMaxThreads = 6 * kPlaceThreads;
  static constexpr int kMinBlocks = 3;
  /// Stands for the DC of a dummy block, which lies outside the image and only completes its MCU.
  static constexpr int kFiller = 1 << 16;
  using Params = EncodeParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const Layout shared(block_threads());
    copy_to_shared(shared.coders, params.coders, 2 * sizeof(Coder));
    const auto [item, run] = params.grid.place();
    const Source source = params.sources[item];
    const int place = thread_index() / kPlaceThreads;
    const int mcu_in_run = thread_index() % kPlaceThreads;
    const int mcu = run * kRunMcus + mcu_in_run - 1;
    const int component = greater(place + 1 - params.luma.blocks(), 0);
    const int own_word = shared.words + 4 * (mcu_in_run * params.places + place);
    BlockEncoder block(shared.coders + (component == 0 ? 0 : int{sizeof(Coder)}));
    sync_block();

    int dc = 0;
    if (mcu >= 0 && mcu < source.mcus) dc = transform(params, source, mcu, place, block);
    store_shared(own_word, dc);
    sync_block();

    const bool is_coded = mcu_in_run > 0 && mcu < source.mcus;
    const int difference = is_coded && dc != kFiller ? dc - dc_before(params, own_word, place) : 0;
    int bits = 0;
    if (is_coded) block.for_each_code(difference, [&](std::uint32_t, int count) { bits += count; });
    sync_block();
    store_shared(own_word, bits);
    sync_block();

    const int word_in_order = shared.words + 4 * thread_index();
    const BlockSums sums = block_sums(load_shared<std::uint32_t>(word_in_order), shared.sums);
    store_shared(word_in_order, sums.before);
    std::uint32_t* slot = params.slot(block_index());
    for (int word = thread_index(); word < static_cast<int>(sums.total / 32) + 2;
         word += block_threads())
      store(slot + word, 0U);
    if (thread_index() == 0) store(params.bits + block_index(), sums.total);
    sync_block();

    if (!is_coded) return;
    BitWriter writer(slot, load_shared<std::uint32_t>(own_word));
    block.for_each_code(difference,
                        [&](std::uint32_t code, int count) { writer.put(code, count); });
    writer.finish();
  }

  // Transforms and quantises one block. Returns its DC, or kFiller for a dummy block.
  static SUBTEXEL_DEVICE int transform(const Params& params, const Source& source, int mcu,
                                       int place, BlockEncoder& block) {
    const Component& luma = params.luma;
    const int component = greater(place + 1 - luma.blocks(), 0);
    auto [row, column] = source.mcu_columns.divide(mcu);
    if (component == 0) {
      column = column * luma.across + place % 2;
      row = row * luma.down + place / 2;
      if (column * kBlockSide >= source.pixels.width || row * kBlockSide >= source.pixels.height)
        return kFiller;
    }
    if (component == 0 || luma.across == 1) {
      block.transform_rows<1, 1>(source.pixels, component, column, row);
    } else if (luma.down == 1) {
      block.transform_rows<2, 1>(source.pixels, component, column, row);
    } else {
      block.transform_rows<2, 2>(source.pixels, component, column, row);
    }
    block.transform_columns();
    return block.dc();
  }

  // The DC predictor, which is the DC of the previous block of the same component. Dummy blocks
  // repeat the DC before them, so they are skipped. An MCU's first block is never a dummy, which
  // ends the search.
  static SUBTEXEL_DEVICE int dc_before(const Params& params, int own_word, int place) {
    const int lumas = params.luma.blocks();
    int word = own_word -
               4 * (place >= lumas ? params.places : (place == 0 ? params.places + 1 - lumas : 1));
    while (load_shared<int>(word) == kFiller) word -= 4;
    return load_shared<int>(word);
  }
};

}  // namespace

void encode_runs(Queue& queue, const EncodeParams& params) {
  const int threads = params.places * kPlaceThreads;
  launch<EncodeRun>(queue, {params.grid.blocks, threads, Layout(threads).bytes}, params);
}

}  // namespace subtexel::detail::jpeg
