// The affine step on the CPU. A stretch of pixels finds its taps in one loop, fetches them in a
// second and blends them in a third, so that the first and the last are vectorised. Included once
// per target.
#if defined(SUBTEXEL_AUGMENT_AFFINE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_AUGMENT_AFFINE_INL
#undef SUBTEXEL_AUGMENT_AFFINE_INL
#else
#define SUBTEXEL_AUGMENT_AFFINE_INL
#endif

#include <cstring>

#include "base/simd/vectors-inl.hpp"
#include "engines/augment/cpu/rows.hpp"
#include "engines/augment/windows.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

/// Holds each pixel as a 32-bit word, with a channel in each byte.
template <int Channels>
class AffineRows {
 public:
  AffineRows(const augmenting::Rows& rows, const augmenting::Affine& affine, const int* indices)
      : affine_(affine),
        indices_(indices),
        origin_(rows.source(0)),
        pitch_(rows.entry.source.row_stride),
        source_{rows.entry.source.width, rows.entry.source.height},
        width_(rows.entry.target.width),
        fill_(static_cast<std::uint32_t>(affine.fill[0] | affine.fill[1] << 8 |
                                         affine.fill[2] << 16)) {}

  HWY_FLATTEN void make_row(int y, std::uint8_t* target) const {
    using enum augmenting::Affine::Method;
    for (int first = 0; first < width_; first += kStretch) {
      std::uint32_t pixels[kStretch];
      const int count = std::min(kStretch, width_ - first);
      if (affine_.method == linear) {
        interpolate<2>(first, y, pixels);
      } else if (affine_.method == cubic) {
        interpolate<4>(first, y, pixels);
      } else {
        pick(first, y, count, pixels);
      }
      // A whole word is quicker to store, and the next pixel overwrites its spare byte.
      for (int x = 0; x < count - 1; ++x, target += Channels)
        std::memcpy(target, pixels + x, Channels == 1 ? 1 : sizeof *pixels);
      std::memcpy(target, pixels + count - 1, Channels);
      target += Channels;
    }
  }

 private:
  static constexpr int kStretch = 32;

  static std::uint32_t pixel_in(const std::uint8_t* line, int x) {
    const std::uint8_t* pixel = line + x * Channels;
    if constexpr (Channels == 1) return *pixel;
    std::uint16_t first_two = 0;
    std::memcpy(&first_two, pixel, sizeof first_two);
    return first_two | std::uint32_t{pixel[2]} << 16;
  }

  void pick(int first, int y, int count, std::uint32_t (&pixels)[kStretch]) const {
    int columns[kStretch];
    int rows[kStretch];
    if (affine_.method == augmenting::Affine::Method::indexed) {
      std::copy_n(indices_ + first, count, columns);
      std::fill_n(rows, count, indices_[width_ + y]);
    } else {
      for (int x = 0; x < kStretch; ++x) {
        columns[x] = stepped(affine_, 0, first + x, y);
        rows[x] = stepped(affine_, 1, first + x, y);
      }
    }
    for (int x = 0; x < count; ++x) {
      const bool is_inside = unsigned(columns[x]) < unsigned(source_.width) &&
                             unsigned(rows[x]) < unsigned(source_.height);
      pixels[x] = is_inside ? pixel_in(origin_ + rows[x] * pitch_, columns[x]) : fill_;
    }
  }

  template <int Taps>
  void interpolate(int first, int y, std::uint32_t (&pixels)[kStretch]) const {
    int columns[Taps][kStretch];
    int rows[Taps][kStretch];
    double across[kStretch];
    double down[kStretch];
    std::uint32_t outside[kStretch];  // all ones where the point is outside the source
    for (int x = 0; x < kStretch; ++x) {
      const augmenting::TapPlaces<Taps> places(affine_, source_, first + x, y);
      for (int tap = 0; tap < Taps; ++tap) {
        columns[tap][x] = places.columns[tap];
        rows[tap][x] = places.rows[tap];
      }
      across[x] = places.across;
      down[x] = places.down;
      outside[x] = static_cast<std::uint32_t>(places.is_inside) - 1;
    }
    std::uint32_t taps[Taps][Taps][kStretch];
    const std::uint8_t* origin = origin_;
    const std::int64_t pitch = pitch_;
    for (int x = 0; x < kStretch; ++x) {
      HWY_UNROLL(4)
      for (int row = 0; row < Taps; ++row) {
        const std::uint8_t* line = origin + rows[row][x] * pitch;
        HWY_UNROLL(4)
        for (int tap = 0; tap < Taps; ++tap) taps[row][tap][x] = pixel_in(line, columns[tap][x]);
      }
    }
    std::ranges::fill(pixels, 0);
    for (int shift = 0; shift < 8 * Channels; shift += 8) {
      for (int x = 0; x < kStretch; ++x) {
        const int level =
            augmenting::interpolated<Taps>(across[x], down[x], [&](int row, int column) {
              return static_cast<int>(taps[row][column][x] >> shift & 255);
            });
        pixels[x] |= static_cast<std::uint32_t>(level) << shift;
      }
    }
    for (int x = 0; x < kStretch; ++x) pixels[x] ^= (pixels[x] ^ fill_) & outside[x];
  }

  augmenting::Affine affine_;
  const int* indices_;
  const std::uint8_t* origin_;
  std::int64_t pitch_;
  Shape source_;
  int width_;
  std::uint32_t fill_;
};

inline void transform(const augmenting::Rows& rows) {
  std::vector<int> indices;
  const augmenting::Affine affine(rows.entry, indices);
  const auto make = [&](const auto& own) {
    rows.for_each([&](int y, std::uint8_t* target) { own.make_row(y, target); });
  };
  if (rows.entry.target.channels == 1) return make(AffineRows<1>(rows, affine, indices.data()));
  make(AffineRows<3>(rows, affine, indices.data()));
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
