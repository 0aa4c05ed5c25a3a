// The affine transform and the passes of the blur. A thread makes one pixel at a time, from taps
// that it reads through the L1 cache.
#include "engines/augment/gpu/tiles.hpp"

namespace subtexel::detail::augmenting {
namespace {

using namespace gpu;

constexpr int kWindowTileWidth = 64;
constexpr int kWindowTilePixels = 1024;

/// `make(x, y, levels)` gives a pixel of the target.
template <int Channels, class Detail, class Make>
SUBTEXEL_DEVICE void make_tile(const BlockTile<Detail>& tile, const Make& make) {
  const int x = thread_index() % kWindowTileWidth;
  SUBTEXEL_NO_UNROLL
  for (int y = thread_index() / kWindowTileWidth; y < tile.height() && x < tile.width();
       y += kThreads / kWindowTileWidth) {
    int levels[Channels];
    make(tile.area.left + x, tile.area.top + y, levels);
    SUBTEXEL_UNROLL
    for (int c = 0; c < Channels; ++c) {
      store_shared(y * tile.image.tiles.pitch() + x * Channels + c,
                   static_cast<std::uint8_t>(levels[c]));
    }
  }
  tile.store_results();
}

template <int Channels>
struct TransformPixels {
  static constexpr int kMaxThreads = kThreads;
  static constexpr int kMinBlocks = 3;
  static constexpr int kSharedBytes = tile_bytes(kWindowTilePixels, Channels);
  using Params = TiledParams<Affine, const int*>;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const BlockTile<Affine> tile(params);
    if (!tile.exists()) return;
    const Affine& affine = tile.image.detail;
    if (affine.method == Affine::Method::linear) return interpolate_tile<2>(tile);
    if (affine.method == Affine::Method::cubic) return interpolate_tile<4>(tile);
    const Batch& source = tile.image.source;
    const bool is_indexed = affine.method == Affine::Method::indexed;
    make_tile<Channels>(tile, [&](int x, int y, int(&levels)[Channels]) {
      const auto index = [&](int place) {
        return load_at(params.tables, affine.first_index + place);
      };
      const int column = is_indexed ? index(x) : stepped(affine, 0, x, y);
      const int row = is_indexed ? index(tile.image.target.width + y) : stepped(affine, 1, x, y);
      const bool is_inside =
          column >= 0 && column < source.width && row >= 0 && row < source.height;
      SUBTEXEL_UNROLL
      for (int c = 0; c < Channels; ++c)
        levels[c] = is_inside ? read(tile, column, row, c) : affine.fill[c];
    });
  }

  template <int Taps>
  static SUBTEXEL_DEVICE void interpolate_tile(const BlockTile<Affine>& tile) {
    const Affine& affine = tile.image.detail;
    make_tile<Channels>(tile, [&](int x, int y, int(&levels)[Channels]) {
      const TapPlaces<Taps> taps(affine, {tile.image.source.width, tile.image.source.height}, x, y);
      SUBTEXEL_UNROLL
      for (int c = 0; c < Channels; ++c) {
        const int level = interpolated<Taps>(taps.across, taps.down, [&](int row, int column) {
          return read(tile, taps.columns[column], taps.rows[row], c);
        });
        levels[c] = taps.is_inside ? level : affine.fill[c];
      }
    });
  }

  static SUBTEXEL_DEVICE int read(const BlockTile<Affine>& tile, int x, int y, int c) {
    return load<std::uint8_t>(tile.source() + y * tile.image.source.row_stride + x * Channels + c);
  }
};

template <int Channels>
struct BlurPass {
  static constexpr int kMaxThreads = kThreads;
  static constexpr int kMinBlocks = 5;
  static constexpr int kSharedBytes = tile_bytes(kWindowTilePixels, Channels);
  using Params = TiledParams<BoxPass>;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const BlockTile<BoxPass> tile(params);
    if (!tile.exists()) return;
    const Batch& source = tile.image.source;
    const BoxPass& box = tile.image.detail;
    const std::int64_t stride = box.is_vertical ? source.row_stride : Channels;
    const int last = (box.is_vertical ? source.height : source.width) - 1;
    make_tile<Channels>(tile, [&](int x, int y, int(&levels)[Channels]) {
      const int centre = box.is_vertical ? y : x;
      const std::uint8_t* line =
          tile.source() + (box.is_vertical ? x * Channels : y * source.row_stride);
      const auto add = [&](int tap, std::uint32_t(&sums)[Channels]) {
        const std::uint8_t* pixel = line + lesser(greater(centre + tap, 0), last) * stride;
        SUBTEXEL_UNROLL
        for (int c = 0; c < Channels; ++c) sums[c] += load<std::uint8_t>(pixel + c);
      };
      std::uint32_t inner[Channels] = {};
      std::uint32_t ends[Channels] = {};
      add(-box.radius - 1, ends);
      add(box.radius + 1, ends);
      for (int tap = -box.radius; tap <= box.radius; ++tap) add(tap, inner);
      SUBTEXEL_UNROLL
      for (int c = 0; c < Channels; ++c) levels[c] = box.mean(inner[c], ends[c]);
    });
  }
};

template <class Detail>
TiledImage<Detail> tiled(const StepEntry& entry, const Detail& detail) {
  return {entry.source, entry.target, PixelTiles(entry.target, kWindowTileWidth, kWindowTilePixels),
          detail};
}

}  // namespace

void transform_on_gpu(ContextState& state, const AugmentJob& job) {
  std::vector<TiledImage<Affine>> images;
  std::vector<int> indices;
  images.reserve(job.entries.size());
  for (const StepEntry& entry : job.entries) images.push_back(tiled(entry, Affine(entry, indices)));
  ParameterBuffer buffer(state);
  const Slot slot = buffer.add(indices);
  launch_tiles<TransformPixels>(state, buffer, images, [&](const auto&) { return buffer[slot]; });
}

void blur_on_gpu(ContextState& state, const AugmentJob& job) {
  std::vector<TiledImage<BoxPass>> images;
  images.reserve(job.entries.size());
  for (const StepEntry& entry : job.entries) images.push_back(tiled(entry, BoxPass(entry)));
  ParameterBuffer buffer(state);
  launch_tiles<BlurPass>(state, buffer, images, [](const auto&) { return nullptr; });
}

}  // namespace subtexel::detail::augmenting
