// apply_lut on the CPU: brings stretches of packed pixels to the vector kernels.
#include <algorithm>

#include "base/cpu/rows.hpp"
#include "engines/lut/kernels.hpp"
#include "runtime/context_state.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/lut/cpu/kernels.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/elements-inl.hpp"
#include "base/simd/levels-inl.hpp"
#include "engines/lut/cpu/interpolate-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

/// Calls map(input, count, output) for packed stretches of at most `stretch` pixels.
template <class Map>
void for_each_stretch(const Batch& source, const Batch& target, const Band& band, int stretch,
                      Arena& arena, const Map& map) {
  if (!source.packed_rows() || !target.packed_rows()) stretch = kStretchPixels;
  auto* buffer = arena.take<std::uint8_t>(kStretchPixels * source.pixel_size());
  for (int y = band.begin; y < band.end; ++y) {
    allow_interrupt();
    const std::uint8_t* source_row = source.origin(band.item) + y * source.row_stride;
    std::uint8_t* target_row = target.origin(band.item) + y * target.row_stride;
    for (int x = 0; x < source.width; x += stretch) {
      const int count = std::min(stretch, source.width - x);
      const std::uint8_t* input =
          packed_pixels(source, source_row + x * source.pixel_stride, count, buffer);
      write_pixels(target, target_row + x * target.pixel_stride, count, buffer,
                   [&](std::uint8_t* output) { map(input, count, output); });
    }
  }
}

using MapFloats = void (*)(const LutTables&, float*, int);

MapFloats map_for(const LutTables& tables, int channels, LutFilter filter) {
  using enum LutFilter;
  if (tables.lattice.points == nullptr) {
    return with_channels(
        channels, [](auto count) -> MapFloats { return apply_curves<decltype(count)::value>; });
  }
  if (channels == 3)
    return filter == linear ? apply_lattice<3, linear> : apply_lattice<3, tetrahedral>;
  return filter == linear ? apply_lattice<4, linear> : apply_lattice<4, tetrahedral>;
}

/// Stores the results as T. Alpha is unchanged by the conversion to float32 and back, except
/// for the bits of a float16 NaN, so float16 alpha is copied from the input.
template <class T>
void store_keeping_alpha(const float* values, const T* input, int count, int channels, T* output) {
  if (!std::is_same_v<T, Half> || channels == colours_in(channels)) {
    return store_floats(values, count * channels, output);
  }
  T alphas[kStretchPixels];
  for (int x = 0; x < count; ++x) alphas[x] = input[(x + 1) * channels - 1];
  store_floats(values, count * channels, output);
  for (int x = 0; x < count; ++x) output[(x + 1) * channels - 1] = alphas[x];
}

}  // namespace

void replace_levels_in_band(const Batch& source, const Batch& target, const LevelTable& table,
                            const Band& band, Arena& arena) {
  LevelColumn columns[4];
  bool alike = true;
  for (int c = 0; c < source.channels; ++c) {
    std::uint8_t values[kLevels];
    std::ranges::transform(table.words, values, [c](std::uint32_t word) {
      return static_cast<std::uint8_t>(word >> 8 * c);
    });
    columns[c].assign(values);
    alike = alike && columns[c].equals(columns[0]);
  }
  // If all channels have the same table, the row is treated as a single channel.
  const int period = alike ? 1 : source.channels;
  const auto replace =
      with_channels(period, [](auto count) { return &replace_levels<decltype(count)::value>; });
  for_each_stretch(source, target, band, source.width, arena,
                   [&](const std::uint8_t* input, int count, std::uint8_t* output) {
                     replace(columns, input, count * source.channels / period, output);
                   });
}

void interpolate_band(const Batch& source, const Batch& target, const LutTables& tables,
                      LutFilter filter, const Band& band, Arena& arena) {
  const int channels = source.channels;
  const MapFloats map = map_for(tables, channels, filter);
  // Lanes past a stretch's end hold anything, and are clamped into the tables like any input.
  auto* values = arena.take<float>(4 * kStretchPixels);
  with_element(source.type, [&](auto element) {
    using T = decltype(element);
    for_each_stretch(source, target, band, kStretchPixels, arena,
                     [&](const std::uint8_t* bytes, int count, std::uint8_t* output) {
                       const auto* input = reinterpret_cast<const T*>(bytes);
                       load_floats(input, count * channels, values);
                       map(tables, values, count);
                       store_keeping_alpha(values, input, count, channels,
                                           reinterpret_cast<T*>(output));
                     });
  });
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(replace_levels_in_band);
HWY_EXPORT(interpolate_band);

void replace_levels_on_cpu(ContextState& state, const Batch& source, const Batch& target,
                           const LevelTable& table) {
  const std::int64_t work = 2 * source.row_size() * source.height;
  state.for_each_band(target.count(), target.height, 1, work, [&](const Band& band, Arena& arena) {
    HWY_DYNAMIC_DISPATCH(replace_levels_in_band)(source, target, table, band, arena);
  });
}

void interpolate_on_cpu(ContextState& state, const Batch& source, const Batch& target,
                        const LutTables& tables, LutFilter filter) {
  // A pixel takes about as long as moving this many bytes.
  constexpr std::int64_t kWorkPerPixel = 32;
  const std::int64_t work = kWorkPerPixel * source.width * source.height;
  state.for_each_band(target.count(), target.height, 1, work, [&](const Band& band, Arena& arena) {
    HWY_DYNAMIC_DISPATCH(interpolate_band)(source, target, tables, filter, band, arena);
  });
}

}  // namespace subtexel::detail
#endif
