// Joins the runs' slots into scans, and stuffs a zero after each FF byte. A thread block takes one
// run, and each thread four bytes at a time. A run owns the bytes of the scan whose first bit lies
// in it. So its last byte may end with the first bits of the next run, or with the 1 bits that pad
// the scan. The kernel runs twice: to count the stuffed bytes, and then to write them.
#include "engines/jpeg/gpu/encoder.hpp"
#include "gpu/block_sums.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::jpeg {
namespace {

using namespace gpu;

/// The total of the runs before `run`, from inclusive prefix sums.
SUBTEXEL_DEVICE std::uint32_t before(const std::uint32_t* sums, unsigned run) {
  return run == 0 ? 0 : load_at(sums, run - 1);
}

class RunBytes {
 public:
  SUBTEXEL_DEVICE explicit RunBytes(const EncodeParams& params)
      : slot_(params.slot(block_index())), bits_(bits_in(params, block_index())) {
    const auto [item, run] = params.grid.place();
    const unsigned own = block_index();
    const unsigned first = own - static_cast<unsigned>(run);
    skipped_ = static_cast<int>((before(params.bits, first) - before(params.bits, own)) % 8);
    if ((run + 1) * kRunMcus >= params.sources[item].mcus) return;
    const int next_bits = bits_in(params, own + 1);
    following_ = load_at(params.slot(own + 1), 0) | (next_bits < 32 ? ~0U >> next_bits : 0);
  }

  [[nodiscard]] SUBTEXEL_DEVICE int count() const { return (bits_ - skipped_ + 7) / 8; }

  /// The run's four bytes from `byte` on, in big-endian order. `byte` is a multiple of 4.
  [[nodiscard]] SUBTEXEL_DEVICE std::uint32_t word_at(int byte) const {
    const std::uint64_t pair =
        std::uint64_t{load_at(slot_, byte / 4)} << 32 | load_at(slot_, byte / 4 + 1);
    const int own_bits = bits_ - skipped_ - 8 * byte;
    return static_cast<std::uint32_t>(pair << skipped_ >> 32) |
           (own_bits < 32 ? following_ >> own_bits : 0);
  }

 private:
  static SUBTEXEL_DEVICE int bits_in(const EncodeParams& params, unsigned run) {
    return static_cast<int>(load_at(params.bits, run) - before(params.bits, run));
  }

  const std::uint32_t* slot_;
  int bits_;
  int skipped_;  // the run's leading bits that complete the last byte of the run before
  std::uint32_t following_ = ~0U;
};

template <bool Writes>
struct StuffRun {
  static constexpr int kMaxThreads = 256;
  static constexpr int kMinBlocks = 4;
  using Params = EncodeParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const RunBytes bytes(params);
    std::uint32_t done = Writes ? before(params.bytes, block_index()) : 0;
    for (int first = 0; first < bytes.count(); first += 4 * kMaxThreads) {
      const int own = first + 4 * thread_index();
      const int count = bytes.count() - own;
      const std::uint32_t word = count > 0 ? bytes.word_at(own) : 0;
      std::uint32_t stuffed = 0;
      for_each_stuffed(word, count, [&](int /*byte*/) { ++stuffed; });
      if constexpr (Writes) {
        const BlockSums sums = block_sums(stuffed, 0);
        std::uint8_t* next = params.scans + done + sums.before;
        for_each_stuffed(word, count,
                         [&](int byte) { store(next++, static_cast<std::uint8_t>(byte)); });
        done += sums.total;
      } else {
        done += stuffed;
      }
    }
    if constexpr (!Writes) {
      done = block_total(done, 0);
      if (thread_index() == 0) store(params.bytes + block_index(), done);
    }
  }

  template <class Put>
  static SUBTEXEL_DEVICE void for_each_stuffed(std::uint32_t word, int count, const Put& put) {
    SUBTEXEL_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (i >= count) break;
      put(byte_of(word, 3 - i));
      if (byte_of(word, 3 - i) == 0xFF) put(0);
    }
  }
};

template <class Kernel>
void launch_for_runs(Queue& queue, const EncodeParams& params) {
  launch<Kernel>(queue, {params.grid.blocks, Kernel::kMaxThreads, kBlockSumBytes}, params);
}

}  // namespace

void count_stuffed_bytes(Queue& queue, const EncodeParams& params) {
  launch_for_runs<StuffRun<false>>(queue, params);
}

void write_stuffed_bytes(Queue& queue, const EncodeParams& params) {
  launch_for_runs<StuffRun<true>>(queue, params);
}

}  // namespace subtexel::detail::jpeg
