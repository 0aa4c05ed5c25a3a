// How a block of the tensor-core resize kernel finds its strip and band.
#pragma once

#include "engines/separable/gpu/tensor_kernel.hpp"

namespace subtexel::detail::tensor {

/// The source pixels from the start of `first_lane`'s span to the end of the span of lane
/// `first_lane` + `count` - 1. All lanes call this, each with its `own` span.
SUBTEXEL_DEVICE Interval footprint(Interval own, int first_lane, int count) {
  const auto first = static_cast<int>(gpu::from_lane(unsigned(own.first), first_lane));
  const auto end = static_cast<int>(gpu::from_lane(unsigned(own.end()), first_lane + count - 1));
  return {first, end - first};
}

/// The bytes that two pixels have in one of the source's planes.
SUBTEXEL_DEVICE int bytes_of_pair(Packing packing, int channels, int plane) {
  if (packing == Packing::interleaved) return 2 * channels;
  if (packing == Packing::yuyv) return 4;
  return packing == Packing::i420 && plane > 0 ? 1 : 2;
}

/// Writes the BlockFacts. All lanes of one warp call this. A list's grid is sized for its largest
/// picture, so a block may lie outside its own picture. It then gets no groups.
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
      params.tables + entry.across.limbs + entry.across.bytes_before(first_tile, limbs),
      entry.across.steps,
      divide_up(width, kGroup),
      width > 0 ? lesser(params.band_groups, entry.down.groups() - first_group) : 0,
      0,
      first_group * kGroup,
      {}};
  Interval columns{};
  const int lane = lane_index();
  if (tables.groups > 0) {
    // The first kMaxWarps lanes read the horizontal spans of the tiles, and the following lanes
    // read the vertical spans of the groups.
    const int group = lane - kMaxWarps;
    const Interval* own = group < 0
                              ? spans_of(entry.across) + first_tile + lesser(lane, tables.tiles - 1)
                              : spans_of(entry.down) + first_group + group;
    const Interval span = group < tables.groups ? load<Interval>(own) : Interval{};
    if (group <= tables.groups) store_shared(group_span_offset(group), span);
    columns = footprint(span, 0, tables.tiles);
    tables.first_column = columns.first;
    tables.rows = footprint(span, kMaxWarps, tables.groups);
  }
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
  store_shared(offsetof(BlockFacts, group_limbs),
               BlockFacts::GroupLimbs{
                   params.tables + entry.down.limbs + entry.down.bytes_before(first_group, limbs),
                   entry.down.steps * limbs * kLimbBytes});
  store_shared(offsetof(BlockFacts, target),
               BlockFacts::Target{entry.target + image * entry.target_image_stride +
                                      plane * entry.target_plane_stride + left * strides.pixel,
                                  strides.channel, static_cast<int>(strides.row),
                                  static_cast<int>(strides.pixel), width, entry.down.size});
  store_shared(offsetof(BlockFacts, first_row_parity), entry.first_row_parity);
}

}  // namespace subtexel::detail::tensor
