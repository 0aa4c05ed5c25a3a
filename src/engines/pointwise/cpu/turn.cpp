// A copy that transposes or mirrors, by shuffling blocks of 16 bytes. For a transposition, each
// pixel is first widened to a lane whose size is a power of two. The edges, where a block would
// reach past the image, are copied pixel by pixel.
#include <array>
#include <bit>
#include <cstring>

#include "engines/pointwise/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/pointwise/cpu/turn.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

template <int PixelBytes>
class Turn {
 public:
  Turn(const Batch& source, const Batch& target, std::int64_t item)
      : source_(source.origin(item)),
        target_(target.origin(item)),
        across_(source.pixel_stride),
        down_(source.row_stride),
        pitch_(target.row_stride),
        width_(target.width),
        height_(target.height) {}

  void transpose(int top, int bottom) const {
    const int first = greater(top, down_ < 0 ? kMargin : 0);
    const int last = lesser(bottom, down_ < 0 ? height_ : height_ - kMargin);
    const int end = first + round_down(greater(last - first, 0), kInBlock);
    const int right = round_down(greater(width_ - kMargin, 0), kInVector);
    // A stripe reads whole cache lines of each source row.
    constexpr int kStripe = 64;
    for (int stripe = first; stripe < end; stripe += kStripe) {
      for (int x = 0; x < right; x += kInVector) {
        for (int i = 0; i < kInVector; ++i)
          __builtin_prefetch(source_ + (x + kInVector + i) * across_ + stripe * down_);
        for (int y = stripe; y < lesser(stripe + kStripe, end); y += kInBlock) transpose_at(x, y);
      }
    }
    copy_pixels({0, top, width_, lesser(first, bottom)});
    copy_pixels({right, first, width_, end});
    copy_pixels({0, end, width_, bottom});
  }

  void mirror(int top, int bottom) const {
    const VU8 order = byte_order(kReversed);
    const int left = lesser(kMargin, width_);
    const int right = left + round_down(greater(width_ - 2 * kMargin, 0), kInVector);
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; x += kInVector) {
        const std::uint8_t* lowest = source_ + y * down_ - (x + kInBlock - 1) * PixelBytes;
        store(hn::TableLookupBytes(load_blocks(DU8(), lowest, -kBlockBytes), order), x, y);
      }
      copy_pixels({0, y, left, y + 1});
      copy_pixels({right, y, width_, y + 1});
    }
  }

 private:
  static constexpr int kLaneBytes = static_cast<int>(std::bit_ceil(unsigned{PixelBytes}));
  static constexpr int kInBlock = 16 / kLaneBytes;
  static constexpr int kInVector = kVectorBytes / kLaneBytes;
  static constexpr int kBlockBytes = kInBlock * PixelBytes;
  static constexpr int kMargin = divide_up(16 - kBlockBytes, PixelBytes);

  using Order = std::array<std::uint8_t, 16>;

  // The byte shuffle that turns pixels `from` bytes apart into pixels `to` bytes apart, and
  // optionally reverses their order.
  static constexpr Order order_for(int from, int to, bool reverses) {
    Order order{};
    for (int byte = 0; byte < kInBlock * to; ++byte) {
      const int pixel = reverses ? kInBlock - 1 - byte / to : byte / to;
      order.at(unsigned(byte)) = static_cast<std::uint8_t>(pixel * from + byte % to % PixelBytes);
    }
    return order;
  }

  alignas(16) static constexpr Order kWidened = order_for(PixelBytes, kLaneBytes, false);
  alignas(16) static constexpr Order kNarrowed = order_for(kLaneBytes, PixelBytes, false);
  alignas(16) static constexpr Order kReversed = order_for(PixelBytes, PixelBytes, true);

  static HWY_INLINE VU8 byte_order(const Order& order) {
    return hn::LoadDup128(DU8(), order.data());
  }

  // The spare bytes of a block are overwritten by the next.
  HWY_INLINE void store(VU8 pixels, int x, int y) const {
    std::uint8_t* to = target_ + y * pitch_ + x * PixelBytes;
    kMargin == 0 ? hn::StoreU(pixels, DU8(), to) : store_blocks(pixels, DU8(), to, kBlockBytes);
  }

  // Transposes squares of kInBlock pixels by perfect shuffles. Each of the log2(kInBlock) stages
  // interleaves line i with line i + kInBlock / 2.
  HWY_INLINE void transpose_at(int x, int y) const {
    const int lowest = down_ < 0 ? y + kInBlock - 1 : y;
    VU8 lines[kInBlock];
    for (int i = 0; i < kInBlock; ++i) {
      lines[i] =
          load_blocks(DU8(), source_ + (x + i) * across_ + lowest * down_, kInBlock * across_);
      if constexpr (kMargin > 0) lines[i] = hn::TableLookupBytes(lines[i], byte_order(kWidened));
    }
    if constexpr (kInBlock > 1) {
      const hn::ScalableTag<hwy::UnsignedFromSize<kLaneBytes>> lanes;
      for (int stage = 1; stage < kInBlock; stage *= 2) {
        VU8 mixed[kInBlock];
        for (int i = 0; i < kInBlock / 2; ++i) {
          const auto first = hn::BitCast(lanes, lines[i]);
          const auto second = hn::BitCast(lanes, lines[i + kInBlock / 2]);
          mixed[2 * i] = hn::BitCast(DU8(), hn::InterleaveLower(lanes, first, second));
          mixed[2 * i + 1] = hn::BitCast(DU8(), hn::InterleaveUpper(lanes, first, second));
        }
        for (int i = 0; i < kInBlock; ++i) lines[i] = mixed[i];
      }
    }
    for (int i = 0; i < kInBlock; ++i) {
      if constexpr (kMargin > 0) lines[i] = hn::TableLookupBytes(lines[i], byte_order(kNarrowed));
      store(lines[i], x, down_ < 0 ? lowest - i : lowest + i);
    }
  }

  HWY_NOINLINE void copy_pixels(Rect part) const {
    for (int y = part.top; y < part.bottom; ++y) {
      const std::uint8_t* from = source_ + y * down_ + part.left * across_;
      std::uint8_t* to = target_ + y * pitch_ + part.left * PixelBytes;
      for (int x = part.left; x < part.right; ++x, from += across_, to += PixelBytes)
        std::memcpy(to, from, PixelBytes);
    }
  }

  const std::uint8_t* source_;
  std::uint8_t* target_;
  std::int64_t across_;  // the source's strides
  std::int64_t down_;
  std::int64_t pitch_;
  int width_;
  int height_;
};

template <int... Sizes>
void turn_as_one_of(const Batch& source, const Batch& target, const Band& band) {
  const auto run = [&](const auto& turn) HWY_ATTR {
    is_transposing(source) ? turn.transpose(band.begin, band.end)
                           : turn.mirror(band.begin, band.end);
  };
  ((source.pixel_size() == Sizes ? run(Turn<Sizes>(source, target, band.item)) : void()), ...);
}

}  // namespace

void turn_band(const Batch& source, const Batch& target, const Band& band) {
  turn_as_one_of<1, 2, 3, 4, 6, 8, 12, 16>(source, target, band);
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(turn_band);

void turn_on_cpu(ContextState& state, const Batch& source, const Batch& target) {
  constexpr int kGranule = 64;
  state.for_each_band(target.count(), target.height, kGranule,
                      2 * target.row_size() * target.height,
                      [&](const Band& band, Arena& /*arena*/) {
                        HWY_DYNAMIC_DISPATCH(turn_band)(source, target, band);
                      });
}

}  // namespace subtexel::detail
#endif
