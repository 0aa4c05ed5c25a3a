#include "subtexel/histogram.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "base/option_limits.hpp"
#include "call/channels.hpp"
#include "call/checks.hpp"
#include "call/companions.hpp"
#include "call/filter_checks.hpp"
#include "call/groups.hpp"
#include "call/packed_rows.hpp"
#include "engines/histogram/job.hpp"

namespace subtexel {
namespace detail {
namespace {

Bins bins_for(Type type, int count, std::optional<Domain> range) {
  const TypeTraits traits = traits_of(type);
  const auto [first, last] =
      range.value_or(traits.is_integer ? Domain{traits.lowest, traits.highest + 1} : Domain{0, 1});
  const Bins bins(first, last, count);
  if (first < last && std::isfinite(bins.width) && std::isfinite(bins.scale)) return bins;
  reject("histogram: range=({}, {}) holds nothing; give two finite ends, the lower one first",
         first, last);
}

void check_counts_view(const ImageView& source, const ImageView& counts,
                       std::optional<Domain> range) {
  check_countable("histogram", source);
  check_output_type("histogram", counts, Type::int64);
  check_between("histogram", "bins", counts.width(), 1, kMaxBins);
  if (counts.height() != source.channels() || counts.channels() != 1) {
    reject("histogram: the output is {}; give one channel, with a row for each of the image's {}",
           describe(counts.shape()), source.channels());
  }
  bins_for(source.type(), counts.width(), range);
}

// Bytes have a faster kernel, which counts each level. Those counts are then added up by bin.
void count_run(ContextState& state, const Run& run, const Batch& masks,
               std::optional<Domain> range) {
  const Batch& images = run.source;
  const Bins bins = bins_for(images.type, run.target.width, range);
  const Counting bytes{
      images.channels == 3 && images.packed_rows() ? images : split_channels(images), false};
  const bool by_level =
      images.type == Type::uint8 && masks.data == nullptr && bytes.images.packed_rows();
  const Scratch memory(state, static_cast<std::size_t>(4 * images.count() * images.channels *
                                                       (by_level ? kLevels : bins.count)));
  auto* counts = reinterpret_cast<std::uint32_t*>(memory.data());
  if (by_level) {
    run_job(state, HistogramJob{{&bytes, 1}, counts});
  } else {
    run_job(state, BinningJob{split_channels(images), Mask(masks), bins, counts});
  }
  run_job(state, TallyJob{counts, by_level, bins, run.target});
}

void check_clahe(const ImageView& source, const ClaheOptions& options) {
  check_pixel_type("clahe", source.type());
  check_countable("clahe", source);
  const int most = source.type() == Type::uint8 ? 1 << 18 : 1 << 12;
  if (std::int64_t{options.tiles.width} * options.tiles.height <= most) return;
  reject("clahe: tiles=({}, {}) is too many for {}; give at most {} in all", options.tiles.width,
         options.tiles.height, name_of(source.type()), most);
}

// Fills the columns of `padded` from `width` on by mirroring the first `width`, as reflect101 does.
void mirror_columns(ContextState& state, const Batch& padded, int width) {
  for (int done = width; done < padded.width;) {
    const int count = std::clamp(width - 1, 1, padded.width - done);
    const int end = std::max(done - 1, 1);
    const Batch mirrored =
        flipped_horizontally(cropped(padded, {end - count, 0, end, padded.height}));
    run_job(state, ConvertJob{mirrored, cropped(padded, {done, 0, done + count, padded.height})});
    done += count;
  }
}

// Pads as OpenCV does. Unless the numbers of tiles divide both sides, each side grows to the next
// multiple above it, so a side that was already divisible gains a pixel for each tile.
void equalise_levels(ContextState& state, const Run& run, const ClaheOptions& options) {
  const Batch& source = run.source;
  const Window tiles = options.tiles;
  Batch padded = source;
  if (source.width % tiles.width != 0 || source.height % tiles.height != 0) {
    padded.width += tiles.width - source.width % tiles.width;
    padded.height += tiles.height - source.height % tiles.height;
  }
  const std::int64_t item_bytes = source.row_stride * source.height;
  const bool items_follow =
      (source.planes == 1 || source.plane_stride == item_bytes) &&
      (source.images == 1 || source.image_stride == item_bytes * source.planes);
  std::optional<Temporary> copy;
  if (padded.width != source.width || !items_follow) {
    padded = copy.emplace(state, padded).batch();
    run_job(state, ConvertJob{source, cropped(padded, {0, 0, source.width, source.height})});
    mirror_columns(state, cropped(padded, {0, 0, padded.width, source.height}), source.width);
    mirror_columns(state, transposed(padded), source.height);
  }
  run_job(state, ClaheJob{source, run.target, padded, tiles, options.clip});
}

// Floats are converted to uint16, equalised, and converted back.
void equalise(ContextState& state, const Run& planes, const ClaheOptions& options) {
  if (traits_of(planes.source.type).is_integer) {
    return with_packed_rows(state, planes,
                            [&](const Run& packed) { equalise_levels(state, packed, options); });
  }
  const Temporary before(state, with_type(planes.source, Type::uint16));
  const Temporary after(state, before.batch());
  run_job(state, ConvertJob{planes.source, before.batch()});
  equalise_levels(state, {before.batch(), after.batch()}, options);
  run_job(state, ConvertJob{after.batch(), planes.target});
}

}  // namespace
}  // namespace detail

using namespace detail;

void histogram(Context& context, const ImageView& source, const ImageView& counts,
               const HistogramOptions& options) {
  histogram(context, {&source, 1}, {&counts, 1}, options);
}

void histogram(Context& context, Views sources, Views counts, const HistogramOptions& options) {
  ContextState& state = ContextState::of(context);
  check_filter_views("histogram", state, sources, counts);
  for (std::size_t index = 0; index < sources.size(); ++index)
    check_counts_view(sources[index], counts[index], options.range);
  check_companions("histogram", state, "mask", options.masks, sources, counts);
  for (const ImageView& mask : options.masks) check_one_channel("histogram", "mask", mask);
  for_each_run_with(state, sources, counts, options.masks, [&](const Run& run, const Batch& masks) {
    count_run(state, run, masks, options.range);
  });
}

void clahe(Context& context, const ImageView& source, const ImageView& target,
           const ClaheOptions& options) {
  clahe(context, {&source, 1}, {&target, 1}, options);
}

void clahe(Context& context, Views sources, Views targets, const ClaheOptions& options) {
  constexpr int kMostTiles = 4096;  // along a side
  ContextState& state = ContextState::of(context);
  if (!(options.clip >= 0))
    reject("clahe: clip={} is out of range; give a number above 0, or 0 for no limit",
           options.clip);
  for (const int count : {options.tiles.width, options.tiles.height})
    check_between("clahe", "tiles", count, 1, kMostTiles);
  check_filter("clahe", state, sources, targets, {1, Border::reflect101, 0}, TargetType::same);
  for (const ImageView& source : sources) check_clahe(source, options);
  for_each_run(state, sources, targets, [&](const Run& run) {
    // For each level, a tile stores a count and an entry of its tone curve.
    const std::int64_t tile_bytes = run.source.type == Type::uint8 ? 8 << 8 : 6 << 16;
    for_each_group(state, run,
                   tile_bytes * options.tiles.width * options.tiles.height * run.source.channels,
                   [&](const Run& part) { equalise(state, split_channels(part), options); });
  });
}

}  // namespace subtexel
