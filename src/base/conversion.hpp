// What convert() does to one pixel. This is the definition that every kernel computes.
#pragma once

#include "base/colour.hpp"
#include "base/element.hpp"

namespace subtexel::detail {

/// With the two channel counts, this says how a source pixel becomes a target pixel. The default
/// copies any number of channels.
struct Conversion {
  /// Red and blue change places. For a grey target, this says that the source has blue first.
  bool swap = false;
  /// A new alpha channel, as element_bits() of the target's type.
  std::uint32_t alpha_bits = 0;
};

/// Channel `channel` of the target pixel. `source(c)` reads channel c of the source pixel.
template <class To, class Source>
SUBTEXEL_SHARED To convert_channel(const Conversion& conversion, int source_channels,
                                   int target_channels, int channel, const Source& source) {
  const int red = conversion.swap ? 2 : 0;
  if (channel == 3 && source_channels < 4) return element_with_bits<To>(conversion.alpha_bits);
  if (source_channels == 1) return change_depth<To>(source(0));
  if (target_channels == 1) return change_depth<To>(luma(source(red), source(1), source(2 - red)));
  return change_depth<To>(source(channel % 2 == 0 ? channel ^ red : channel));
}

}  // namespace subtexel::detail
