// Files also describe their colours without a profile. Each such description becomes a profile when
// the file is read, and that profile remembers it for the formats that can state it again.
#pragma once

#include <array>
#include <optional>

#include "io/bytes.hpp"

namespace subtexel::io {

/// The numbers of ITU-T H.273, as PNG's cICP and HEIF's nclx give them.
struct CodePoints {
  int primaries;
  int transfer;
  bool full_range = true;  ///< of the RGB values

  /// PQ or HLG, whose light goes beyond that of white paper.
  [[nodiscard]] bool is_hdr() const { return transfer == 16 || transfer == 18; }
  bool operator==(const CodePoints&) const = default;
};

struct ColorTags {
  std::optional<CodePoints> code_points = std::nullopt;  ///< They rule over the other two.
  /// PNG's gAMA, and the x and y of white, red, green and blue in its cHRM. All are in units of
  /// 1/100,000, and 0 where the file has none.
  std::uint32_t gamma = 0;
  std::array<std::uint32_t, 8> chromaticities = {};

  bool operator==(const ColorTags&) const = default;
};

/// Empty for tags that mean sRGB, or nothing.
Bytes profile_from(const ColorTags& tags, int channels);
ColorTags tags_in(ByteSpan profile);

const Bytes& adobe_rgb_profile();

}  // namespace subtexel::io
