// Four packed pixels of bytes, to and from a word for each channel.
#pragma once

#include "gpu/builtins.hpp"

namespace subtexel::detail::tensor {

template <int Channels>
using Quad = gpu::Vector<std::uint32_t, Channels>;

/// De-interleaves four packed pixels, so that word c holds their channel c. With four channels this
/// is a 4x4 transposition, and so its own inverse.
template <int Channels>
SUBTEXEL_DEVICE Quad<Channels> channels_of(const Quad<Channels>& packed) {
  using gpu::permute_bytes;
  const std::uint32_t* in = packed.at;
  if constexpr (Channels == 1) {
    return packed;
  } else if constexpr (Channels == 2) {
    return {{permute_bytes(in[0], in[1], 0x6420), permute_bytes(in[0], in[1], 0x7531)}};
  } else if constexpr (Channels == 3) {
    const std::uint32_t early = permute_bytes(in[0], in[1], 0x5241);  // G0 G1 B0 B1
    const std::uint32_t late = permute_bytes(in[1], in[2], 0x6352);   // R2 R3 G2 G3
    return {{permute_bytes(in[0], late, 0x5430), permute_bytes(early, late, 0x7610),
             permute_bytes(early, in[2], 0x7432)}};
  } else {
    const std::uint32_t low[] = {permute_bytes(in[0], in[1], 0x5140),
                                 permute_bytes(in[2], in[3], 0x5140)};
    const std::uint32_t high[] = {permute_bytes(in[0], in[1], 0x7362),
                                  permute_bytes(in[2], in[3], 0x7362)};
    return {{permute_bytes(low[0], low[1], 0x5410), permute_bytes(low[0], low[1], 0x7632),
             permute_bytes(high[0], high[1], 0x5410), permute_bytes(high[0], high[1], 0x7632)}};
  }
}

template <int Channels>
SUBTEXEL_DEVICE Quad<Channels> packed_from(const Quad<Channels>& channels) {
  using gpu::permute_bytes;
  if constexpr (Channels == 1 || Channels == 4) {
    return channels_of(channels);
  } else {
    const std::uint32_t* in = channels.at;
    const std::uint32_t early = permute_bytes(in[0], in[1], 0x5140);  // R0 G0 R1 G1
    const std::uint32_t late = permute_bytes(in[0], in[1], 0x7362);   // R2 G2 R3 G3
    if constexpr (Channels == 2) {
      return {{early, late}};
    } else {
      return {{permute_bytes(early, in[2], 0x2410),
               permute_bytes(permute_bytes(early, in[2], 0x53), late, 0x5410),
               permute_bytes(late, in[2], 0x7326)}};
    }
  }
}

}  // namespace subtexel::detail::tensor
