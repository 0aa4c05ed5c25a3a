// From routes to the tensor-core kernel's parameters.
#include <algorithm>
#include <utility>

#include "engines/separable/gpu/tensor_plan.hpp"

namespace subtexel::detail::tensor {
namespace {

// The part of a plane of bytes from (left, top) on.
SourcePlane plane_from(const Batch& whole, int left, int top) {
  const std::int64_t offset = top * whole.row_stride + left;
  const Extent extent = extent_of(whole);
  return {whole.data + offset,
          whole.row_stride,
          whole.image_stride,
          {extent.begin - offset, extent.end - offset}};
}

Batch bytes_of(const ChromaPlane& plane, int width, int height) {
  return {.data = plane.data,
          .width = width,
          .height = height,
          .row_stride = plane.odd_row_offset,
          .pixel_stride = 1,
          .image_stride = plane.image_stride};
}

void describe_source(const Route& route, Packing packing, Entry& entry) {
  const CodedBatch& source = route.source;
  const Batch& main = source.main;
  const int top = route.crop.top;
  if (source.coding == Coding::pixels) {
    const Batch rows = packing == Packing::planar ? split_channels(main) : main;
    entry.source[0] = plane_from(rows, route.crop.left * rows.channels, top);
    entry.source_plane_stride = rows.plane_stride;
    return;
  }
  const int left = route.crop.left & -2;
  Batch luma = main;
  if (packing == Packing::yuyv) luma.width *= 2;
  luma.pixel_stride = luma.channels = 1;
  entry.source[0] = plane_from(luma, packing == Packing::yuyv ? 2 * left : left, top);
  entry.first_row_parity = top & 1;
  if (packing == Packing::yuyv) return;
  const int sample_bytes = packing == Packing::nv12 ? 2 : 1;
  for (int plane = 0; plane < 2; ++plane) {
    const Batch samples = bytes_of(source.chroma[plane], source.chroma_width() * sample_bytes,
                                   source.chroma_height());
    entry.source[plane + 1] = plane_from(samples, left / 2 * sample_bytes, top / 2);
  }
}

int planes_of(Packing packing, int channels) {
  if (packing == Packing::planar || packing == Packing::i420) return channels;
  return packing == Packing::nv12 ? 2 : 1;
}

bool has_short_strides(const Route& route) {
  const CodedBatch& source = route.source;
  return std::ranges::all_of(std::array{source.main.row_stride, source.chroma[0].odd_row_offset,
                                        source.chroma[1].odd_row_offset, route.target.row_stride,
                                        route.target.pixel_stride},
                             [](std::int64_t stride) { return std::in_range<int>(stride); });
}

}  // namespace

std::optional<Reading> reading_of(const Route& route, const Load& load) {
  const CodedBatch& source = route.source;
  const Batch& main = source.main;
  const std::optional<Packing> packing = packing_of(source);
  if (packing == Packing::nv21 || packing == Packing::uyvy) return std::nullopt;
  if (!packing || *packing == Packing::mosaic || route.is_transposed || !has_short_strides(route))
    return std::nullopt;
  if (source.coding == Coding::yuv) {
    const auto has_even_rows = [](const ChromaPlane& plane) {
      return plane.pair_stride == 2 * plane.odd_row_offset;
    };
    if (load.channels != 3 || !std::ranges::all_of(source.chroma, has_even_rows))
      return std::nullopt;
    return Reading{*packing, 3, route.crop.left & 1};
  }
  if (!load.only_picks(source) || main.channels < load.channels) return std::nullopt;
  if (*packing == Packing::interleaved) return Reading{*packing, main.channels};
  return load.channels >= 3 ? std::optional(Reading{*packing, load.channels}) : std::nullopt;
}

Launch::Launch(const Tiling& tiling, Packing packing, const Load& load, const Store& store)
    : tiling_(tiling) {
  params_.grid = {gpu::Divisor(tiling.strips), gpu::Divisor(tiling.bands)};
  params_.strip_width = tiling.warps * kGroup;
  params_.band_groups = tiling.band_groups;
  params_.row_copiers = gpu::Divisor(tiling.warps * gpu::kWarpSize / kSlabRows);
  params_.shared = tiling.shared;
  params_.packing = packing;
  params_.source_planes = planes_of(packing, tiling.channels);
  params_.yuv = load.yuv;
  params_.swaps = load.conversion.swap;
  params_.stores_chunks = params_.stores_columns = !params_.swaps;
  params_.result_chunks = gpu::Divisor(tiling.warps * tiling.channels);
  params_.store = store;
}

void Launch::add(const Route& route, const Tables& tables, const Reach& across) {
  const Batch& target = route.target;
  const int span = across.spans[static_cast<std::size_t>(tiling_.warps - 1)];
  Entry& entry = entries_.emplace_back(
      Entry{.precision = tables.precision,
            .stretches = gpu::Divisor(divide_up(span, kStretch)),
            .across = tables.across,
            .down = tables.down,
            .target = target.data,
            .target_strides = {target.row_stride, target.pixel_stride, target.channel_stride},
            .target_plane_stride = target.plane_stride,
            .target_image_stride = target.image_stride});
  describe_source(route, params_.packing, entry);
  items_ += target.count();
  const bool takes_bytes = target.type == Type::uint8 && target.channels == tiling_.channels;
  params_.stores_chunks &= takes_bytes && target.packed_rows();
  params_.stores_columns &= takes_bytes && transposed(target).packed_rows() &&
                            target.height % kGroup == 0 && rows_aligned(transposed(target), 8);
  if (entries_.size() > 1) return;
  params_.planes = gpu::Divisor(target.planes);
  params_.target_is_planar = is_planar(target);
  params_.target_type = target.type;
  params_.target_channels = target.channels;
}

void Launch::upload(ParameterBuffer& buffer) {
  params_.images = buffer.upload_with_list<Entry>(entries_);
}

void Launch::run(gpu::Queue& queue, const std::byte* tables, bool tables_are_fresh) {
  params_.tables = tables;
  params_.tables_are_fresh = tables_are_fresh;
  launch(queue, tiling_.variant, tiling_.channels, items_, params_);
}

}  // namespace subtexel::detail::tensor
