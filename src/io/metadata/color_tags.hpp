// A file may describe its colours with tags instead of an ICC profile. Reading turns those tags
// into a profile, and embeds them in it, so that a format which has such tags can write them again.
#pragma once

#include <array>
#include <optional>

#include "io/bytes.hpp"

namespace subtexel::io {

/// The numbers of ITU-T H.273, as PNG's cICP and HEIF's nclx give them.
struct CodePoints {
  int primaries;
  int transfer;
  bool full_range = true;  ///< False if the RGB values have video's range of 16 to 235.

  /// Whether the transfer function is PQ or HLG, which can be brighter than diffuse white.
  [[nodiscard]] bool is_hdr() const { return transfer == 16 || transfer == 18; }
  bool operator==(const CodePoints&) const = default;
};

struct ColorTags {
  /// If set, these take precedence over the gamma and the chromaticities.
  std::optional<CodePoints> code_points = std::nullopt;
  /// PNG's gAMA, and the x and y of white, red, green and blue in its cHRM. All are in units of
  /// 1/100,000, and 0 where the file has none.
  std::uint32_t gamma = 0;
  std::array<std::uint32_t, 8> chromaticities = {};

  bool operator==(const ColorTags&) const = default;
};

/// The ICC profile for `tags`. It is empty if they mean sRGB or specify nothing.
Bytes profile_from(const ColorTags& tags, int channels);
ColorTags tags_in(ByteSpan profile);

const Bytes& adobe_rgb_profile();

}  // namespace subtexel::io
