// CLAHE on the CPU. A row's values are looked up one by one, and then blended in vectors.
#include "engines/histogram/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/histogram/cpu/clahe.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

void make_curve(const Clahe clahe, PixelIndex tile, const std::uint32_t* counts) {
  const int levels = levels_in(clahe.source);
  std::uint32_t clipped = 0;
  for (int level = 0; level < levels; ++level)
    clipped += counts[level] - std::min(counts[level], clahe.limit);
  const Redistribution returned(clipped, levels);
  std::uint32_t kept = 0;
  // Within a step, returned.up_to() grows by `each` for every level. So it is called only at the
  // start of each step, which saves a division for every level.
  for (int first = 0, step = static_cast<int>(returned.step); first < levels; first += step) {
    const std::uint32_t before = returned.up_to(first);
    for (int level = first; level < std::min(first + step, levels); ++level) {
      kept += std::min(counts[level], clahe.limit);
      clahe.set_curve(tile, level, kept + before + returned.each * unsigned(level - first));
    }
  }
}

/// Each word holds one pixel's values on its four curves, with corner 0 in the lowest bits.
template <class T, class Word>
HWY_FLATTEN void blend_words(const Word* HWY_RESTRICT words, const float* HWY_RESTRICT fractions,
                             float below, int count, T* HWY_RESTRICT target) {
  for (int x = 0; x < count; ++x) {
    target[x] = from_float<T>(Clahe::blend(fractions[x], below, [&](int corner) {
      return to_float(int{static_cast<T>(words[x] >> 8 * int{sizeof(T)} * corner)});
    }));
  }
}

template <class T>
void blend_band(const Clahe& clahe, const Band& band, Arena& arena) {
  using Word = hwy::UnsignedFromSize<4 * sizeof(T)>;
  const auto item = static_cast<int>(band.item);
  const int width = clahe.source.width;
  auto* fractions = arena.take<float>(width);
  auto* ends = arena.take<int>(clahe.across.tiles + 1);  // one past the last column of each cell
  auto* words = arena.take<Word>(width);
  std::fill_n(ends, clahe.across.tiles + 1, 0);
  for (int x = 0; x < width; ++x) {
    const CellPosition position = clahe.across.position(x);
    fractions[x] = position.fraction;
    ends[position.cell] = x + 1;
  }
  for (int y = band.begin; y < band.end; ++y) {
    allow_interrupt();
    const CellPosition row = clahe.down.position(y);
    const T* levels = row_of<T>(clahe.source, item, y);
    for (int column = 0, x = 0; x < width; ++column) {
      const int end = ends[column];
      if constexpr (sizeof(T) == 1) {
        const std::uint32_t* cell = clahe.cell_row(item, row.cell) + column * kLevels;
        for (; x < end; ++x) words[x] = cell[levels[x]];
      } else {
        const T* curves[4];
        for (int corner = 0; corner < 4; ++corner)
          curves[corner] = clahe.deep_corner(item, column, row.cell, corner);
        for (; x < end; ++x) {
          words[x] = 0;
          for (int corner = 0; corner < 4; ++corner)
            words[x] |= Word{curves[corner][levels[x]]} << 16 * corner;
        }
      }
    }
    blend_words(words, fractions, row.fraction, width, row_of<T>(clahe.target, item, y));
  }
}

void equalise(ContextState& state, const Clahe& clahe, const std::uint32_t* counts) {
  const Batch& source = clahe.source;
  const int levels = levels_in(source);
  state.for_each_band(source.count(), clahe.tiles(), 1, std::int64_t{64} * levels * clahe.tiles(),
                      [&](const Band& band, Arena&) {
                        for (int tile = band.begin; tile < band.end; ++tile) {
                          allow_interrupt();
                          make_curve(clahe,
                                     {tile % clahe.across.tiles, tile / clahe.across.tiles,
                                      static_cast<int>(band.item)},
                                     counts + (band.item * clahe.tiles() + tile) * levels);
                        }
                      });
  state.for_each_band(source.count(), source.height, 1, 8 * source.row_size() * source.height,
                      [&](const Band& band, Arena& arena) {
                        (levels == kLevels ? blend_band<std::uint8_t>
                                           : blend_band<std::uint16_t>)(clahe, band, arena);
                      });
}

}  // namespace
}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(equalise);

void clahe_on_cpu(ContextState& state, const Clahe& clahe, const std::uint32_t* counts) {
  HWY_DYNAMIC_DISPATCH(equalise)(state, clahe, counts);
}

}  // namespace subtexel::detail
#endif
