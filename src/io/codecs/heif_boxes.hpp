// What AVIF and HEIC share: the boxes of ISO/IEC 23008-12, which describe an image's coded data.
#pragma once

#include <initializer_list>

#include "io/formats.hpp"
#include "io/metadata/color_tags.hpp"

namespace subtexel::io {

/// Whether the box that begins the file lists any of these.
bool has_brand(ByteSpan head, std::initializer_list<std::string_view> brands);

/// The width, the height and the two offsets of the centre, each as a numerator and a denominator.
using Aperture = std::array<std::uint32_t, 8>;

/// The part of the coded picture that is shown. All of it, if the aperture leaves it.
Rect shown_part(const Aperture& aperture, Shape coded);

/// What libheif does not tell in every version.
struct HeifProperties {
  Shape coded;
  Rect shown;  ///< among the coded pixels
  int orientation = 1;
  bool is_grey = false;
  std::optional<CodePoints> code_points = std::nullopt;
};

/// Throws Error unless the item has a size.
HeifProperties properties_of(ByteSpan file, std::uint32_t item);

}  // namespace subtexel::io
