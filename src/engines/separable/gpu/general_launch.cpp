// From routes to the general kernels' parameters and tiles.
#include <bit>
#include <cmath>
#include <utility>

#include "engines/separable/gpu/general_plan.hpp"
#include "gpu/tuning.hpp"

namespace subtexel::detail::general {
namespace {

using gpu::Divisor;
using gpu::kChunkBytes;
using gpu::kWarpSize;

// The fastest kind of reader that can read this route.
SourceKind source_kind_of(const Route& route, const Load& load) {
  const CodedBatch& source = route.source;
  const bool swaps = load.conversion.swap;
  if (source.coding == Coding::yuv && load.channels == 3 && !route.is_transposed &&
      std::in_range<unsigned>(source.main.pixel_stride | source.chroma[0].sample_stride |
                              source.chroma[1].sample_stride)) {
    return SourceKind::yuv;
  }
  // PickedPixels steps through channels by one stride, which cannot swap red and blue but keep
  // alpha.
  if (!load.only_picks(source) || (load.channels == 4 && swaps)) return SourceKind::converted;
  const bool is_rgb = source.main.channels == 3 && !swaps;
  return is_rgb && source.main.packed_rows() ? SourceKind::packed_rgb : SourceKind::picked;
}

Route resolved(const Route& route) {
  if (route.source.coding != Coding::pixels) return route;
  const Batch input = route.input();
  return {{input}, {0, 0, input.width, input.height}, route.output()};
}

int alignment_of(const Batch& batch, int most) {
  if (!batch.packed_rows()) return 0;
  while (most > 1 && !rows_aligned(batch, most)) most /= 2;
  return most;
}

}  // namespace

bool has_tap_pairs(const Recipe& recipe) {
  return recipe.method == Method::opencv_linear ||
         (recipe.method == Method::fixed_point && recipe.filter == Filter::linear &&
          !recipe.antialias && !recipe.premultiply);
}

Kernel kernel_for(const Recipe& recipe, const Layout& layout) {
  const bool is_nearest = recipe.method == Method::nearest;
  if (is_nearest && layout.is_plain) return Kernel::nearest;
  if (has_tap_pairs(recipe) || (is_nearest && layout.type == Type::uint8)) return Kernel::pairs;
  if (recipe.method == Method::fixed_point) return Kernel::fixed;
  const bool has_two_taps =
      recipe.filter == Filter::linear &&
      (!recipe.antialias || std::max(recipe.x.ratio(), recipe.y.ratio()) <= 1);
  if (has_two_taps && layout.is_plain && layout.has_packed_rows && !recipe.premultiply &&
      !recipe.linear_light) {
    return Kernel::float_pairs;
  }
  return layout.only_picks ? Kernel::floating : Kernel::converting_float;
}

Launch::Launch(Kernel kernel, const ResizeJob& job, const Recipe& recipe) : kernel_(kernel) {
  params_.load = job.load;
  params_.store = job.store;
  params_.is_plain = job.is_plain;
  params_.is_opencvs = recipe.method == Method::opencv_linear;
  params_.premultiply = recipe.premultiply;
  params_.has_headroom = recipe.has_headroom;
  params_.linear_light = recipe.linear_light;
  params_.source_alignment = params_.target_alignment = kChunkBytes;
}

void Launch::add(const Route& route, const AxisFacts& x, const AxisFacts& y) {
  const Route& own = entries_.emplace_back(Entry{resolved(route), x.place, y.place, 0}).route;
  if (kernel_ == Kernel::floating || columns_.empty()) columns_.push_back(x);
  if (y.max_taps > longest_rows_.max_taps) longest_rows_ = y;
  size_ = {std::max(size_.width, x.place.size), std::max(size_.height, y.place.size)};
  params_.items += own.target.count();
  params_.source_kind = std::max(params_.source_kind, source_kind_of(own, params_.load));
  params_.source_alignment = alignment_of(own.source.main, params_.source_alignment);
  params_.target_alignment = alignment_of(own.target, params_.target_alignment);
  params_.long_windows |= std::max(x.max_taps, y.max_taps) > kTapsPerBlock;
}

void Launch::set_grid(int columns, int rows) {
  params_.tile_width = Divisor(columns);
  params_.tile_height = rows;
  params_.grid = {Divisor(divide_up(size_.width, columns)), Divisor(divide_up(size_.height, rows))};
}

// Pixels move in the widest units that their size and alignment allow.
void Launch::choose_units() {
  const Batch& target = entries_.front().route.target;
  const int alignment = std::min({params_.source_alignment, params_.target_alignment, 8,
                                  1 << std::countr_zero(unsigned(target.pixel_size()))});
  params_.unit_bytes = std::max(alignment, target.element_size);
  params_.units_in_store = params_.target_alignment >= 4 ? std::max(4 / params_.unit_bytes, 1) : 1;
  params_.units_in_pixel = Divisor(target.pixel_size() / params_.unit_bytes);
  size_.width *= params_.units_in_pixel.value();
  set_grid(kWarpSize * params_.units_in_store, kNearestRows);
}

// Makes a warp's tile taller as long as the GPU still gets several waves of warps, and the source
// under all resident warps stays in the L2 cache. A tile must have at most 32 rows, since each lane
// loads one row's taps.
void Launch::choose_pair_rows(const gpu::Limits& limits) {
  constexpr int kEnoughWarps = 96;  // for each multiprocessor
  set_grid(kWarpSize, kPairRows);
  const double bytes_in_turn =
      kWarpSize * columns_.front().ratio * kPairRows * longest_rows_.ratio * params_.load.channels;
  const auto warps = static_cast<double>(params_.grid.blocks(params_.items));
  const double turns = std::min(warps / (kEnoughWarps * limits.multiprocessors),
                                gpu::tuning_for(limits).pair_tile_bytes / bytes_in_turn);
  set_grid(kWarpSize, kPairRows * static_cast<int>(std::clamp(turns, 1.0, 4.0)));
  look_ahead(limits);
}

void Launch::choose_float_pair_rows(const gpu::Limits& limits) {
  constexpr int kEnoughWarps = 64;  // for each multiprocessor
  params_.units_in_pixel = Divisor(entries_.front().route.target.channels);
  size_.width *= params_.units_in_pixel.value();
  set_grid(kWarpSize * kFloatPairColumns, 1);
  const std::int64_t rows =
      params_.grid.blocks(params_.items) / (kEnoughWarps * limits.multiprocessors);
  set_grid(kWarpSize * kFloatPairColumns, static_cast<int>(std::clamp<std::int64_t>(rows, 2, 32)));
  look_ahead(limits);
}

// Sets up the prefetch of the source into L2, which only pays if the filter skips no rows.
void Launch::look_ahead(const gpu::Limits& limits) {
  if (entries_.size() > 1 || longest_rows_.ratio > longest_rows_.max_taps) return;
  const Route& route = entries_.front().route;
  if (route.source.coding != Coding::pixels) return;
  params_.lookahead = {route.source.main, divide_up(params_.grid.blocks(params_.items), kPairWarps),
                       gpu::tuning_for(limits).lookahead_bytes};
}

// Long windows get narrow tiles, so that a small output still has many blocks. If the vertical
// windows skip source rows, tiles are one row tall, since a taller one would filter those rows too.
void Launch::choose_fixed_tiles() {
  const bool skips_rows = longest_rows_.ratio > longest_rows_.max_taps;
  const int widest = skips_rows ? kThreads / 2 : (columns_.front().max_taps > 64 ? 4 : kWarpSize);
  const int width = std::min(widest, static_cast<int>(std::bit_ceil(unsigned(size_.width))));
  set_grid(width, skips_rows ? 1 : kThreads / width);
}

void Launch::choose_strips(const gpu::Limits& limits) {
  const int channels = entries_.front().route.source.main.channels;
  // Neighbouring strips both filter the columns that they share, so a strip spans several windows.
  constexpr int kWindowsInStrip = 6;
  int strips = 1;
  int threads = kWarpSize;
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    const AxisFacts& x = columns_[index];
    const double wanted = std::max<double>(kWindowsInStrip * x.breadth * channels,
                                           gpu::tuning_for(limits).float_strip_threads * kQuad);
    const double room = params_.long_windows ? wanted : std::min<double>(wanted, kThreads * kQuad);
    const int most_pixels = (params_.long_windows ? kThreads : kThreads * kQuad) / channels;
    const double fitting = ((room - kQuad) / channels - x.breadth) / x.ratio + 1;
    const int widest = static_cast<int>(std::clamp<double>(fitting, 1, most_pixels));
    const int own_strips = divide_up(x.place.size, widest);
    const int width = entries_[index].strip_width = divide_up(x.place.size, own_strips);
    const double quads = (((width - 1) * x.ratio + x.breadth) * channels + kQuad) / kQuad;
    const int for_outputs = params_.long_windows ? width * channels : width * channels / 8;
    threads = std::max(
        {threads, static_cast<int>(std::min<double>(std::ceil(quads), kThreads)), for_outputs});
    strips = std::max(strips, own_strips);
  }
  params_.threads = round_up(threads, kWarpSize);
  params_.units_in_pixel = Divisor(channels);
  // When there are many groups that each read few rows, a block takes two of them, which halves the
  // cost of starting blocks.
  const int groups = divide_up(size_.height, kRowsInGroup);
  const bool are_short = kRowsInGroup * longest_rows_.ratio + longest_rows_.max_taps <= 8;
  const bool are_many = params_.items * strips * groups > std::int64_t{32} * limits.multiprocessors;
  const int band = are_short && are_many ? 2 : 1;
  params_.tile_height = band * kRowsInGroup;
  params_.grid = {Divisor(strips), Divisor(divide_up(groups, band))};
}

void Launch::upload(const gpu::Limits& limits, ParameterBuffer& buffer) {
  params_.planes = Divisor(entries_.front().route.target.planes);
  switch (kernel_) {
    case Kernel::nearest: choose_units(); break;
    case Kernel::pairs: choose_pair_rows(limits); break;
    case Kernel::fixed: choose_fixed_tiles(); break;
    case Kernel::float_pairs: choose_float_pair_rows(limits); break;
    case Kernel::floating: choose_strips(limits); break;
    case Kernel::converting_float: set_grid(kWarpSize, kThreads / kWarpSize); break;
  }
  params_.images = buffer.upload_with_list<Entry>(entries_);
}

void Launch::run(gpu::Queue& queue, const std::byte* tables, bool tables_are_fresh) {
  params_.tables = tables;
  params_.tables_are_fresh = tables_are_fresh;
  switch (kernel_) {
    case Kernel::nearest: return launch_nearest(queue, params_);
    case Kernel::pairs: return launch_pairs(queue, params_);
    case Kernel::fixed: return launch_fixed(queue, params_);
    case Kernel::float_pairs: return launch_float_pairs(queue, params_);
    case Kernel::floating: return launch_floating(queue, params_);
    case Kernel::converting_float: return launch_converting_float(queue, params_);
  }
}

}  // namespace subtexel::detail::general
