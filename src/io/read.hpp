// The steps of reading one file, which batches share.
#pragma once

#include "io/formats.hpp"

namespace subtexel::io {

/// Throws Error for options that suit no file.
void check_options(const ReadOptions& options);

/// What the options make of a file, as its header tells.
struct Outline {
  /// Throws Error for an image past `max_pixels`. `header` has the stored shape.
  Outline(const FileHeader& header, const ReadOptions& options);

  int reduction;  ///< of a draft
  int orientation;
  Shape stored;  ///< after that reduction
  Type type;     ///< of the result
  Shape shape;

  [[nodiscard]] std::int64_t pixels() const { return std::int64_t{shape.width} * shape.height; }
};

/// Decodes no pixels.
Outline outline_of(ByteSpan file, const ReadOptions& options);

/// Whether the caller knows of a file's no-data value, or needs a warning if any pixel has it.
enum class Holes { unexpected, known };

/// read(), whose pixels outside the `wanted` part of the result may stay undefined.
Image read_part(ByteSpan file, const ReadOptions& options, std::optional<Rect> wanted,
                Holes holes = Holes::unexpected);

}  // namespace subtexel::io
