// How a block of the tensor-core resize kernel finds its strip and band.
#pragma once

#include "engines/separable/gpu/tensor_kernel.hpp"

namespace subtexel::detail::tensor {

/// The source pixels under `count` groups.
SUBTEXEL_DEVICE Interval footprint(const Interval* spans, int count) {
  const int first = gpu::load_at(spans, 0).first;
  return {first, gpu::load_at(spans, count - 1).end() - first};
}

/// The bytes that two pixels have in one of the source's planes.
SUBTEXEL_DEVICE int bytes_of_pair(Packing packing, int channels, int plane) {
  if (packing == Packing::interleaved) return 2 * channels;
  if (packing == Packing::yuyv) return 4;
  return packing == Packing::i420 && plane > 0 ? 1 : 2;
}

/// All lanes of one warp call this. A list has the grid of its largest picture, and a block that
/// lies outside its own gets no groups.
SUBTEXEL_DEVICE void find_block_facts(const Params& params, int channels, int limbs) {
  using namespace gpu;
  const Tile tile = params.grid.tile();
  const auto [listed, plane] = params.planes.divide(tile.item);
  const Entry& entry = params.images[listed];
  const int image = params.images.index_in_entry(listed);
  const int left = tile.column * params.strip_width;
  const int width = lesser(params.strip_width, entry.across.size - left);
  const int first_tile = left / kGroup;
  const int first_group = tile.row * params.band_groups;
  const auto spans_of = [&](const LimbTable& table) {
    return reinterpret_cast<const Interval*>(params.tables + table.spans);
  };
  BlockFacts::Tables tables{
      spans_of(entry.across) + first_tile,
      params.tables + entry.across.limbs + entry.across.bytes_before(first_tile, limbs),
      spans_of(entry.down) + first_group,
      params.tables + entry.down.limbs + entry.down.bytes_before(first_group, limbs),
      entry.across.steps,
      entry.down.steps,
      divide_up(width, kGroup),
      width > 0 ? lesser(params.band_groups, entry.down.groups() - first_group) : 0,
      0,
      first_group * kGroup,
      {}};
  Interval columns{};
  if (tables.groups > 0) {
    columns = footprint(tables.tile_spans, tables.tiles);
    tables.first_column = columns.first;
    tables.rows = footprint(tables.group_spans, tables.groups);
  }
  const int lane = lane_index();
  if (lane >= params.source_planes) return;
  const bool is_planar = params.packing == Packing::planar;
  const SourcePlane& source = entry.source[is_planar ? 0 : lane];
  const std::uint8_t* origin = source.data + image * source.image_stride +
                               (is_planar ? lane : plane) * entry.source_plane_stride;
  const int pair_bytes = bytes_of_pair(params.packing, channels, lane);
  store_shared(lane * int{sizeof(StripPlane)},
               StripPlane{origin + columns.first / 2 * pair_bytes,
                          static_cast<int>(source.row_stride),
                          (columns.count * pair_bytes + 1) / 2,
                          {origin + source.readable.begin, origin + source.readable.end}});
  if (lane > 0) return;
  const int half = 1 << (entry.precision - 1);
  const Strides strides = entry.target_strides;
  store_shared(offsetof(BlockFacts, source), BlockFacts::Source{entry.stretches, columns.count});
  store_shared(offsetof(BlockFacts, rounding),
               BlockFacts::Rounding{{{half, half, half, half}}, entry.precision});
  store_shared(offsetof(BlockFacts, tables), tables);
  store_shared(offsetof(BlockFacts, target),
               BlockFacts::Target{entry.target + image * entry.target_image_stride +
                                      plane * entry.target_plane_stride + left * strides.pixel,
                                  strides.channel, static_cast<int>(strides.row),
                                  static_cast<int>(strides.pixel), width, entry.down.size});
  store_shared(offsetof(BlockFacts, first_row_parity), entry.first_row_parity);
}

}  // namespace subtexel::detail::tensor
