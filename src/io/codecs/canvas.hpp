// The frames of a GIF or a PNG each change a part of what the ones before them left.
#pragma once

#include <optional>

#include "io/formats.hpp"

namespace subtexel::io {

/// What becomes of a frame's area before the next frame is drawn. These are APNG's numbers.
enum class Disposal { keep, clear, restore };

class Canvas {
 public:
  /// `pixels` are packed, and start as `colour`, of which they take a pixel's worth of bytes.
  Canvas(const ImageView& pixels, ByteSpan colour);

  /// Disposes of the last frame, and gives the area of the next, which lies within the pixels.
  /// `colour` is the one that would clear it.
  ImageView next_frame(Rect area, Disposal disposal, ByteSpan colour);

 private:
  ImageView pixels_;
  std::optional<ImageView> area_;  // of the last frame
  Bytes clear_colour_;             // empty unless that is to be cleared
  std::optional<Image> saved_;     // what it covered, if that is to be restored
};

/// Throws Error for any frame but the first, since the later ones are mixed with it as colours.
void check_frame_has_indices(int page);

}  // namespace subtexel::io
