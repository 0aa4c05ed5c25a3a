// What AVIF and HEIC share: the boxes of ISO/IEC 23008-12, which describe an image's coded data.
#pragma once

#include <initializer_list>

#include "io/formats.hpp"
#include "io/metadata/color_tags.hpp"

namespace subtexel::io {

/// Whether the ftyp box that begins the file lists any of `brands`.
bool has_brand(ByteSpan head, std::initializer_list<std::string_view> brands);

/// The clean aperture (the clap box): the width, the height, and the x and y offsets of its centre
/// from the picture's, each as a numerator and a denominator.
using Aperture = std::array<std::uint32_t, 8>;

/// The part of the coded picture that is shown. That is the whole picture if the aperture is empty
/// or reaches outside it.
Rect shown_part(const Aperture& aperture, Shape coded);

/// The properties of an image that we parse ourselves, since some versions of libheif hide them.
struct HeifProperties {
  Shape coded;
  Rect shown;  ///< The clean aperture, in coded pixels.
  int orientation = 1;
  bool is_grey = false;
  std::optional<CodePoints> code_points = std::nullopt;
};

/// Throws Error unless the item has a size.
HeifProperties properties_of(ByteSpan file, std::uint32_t item);

}  // namespace subtexel::io
