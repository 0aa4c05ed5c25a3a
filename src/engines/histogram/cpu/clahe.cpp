// CLAHE on the CPU. For bytes, a row's words are looked up one by one, and then blended in vectors.
#include "engines/histogram/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/histogram/cpu/clahe.cpp"
#include <hwy/foreach_target.h>

#include "runtime/pixel_stages-inl.hpp"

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
  for (int level = 0; level < levels; ++level) {
    kept += std::min(counts[level], clahe.limit);
    clahe.set_curve(tile, level, kept + returned.up_to(level));
  }
}

HWY_FLATTEN void blend_words(const std::uint32_t* HWY_RESTRICT words,
                             const float* HWY_RESTRICT fractions, float below, int count,
                             std::uint8_t* HWY_RESTRICT target) {
  for (int x = 0; x < count; ++x) {
    // A blend of bytes needs no clamping.
    const float level = Clahe::blend(fractions[x], below, [&](int corner) {
      return static_cast<float>(static_cast<int>(words[x] >> 8 * corner & 255));
    });
    target[x] = static_cast<std::uint8_t>(bits_of(level + 0x1p23F));
  }
}

void blend_band(const Clahe& clahe, const Band& band, Arena& arena) {
  const int width = clahe.source.width;
  auto* fractions = arena.take<float>(width);
  auto* ends = arena.take<int>(clahe.across.tiles + 1);  // of each cell's columns
  auto* words = arena.take<std::uint32_t>(width);
  std::fill_n(ends, clahe.across.tiles + 1, 0);
  for (int x = 0; x < width; ++x) {
    const CellPosition position = clahe.across.position(x);
    fractions[x] = position.fraction;
    ends[position.cell] = x + 1;
  }
  for (int y = band.begin; y < band.end; ++y) {
    allow_interrupt();
    const auto [row, below] = clahe.down.position(y);
    const std::uint8_t* levels = row_of<std::uint8_t>(clahe.source, band.item, y);
    const std::uint32_t* cell = clahe.cell_row(static_cast<int>(band.item), row);
    for (int column = 0, x = 0; x < width; ++column, cell += kLevels) {
      for (const int end = ends[column]; x < end; ++x) words[x] = cell[levels[x]];
    }
    blend_words(words, fractions, below, width, row_of<std::uint8_t>(clahe.target, band.item, y));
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
  if (levels != kLevels) return run_for_each_pixel(state, source, 32, BlendDeepCurves{clahe});
  state.for_each_band(source.count(), source.height, 1, 8 * source.row_size() * source.height,
                      [&](const Band& band, Arena& arena) { blend_band(clahe, band, arena); });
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
