// The bilateral filter on the GPU. For bytes without a guide or holes, a block owns a 32x32 tile,
// and keeps each pixel under it as one word in shared memory. One instruction then gives a colour
// distance, the sum of the bytes' absolute differences, whose weight is in a table there too. A
// thread computes four pixels of a column, which share each tap's load and conversion to float.
// Other cases, and very large windows, use a thread for each pixel and no shared memory.
#include "engines/stencil/bilateral.hpp"
#include "engines/stencil/gpu/borders.hpp"
#include "engines/stencil/kernels.hpp"
#include "gpu/memory.hpp"
#include "gpu/pixel_stages.hpp"

namespace subtexel::detail {
namespace stencil {
namespace {

using namespace gpu;

constexpr int kByteTileSide = 32;
constexpr int kMostByteRadius = 24;

struct ByteBilateralParams {
  StencilJob job;
  Falloff colour;
  Falloff space;
  TileGrid tiles;
  Divisor side;      ///< of a tile with its margin
  Divisor diameter;  ///< of the window
};

/// Shared memory holds the weight of each colour distance, then the spatial weights column by
/// column, and then the pixels.
template <int Channels>
struct ByteBilateral {
  static constexpr int kRows = 4;
  static constexpr int kMaxThreads = kByteTileSide * kByteTileSide / kRows;
  static constexpr int kMinBlocks = 4;
  static constexpr int kDistances = 255 * Channels + 1;
  static constexpr int kSpatial = 4 * kDistances;
  using Params = ByteBilateralParams;

  static SUBTEXEL_SHARED int pixels_offset(int diameter) {
    return kSpatial + 4 * diameter * diameter;
  }

  struct Tap {
    std::uint32_t word;
    float values[Channels];
  };

  struct Sums {
    std::uint32_t centre;
    float weights;
    float values[Channels];
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const Tile tile = params.tiles.tile();
    fill_shared(params, tile);
    sync_block();
    const int diameter = params.diameter.value();
    const int radius = diameter / 2;
    const int pitch = 4 * params.side.value();
    const int centre = pixels_offset(diameter) + (warp_index() * kRows + radius) * pitch +
                       4 * (lane_index() + radius);
    Sums sums[kRows] = {};
    SUBTEXEL_UNROLL
    for (int row = 0; row < kRows; ++row)
      sums[row].centre = load_shared<std::uint32_t>(centre + row * pitch);
    SUBTEXEL_NO_UNROLL
    for (int dx = -radius; dx <= radius; ++dx) {
      const int reach = disc_reach(radius, dx);
      add_column(centre + 4 * dx - reach * pitch, pitch,
                 kSpatial + 4 * ((dx + radius) * diameter + radius - reach), 2 * reach + 1, sums);
    }
    const Batch& target = params.job.target;
    const int x = tile.column * kByteTileSide + lane_index();
    const int y = tile.row * kByteTileSide + warp_index() * kRows;
    std::uint8_t* pixel = address_of(target, {x, y, tile.item});
    SUBTEXEL_UNROLL
    for (int row = 0; row < kRows; ++row, pixel += target.row_stride) {
      if (x >= target.width || y + row >= target.height) break;
      SUBTEXEL_UNROLL
      for (int c = 0; c < Channels; ++c)
        store(pixel + c, round_to_byte(sums[row].values[c] / sums[row].weights));
    }
  }

  static SUBTEXEL_DEVICE void fill_shared(const Params& params, const Tile& tile) {
    const StencilJob& job = params.job;
    const int diameter = params.diameter.value();
    for (int distance = thread_index(); distance < kDistances; distance += kMaxThreads)
      store_shared(4 * distance, params.colour(to_float(distance * distance)));
    for (int tap = thread_index(); tap < diameter * diameter; tap += kMaxThreads) {
      const auto [column, row] = params.diameter.divide(tap);
      const int dx = column - diameter / 2;
      const int dy = row - diameter / 2;
      store_shared(kSpatial + 4 * tap, params.space(to_float(dx * dx + dy * dy)));
    }
    const int side = params.side.value();
    const std::uint8_t* origin = job.source.origin(tile.item);
    // A thread stays in one column, so that it applies the horizontal border rule only once.
    const int rows_at_once = params.side.divide(kMaxThreads).quotient;
    const auto [top, column] = params.side.divide(thread_index());
    if (top >= rows_at_once) return;
    origin += column_at(job, tile.column * kByteTileSide, column) * Channels;
    for (int row = top; row < side; row += rows_at_once) {
      const std::uint8_t* pixel =
          origin + row_at(job, tile.row * kByteTileSide, row) * job.source.row_stride;
      std::uint32_t word = 0;
      SUBTEXEL_UNROLL
      for (int c = 0; c < Channels; ++c) word |= std::uint32_t{load_at(pixel, c)} << 8 * c;
      store_shared(pixels_offset(diameter) + 4 * (row * side + column), word);
    }
  }

  // Adds one column of the disc, of `count` taps, to the thread's four pixels. `taps` is a ring of
  // the four source pixels in use. Unrolling by four makes its indices constants, so that it stays
  // in registers and nothing is moved.
  static SUBTEXEL_DEVICE void add_column(int place, int pitch, int spatial, int count,
                                         Sums (&sums)[kRows]) {
    Tap taps[kRows];
    const auto fetch = [&](Tap& tap) {
      tap.word = load_shared<std::uint32_t>(place);
      place += pitch;
      SUBTEXEL_UNROLL
      for (int c = 0; c < Channels; ++c) tap.values[c] = byte_as_float(tap.word, c);
    };
    SUBTEXEL_UNROLL
    for (int row = 0; row + 1 < kRows; ++row) fetch(taps[row]);
    SUBTEXEL_NO_UNROLL
    for (; count > 0; count -= kRows, spatial += 4 * kRows) {
      SUBTEXEL_UNROLL
      for (int step = 0; step < kRows; ++step) {
        if (step >= count) break;
        fetch(taps[(step + kRows - 1) % kRows]);
        const auto factor = load_shared<float>(spatial + 4 * step);
        SUBTEXEL_UNROLL
        for (int row = 0; row < kRows; ++row) add(taps[(step + row) % kRows], factor, sums[row]);
      }
    }
  }

  static SUBTEXEL_DEVICE void add(const Tap& tap, float spatial, Sums& sums) {
    const auto distance = static_cast<int>(sum_of_byte_distances(tap.word, sums.centre));
    const float weight = spatial * load_shared<float>(4 * distance);
    sums.weights += weight;
    SUBTEXEL_UNROLL
    for (int c = 0; c < Channels; ++c) sums.values[c] = fmaf(weight, tap.values[c], sums.values[c]);
  }
};

/// One pixel of the filter, for any type, window, guide and holes. It reads its taps from global
/// memory, and relies on the L1 cache.
template <class T>
struct AnyBilateral {
  SUBTEXEL_DEVICE void operator()(PixelIndex at) const {
    const auto value_of = [&](PixelIndex tap, int c) {
      return to_float(element_at<T>(job.source, tap, c));
    };
    if (filter.has_holes) {
      BilateralHoleSum sum;
      for_each_tap(at, [&](PixelIndex tap, float weight, float spatial) {
        sum.add(weight, filter.is_guided() ? weight : spatial, value_of(tap, 0), filter.hole);
      });
      element_at<T>(job.target, at) = sum.mean<T>(value_of(at, 0), filter.is_guided(), filter.hole);
      return;
    }
    float centres[4] = {};
    float sums[4] = {};
    float total = 0;
    for_each_channel(job.source, [&](int c) { centres[c] = value_of(at, c); });
    for_each_tap(at, [&](PixelIndex tap, float weight, float /*spatial*/) {
      total += weight;
      for_each_channel(job.source, [&](int c) {
        sums[c] =
            add_bilateral_tap<T>(sums[c], weight, value_of(tap, c), bilateral_base<T>(centres[c]));
      });
    });
    for_each_channel(job.source, [&](int c) {
      element_at<T>(job.target, at, c) = bilateral_mean<T>(sums[c], total, centres[c]);
    });
  }

  template <class Visit>
  static SUBTEXEL_DEVICE void for_each_channel(const Batch& images, const Visit& visit) {
    SUBTEXEL_UNROLL
    for (int c = 0; c < 4; ++c) {
      if (c < images.channels) visit(c);
    }
  }

  template <class Visit>
  SUBTEXEL_DEVICE void for_each_tap(PixelIndex at, const Visit& visit) const {
    const int radius = job.size.width / 2;
    float centres[4] = {};
    for_each_channel(guide, [&](int c) { centres[c] = value_at(guide, at, c); });
    for (int dx = -radius; dx <= radius; ++dx) {
      const int x = column_at(job, at.x, radius + dx);
      const int reach = disc_reach(radius, dx);
      SUBTEXEL_NO_UNROLL
      for (int dy = -reach; dy <= reach; ++dy) {
        const PixelIndex tap{x, row_at(job, at.y, radius + dy), at.item};
        float distance = 0;
        for_each_channel(guide,
                         [&](int c) { distance += fabsf(value_at(guide, tap, c) - centres[c]); });
        const float spatial = space(to_float(dx * dx + dy * dy));
        visit(tap, spatial * colour(distance * distance), spatial);
      }
    }
  }

  StencilJob job;
  Bilateral filter;
  Batch guide;  ///< the filter's, or the source
  Falloff colour;
  Falloff space;
};

}  // namespace
}  // namespace stencil

void bilateral_on_gpu(ContextState& state, const StencilJob& job, const Bilateral& filter) {
  using namespace stencil;
  const Falloff colour(filter.sigma_colour);
  const Falloff space(filter.sigma_space);
  const int diameter = job.size.width;
  if (job.source.type != Type::uint8 || filter.is_guided() || filter.has_holes ||
      diameter / 2 > kMostByteRadius) {
    return with_element<TypeSet::filter>(job.source.type, [&](auto element) {
      launch_for_each_pixel(
          state.queue(), job.target,
          AnyBilateral<decltype(element)>{
              job, filter, filter.is_guided() ? filter.guide : job.source, colour, space});
    });
  }
  const int side = kByteTileSide + diameter - 1;
  const TileGrid tiles{Divisor(divide_up(job.target.width, kByteTileSide)),
                       Divisor(divide_up(job.target.height, kByteTileSide))};
  with_channels(job.source.channels, [&](auto channels) {
    using Kernel = ByteBilateral<decltype(channels)::value>;
    launch<Kernel>(state.queue(),
                   {tiles.blocks(job.target.count()), Kernel::kMaxThreads,
                    Kernel::pixels_offset(diameter) + 4 * side * side},
                   {job, colour, space, tiles, Divisor(side), Divisor(diameter)});
  });
}

}  // namespace subtexel::detail
