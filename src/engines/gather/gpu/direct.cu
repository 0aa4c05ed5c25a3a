// The direct gather kernels, which are the fast ones. A block computes one tile of the target, and
// each thread several of its pixels. If the bounding box of the tile's taps fits in shared memory,
// the tile is staged: the block copies the box there, and samples from the copy.
//
// Any other tile reads its taps from global memory. Its pixels whose taps cross a border are noted
// in a mask, and recomputed by an out-of-line function at the very end. A call anywhere else would
// spill the whole kernel's registers.
#include "engines/gather/gpu/readers.hpp"
#include "engines/gather/gpu/source_box.hpp"
#include "engines/gather/gpu/thread_pixels.hpp"
#include "gpu/launch.hpp"
#include "gpu/rows.hpp"

namespace subtexel::detail::gather {
namespace {

using namespace gpu;

/// Computes and stores one pixel whose taps cross a border. The definition reads its taps one after
/// the other, so a linear sample uses LoadedTaps where it can, which overlaps the loads. `Channels`
/// is 0 for the other filters.
template <class T, int Channels>
SUBTEXEL_DEVICE void gather_border_pixel(const DirectParams& params, const Tile& pixel) {
  const GatherJob& job = params.job;
  const Point point = point_of<GlobalReader>(job.coordinates, pixel.item, pixel.column, pixel.row);
  if constexpr (Channels != 0) {
    if (params.fill_is_element && fabs(point.x) < kNear && fabs(point.y) < kNear) {
      LoadedTaps<T, Channels, 2> taps;
      taps.fetch_bordered(job.source, job.origin(pixel.item), job.source.rounding(point.x),
                          job.source.rounding(point.y));
      return store_sample<T>(
          job, pixel,
          taps.is_special(params) ? taps.template finish_special<false>() : taps.finish());
    }
  }
  store_sample<T>(job, pixel, sample_anywhere<T>(job.source, job.origin(pixel.item), point));
}

/// Bit i of `pixels` is set if this thread's pixel i is to be recomputed.
template <class T, int Channels>
SUBTEXEL_OUT_OF_LINE void gather_border_pixels(const DirectParams& params, unsigned pixels) {
  const Batch& target = params.job.target;
  for (Tile pixel = params.tiling.first_pixel(); pixels != 0; pixels >>= 1) {
    if (pixel.column >= target.width || pixel.row >= target.height) return;
    if ((pixels & 1) != 0) gather_border_pixel<T, Channels>(params, pixel);
    pixel.column += params.tiling.pixel_step.x;
    pixel.row += params.tiling.pixel_step.y;
  }
}

template <class Taps>
class DirectGather {
 public:
  static constexpr int kMaxThreads = kThreads;
  static constexpr int kMinBlocks = 4;
  using AwaitsItself = void;
  using Params = DirectParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    if constexpr (Taps::kCanStage) {
      if (params.stage_bytes > 0 && run_staged(params)) return;
    }
    await_earlier_kernels();
    ThreadPixels<Taps, kInFlight, false> pixels(params);
    unsigned at_border = 0;  // a bit for each pixel
    SUBTEXEL_NO_UNROLL
    for (int done = 0; done < params.tiling.pixels_per_thread; done += kInFlight)
      at_border |= run_group(params, pixels, done) << done;
    // A neighbouring lane's word store may cover these pixels, and must come before their rewrite.
    sync_warp();
    constexpr int kLinearChannels = Taps::kTaps == 2 ? Taps::kChannels : 0;
    if (at_border != 0)
      gather_border_pixels<typename Taps::Element, kLinearChannels>(params, at_border);
  }

 private:
  // The pixels whose loads a thread issues together: as many as its registers can hold the taps of.
  static constexpr int kInFlight = sizeof(Taps) <= 24 ? 4 : (sizeof(Taps) <= 48 ? 2 : 1);
  static constexpr unsigned kAll = (1U << kInFlight) - 1;
  using Fixed = Rounding::Fixed;

  // Returns false, with no pixel written, if this tile cannot be staged.
  static SUBTEXEL_DEVICE bool run_staged(const Params& params) {
    // A thread computes this many pixels together, so that they share the loads of the matrix.
    constexpr int kGroup = greater(kInFlight, sizeof(Taps) <= 72 ? 2 : 1);
    using Box = SourceBox<typename Taps::Element, Taps::kChannels>;
    Box box;
    const typename Box::Outcome outcome = box.load(params, Taps::kTaps);
    if (outcome == Box::Outcome::refused) return false;
    ThreadPixels<Taps, kGroup, true> pixels(params);
    Sample samples[kGroup];
    int done = 0;
    if (outcome == Box::Outcome::only_fill) {
      await_earlier_kernels();
      SUBTEXEL_UNROLL
      for (Sample& sample : samples) sample = fill_of(params);
      SUBTEXEL_NO_UNROLL
      for (; done < pixels.existing(); done += kGroup) pixels.write(done, samples);
    }
    SUBTEXEL_NO_UNROLL
    for (; done < pixels.existing(); done += kGroup) {
      Point points[kGroup];
      pixels.find_points(done, points);
      Taps taps[kGroup];
      SUBTEXEL_UNROLL
      for (int i = 0; i < kGroup; ++i) {
        const Position x = position_of(params.job.source.rounding.fixed(points[i].x));
        const Position y = position_of(params.job.source.rounding.fixed(points[i].y));
        taps[i].fetch_from(box.offset_of(x.index, y.index), box.pitch(), x, y);
      }
      finish<true>(params, taps, samples);
      pixels.write(done, samples);
    }
    if constexpr (results_meet(Taps::kPixelBytes)) store_results(params);
    return true;
  }

  static SUBTEXEL_DEVICE void store_results(const Params& params) {
    const Batch& target = params.job.target;
    const Offset size = params.tiling.tile;
    const Tile tile = params.tiling.grid.tile();
    const Tile corner{tile.column * size.x, tile.row * size.y, tile.item};
    sync_block();
    store_rows({params.results_offset, params.result_pitch,
                lesser(size.x, target.width - corner.column) * Taps::kPixelBytes,
                lesser(size.y, target.height - corner.row)},
               params.result_chunks, address_of(target, corner), target.row_stride);
  }

  // Computes kInFlight pixels from global memory, starting at the thread's pixel `done`. Returns a
  // bit for each one that gather_border_pixels() must recompute.
  static SUBTEXEL_DEVICE unsigned run_group(const Params& params,
                                            ThreadPixels<Taps, kInFlight, false>& pixels,
                                            int done) {
    const SampleSource& source = params.job.source;
    Point points[kInFlight];
    pixels.find_points(done, points);
    Fixed xs[kInFlight];
    Fixed ys[kInFlight];
    bool all_inside = true;
    SUBTEXEL_UNROLL
    for (int i = 0; i < kInFlight; ++i) {
      xs[i] = source.rounding.fixed(points[i].x);
      ys[i] = source.rounding.fixed(points[i].y);
      xs[i].index -= taps_before(Taps::kTaps);
      ys[i].index -= taps_before(Taps::kTaps);
      all_inside &= is_inside(params, points[i], xs[i].index, ys[i].index);
    }
    unsigned fills = 0;
    unsigned at_border = 0;
    if (!all_inside) {
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInFlight; ++i) {
        if (source.border == Border::wrap) {
          xs[i].index = wrapped_once(xs[i].index, source.width);
          ys[i].index = wrapped_once(ys[i].index, source.height);
        }
        if (is_inside(params, points[i], xs[i].index, ys[i].index)) continue;
        const bool is_fill = sees_only_fill(source, Taps::kTaps, xs[i].index, ys[i].index);
        fills |= (is_fill ? 1U : 0U) << i;
        at_border |= (is_fill ? 0U : 1U) << i;
        // Redirects the taps to a valid place, so that the loads need no branches. The sample is
        // replaced later.
        xs[i].index = params.margin;
        ys[i].index = 0;
      }
    }
    Sample samples[kInFlight] = {};
    if (fills != kAll) {
      const std::uint8_t* origin = params.job.origin(pixels.item());
      Taps taps[kInFlight];
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInFlight; ++i)
        taps[i].fetch(params, origin, position_of(xs[i]), position_of(ys[i]));
      finish<false>(params, taps, samples);
    }
    if (fills != 0) {
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInFlight; ++i) {
        if ((fills >> i & 1) != 0) samples[i] = fill_of(params);
      }
    }
    pixels.write(done, samples);
    return at_border;
  }

  static SUBTEXEL_DEVICE Sample fill_of(const Params& params) {
    const float* fill = params.job.source.fill;
    return {{fill[0], fill[1], fill[2], fill[3]}};
  }

  static SUBTEXEL_DEVICE bool is_inside(const Params& params, Point point, int x, int y) {
    return (fabs(point.x) < kNear) & (fabs(point.y) < kNear) &
           (unsigned(x) - unsigned(params.margin) < unsigned(params.span.x)) &
           (unsigned(y) < unsigned(params.span.y));
  }

  // Computes fraction / 2^24 without a conversion. An integer n below 2^24, taken as the bits of a
  // float32, has the value n * 2^-149.
  static SUBTEXEL_DEVICE Position position_of(Fixed fixed) {
    return {fixed.index, float_with_bits(static_cast<unsigned>(fixed.fraction)) * 0x1p125F};
  }

  template <bool ToOwnType, int Count>
  static SUBTEXEL_DEVICE void finish(const Params& params, const Taps (&taps)[Count],
                                     Sample (&samples)[Count]) {
    if (Taps::is_special(params)) {
      SUBTEXEL_UNROLL
      for (int i = 0; i < Count; ++i) samples[i] = taps[i].template finish_special<ToOwnType>();
    } else {
      SUBTEXEL_UNROLL
      for (int i = 0; i < Count; ++i) samples[i] = taps[i].finish();
    }
  }
};

template <class T, int Channels>
void launch_for(Queue& queue, const DirectParams& params) {
  LaunchShape shape{params.tiling.grid.blocks(params.job.target.count()), kThreads};
  if constexpr (Channels != 3 && !std::is_same_v<T, Half>) {
    if (params.texture != 0)
      return launch<DirectGather<FilteredTexel<T, Channels>>>(queue, shape, params);
  }
  shape.shared_bytes = params.shared_bytes;
  const int taps = params.job.source.taps;
  if (taps == 1) return launch<DirectGather<LoadedTaps<T, Channels, 1>>>(queue, shape, params);
  if (taps == 2) return launch<DirectGather<LoadedTaps<T, Channels, 2>>>(queue, shape, params);
  if constexpr (has_direct_kernel<T>(Channels, 4)) {
    launch<DirectGather<LoadedTaps<T, Channels, 4>>>(queue, shape, params);
  } else {
    ruled_out();
  }
}

}  // namespace

void launch_direct(Queue& queue, const DirectParams& params) {
  with_element(params.job.source.type, [&](auto element) {
    with_channels(params.job.source.channels, [&](auto channels) {
      launch_for<decltype(element), decltype(channels)::value>(queue, params);
    });
  });
}

}  // namespace subtexel::detail::gather
