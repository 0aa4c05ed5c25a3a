// The steps of reading one file, which batches share.
#pragma once

#include "io/formats.hpp"

namespace subtexel::io {

/// Throws Error for options that suit no file.
void check_options(const ReadOptions& options);

/// The type and shape that reading a file with some options will give, found from its header alone.
struct Outline {
  /// Throws Error for an image past `max_pixels`. `header` has the stored shape.
  Outline(const FileHeader& header, const ReadOptions& options);

  int reduction;  ///< The factor by which a draft divides the sides, or 1.
  int orientation;
  Shape stored;  ///< The shape that the decoder writes: reduced, but not yet upright.
  Type type;     ///< The type and the shape of the result.
  Shape shape;

  [[nodiscard]] std::int64_t pixels() const { return std::int64_t{shape.width} * shape.height; }
};

/// Decodes no pixels.
Outline outline_of(ByteSpan file, const ReadOptions& options);

/// Whether the caller knows of a file's no-data value, or needs a warning if any pixel has it.
enum class Holes { unexpected, known };

/// Like read(), but the result's pixels outside `wanted` may stay undefined.
Image read_part(ByteSpan file, const ReadOptions& options, std::optional<Rect> wanted,
                Holes holes = Holes::unexpected);

}  // namespace subtexel::io
