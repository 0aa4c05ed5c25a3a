// The floating-point resize.
//
// A block owns a strip of output columns, and makes its rows in groups of four. In the vertical
// pass (float_down.hpp), each thread takes four source elements down the rows under a group. Where
// the windows overlap, it reads and converts each element once for all four output rows. The sums
// go to shared memory. In the horizontal pass, each thread filters one output element at a time,
// again for all four rows.
#include "base/colour.hpp"
#include "engines/separable/gpu/float_down.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::general {
namespace {

using namespace gpu;

/// Writes the block's FloatFacts. All lanes of one warp call this. A list's grid is sized for its
/// largest picture, so a block may lie outside its own picture. It then gets an empty band.
SUBTEXEL_DEVICE void find_float_facts(const Params& params) {
  if (lane_index() > 0) return;
  const Tile tile = params.grid.tile();
  const Item item(params, tile.item);
  const Entry& entry = item.entry;
  const int left = tile.column * entry.strip_width;
  const int right = lesser(left + entry.strip_width, entry.x.size);
  const int top = tile.row * params.tile_height;
  const auto put = [](std::size_t offset, const auto& fact) {
    store_shared(kFactsOffset + static_cast<int>(offset), fact);
  };
  put(offsetof(FloatFacts, down),
      FloatFacts::Down{
          reinterpret_cast<const RowGroup*>(params.tables + entry.y.windows) + top / kRowsInGroup,
          reinterpret_cast<const RowWeights*>(params.tables + entry.y.weights), top,
          left < right ? lesser(top + params.tile_height, entry.y.size) : 0});
  if (left >= right) return;
  const int channels = params.units_in_pixel.value();
  const AxisTable<std::int32_t> across = entry.x.in(params.tables);
  const Interval columns = across.footprint(left, right);
  const Batch& source = entry.route.source.main;
  const Batch& target = entry.route.target;
  put(offsetof(FloatFacts, source),
      FloatFacts::Source{item.origin(source), source.row_stride, source.pixel_stride,
                         source.channel_stride, columns.first * channels & -kQuad,
                         columns.end() * channels, source.width * channels - 1});
  put(offsetof(FloatFacts, across),
      FloatFacts::Across{across.windows + left,
                         reinterpret_cast<const float*>(across.weights) + left, across.size,
                         (right - left) * channels});
  put(offsetof(FloatFacts, target),
      FloatFacts::Target{item.origin(target) + left * target.pixel_stride, target.row_stride,
                         target.pixel_stride, target.channel_stride});
}

/// With `Long` windows, a strip has at most one output element for each thread, and its source
/// columns may take several vertical passes, called segments. Otherwise one segment covers them,
/// with at most a quad for each thread.
template <class T, bool Plain, bool Long>
class FloatResize {
 public:
  static constexpr int kMaxThreads = kThreads;
  static constexpr int kMinBlocks = Long ? 2 : 4;
  using AwaitsItself = void;
  using Params = general::Params;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    if (warp_index() == 0) find_float_facts(params);
    if constexpr (!Plain && sizeof(T) == 1) {
      SUBTEXEL_NO_UNROLL
      for (int byte = thread_index(); params.linear_light && byte < 256; byte += block_threads())
        store_shared(byte * 4, decode_light<T>(static_cast<float>(byte)));
    }
    sync_block();
    FloatFacts::Down down = SUBTEXEL_FLOAT_FACT(down);
    if (down.top >= down.bottom) return;
    // A group that shares its rows has enough loads in flight without this.
    if (!Long && load_at(down.groups, 0).shares_rows == 0) prefetch_rows(params, down.groups);
    await_earlier_kernels();
    SUBTEXEL_NO_UNROLL
    for (; down.top < down.bottom; down.top += kRowsInGroup, ++down.groups) {
      const RowGroup group = load_at(down.groups, 0);
      if (!Long && down.top + kRowsInGroup < down.bottom) prefetch_rows(params, down.groups + 1);
      run_group(params, group, down.weights + group.weights, {down.top, down.bottom - down.top});
    }
  }

 private:
  using Down = QuadFilter<T, Plain, Long>;
  using Sums = FloatSums<kRowsInGroup, Long>;

  // Makes one group of output rows. `rows` runs from the group's first row to the end of the band.
  static SUBTEXEL_DEVICE void run_group(const Params& params, const RowGroup& group,
                                        const RowWeights* weights, Interval rows) {
    const FloatFacts::Source source = SUBTEXEL_FLOAT_FACT(source);
    const int length = block_threads() * kQuad;
    const auto go_down = [&](int first) {
      Down::run(params, first, group, weights);
      sync_block();
    };
    if constexpr (Long) {
      Sums sums;
      SUBTEXEL_NO_UNROLL
      for (int first = source.first_element; first < source.end_element; first += length) {
        go_down(first);
        add_columns(params, SUBTEXEL_FLOAT_FACT(across), thread_index(), {first, length}, sums);
        sync_block();
      }
      store_element(params, target_at(rows.first), SUBTEXEL_FLOAT_FACT(across).outputs,
                    thread_index(), rows.count, sums);
    } else {
      go_down(source.first_element);
      const FloatFacts::Across across = SUBTEXEL_FLOAT_FACT(across);
      const FloatFacts::Target target = target_at(rows.first);
      // All lanes of a warp stay in the loop together, since store_element() shuffles alpha.
      SUBTEXEL_NO_UNROLL
      for (int first = warp_index() * kWarpSize; first < across.outputs; first += block_threads()) {
        Sums sums;
        add_columns(params, across, first + lane_index(), {source.first_element, length}, sums);
        store_element(params, target, across.outputs, first + lane_index(), rows.count, sums);
      }
      if (rows.count > kRowsInGroup) sync_block();
    }
  }

  static SUBTEXEL_DEVICE FloatFacts::Target target_at(int y) {
    FloatFacts::Target target = SUBTEXEL_FLOAT_FACT(target);
    target.first += unsigned(y) * target.row_stride;
    return target;
  }

  // Prefetches a group's source rows. The threads whose quads share a cache line take its rows in
  // turn. Groups whose windows skip rows are left out, since unused rows would be fetched too.
  static SUBTEXEL_DEVICE void prefetch_rows(const Params& params, const RowGroup* next) {
    constexpr int kInLine = 128 / sizeof(T);
    constexpr int kThreadsInLine = kInLine / kQuad;
    const FloatFacts::Source source = SUBTEXEL_FLOAT_FACT(source);
    const RowGroup group = load_at(next, 0);
    const int element = source.first_element + (thread_index() & -kThreadsInLine) * kQuad;
    if (params.source_alignment == 0 || element >= source.end_element ||
        group.last - group.firsts.at[0] > kRowsInGroup * group.taps) {
      return;
    }
    SUBTEXEL_NO_UNROLL
    for (int row = group.firsts.at[0] + (thread_index() & (kThreadsInLine - 1)); row <= group.last;
         row += kThreadsInLine) {
      prefetch_line(source.origin + unsigned(row) * source.row_stride +
                    unsigned(element) * sizeof(T));
    }
  }

  // The horizontal pass for element `output` of the strip: adds those of its taps that lie in
  // `segment`. An `output` past the strip's end is clamped, so that its reads stay in bounds.
  static SUBTEXEL_DEVICE void add_columns(const Params& params, const FloatFacts::Across& across,
                                          int output, Interval segment, Sums& sums) {
    const int channels = params.units_in_pixel.value();
    const auto [x, c] = params.units_in_pixel.divide(lesser(output, across.outputs - 1));
    const Interval window = load_at(across.windows, x);
    int element = window.first * channels + c - segment.first;
    int tap = 0;
    int end = window.count;
    if constexpr (Long) {
      const auto taps_before = [&](int place) {
        return params.units_in_pixel.divide(greater(place - element, 0) + channels - 1).quotient;
      };
      tap = taps_before(0);
      end = output < across.outputs ? lesser(end, taps_before(segment.count)) : 0;
      element += tap * channels;
      if (tap >= end) return;
    }
    const float* weights = across.weights + (std::int64_t{tap} * across.weights_in_tap + x);
    // Source pixels evict the weights from the L1 cache, so several weights are loaded at once to
    // hide the latency.
    constexpr int kInFlight = 4;
    SUBTEXEL_NO_UNROLL
    do {
      const int left = end - tap;
      float read[kInFlight] = {};
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInFlight; ++i, weights += unsigned(across.weights_in_tap)) {
        if (i == 0 || i < left) read[i] = load<float>(weights);
      }
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInFlight; ++i) {
        if (i > 0 && i >= left) continue;
        const auto column = load_shared<RowWeights>(offset_of_sums(element));
        SUBTEXEL_UNROLL
        for (int row = 0; row < kRowsInGroup; ++row)
          sums.block[row] = fmaf(read[i], column.at[row], sums.block[row]);
        sums.after(++tap);
        element += channels;
      }
    } while (tap < end);
  }

  // Finishes and stores one output element in each of the group's rows. All lanes call this, since
  // colours get their alpha by a shuffle.
  static SUBTEXEL_DEVICE void store_element(const Params& params, const FloatFacts::Target& target,
                                            int outputs, int output, int rows, const Sums& sums) {
    const auto [x, c] = params.units_in_pixel.divide(output);
    const int last = params.units_in_pixel.value() - 1;
    T elements[kRowsInGroup];
    SUBTEXEL_UNROLL
    for (int row = 0; row < kRowsInGroup; ++row) {
      float value = sums.total(row) * Down::kResultScale;
      if (std::is_same_v<T, float> && params.has_headroom) value = without_headroom(value);
      if constexpr (!Plain) {
        const bool is_colour = !params.premultiply || c < last;
        const float alpha = float_with_bits(from_lane(bits_of(value), lane_index() | last));
        if (params.premultiply && is_colour) value = unpremultiply(value, alpha);
        if (params.linear_light && is_colour) value = encode_light<T>(value);
      }
      elements[row] = from_float<T>(value);
    }
    if (output >= outputs) return;
    const auto store_rows = [&](std::uint8_t* to, const auto& finish) {
      SUBTEXEL_UNROLL
      for (int row = 0; row < kRowsInGroup; ++row, to += target.row_stride) {
        if (row == 0 || row < rows) store(to, finish(elements[row]));
      }
    };
    const auto unchanged = [](T element) { return element; };
    if (params.is_plain && params.target_alignment > 0)
      return store_rows(target.first + unsigned(output) * sizeof(T), unchanged);
    const Batch& like = params.images.first.route.target;
    const int channel = params.load.partner_of(c);
    if (channel >= like.channels) return;
    std::uint8_t* to = target.first + x * target.pixel_stride + channel * target.channel_stride;
    if constexpr (Plain && !std::is_same_v<T, std::int16_t>) {
      if (!params.is_plain) {
        const Store::Channel normalisation = params.store.channels[channel];
        return with_element<TypeSet::tensor>(like.type, [&](auto type) {
          store_rows(to,
                     [&](T element) { return normalisation.finished<decltype(type)>(element); });
        });
      }
    }
    store_rows(to, unchanged);
  }
};

template <class T, bool Plain>
void launch_floating_as(Queue& queue, const Params& params) {
  const LaunchShape shape{params.grid.blocks(params.items), params.threads,
                          offset_of_sums(params.threads * kQuad)};
  if (params.long_windows) return launch<FloatResize<T, Plain, true>>(queue, shape, params);
  launch<FloatResize<T, Plain, false>>(queue, shape, params);
}

}  // namespace

void launch_floating(Queue& queue, const Params& params) {
  with_element<TypeSet::filter>(params.images.first.route.source.main.type, [&](auto element) {
    using T = decltype(element);
    if constexpr (!std::is_same_v<T, std::int16_t>) {
      if (params.premultiply || params.linear_light)
        return launch_floating_as<T, false>(queue, params);
    }
    launch_floating_as<T, true>(queue, params);
  });
}

}  // namespace subtexel::detail::general
