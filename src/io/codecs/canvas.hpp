// Composes an animated GIF or PNG, whose frames each overwrite a part of the picture so far.
#pragma once

#include <optional>

#include "io/formats.hpp"

namespace subtexel::io {

/// What becomes of a frame's area before the next frame is drawn. These are APNG's numbers.
enum class Disposal { keep, clear, restore };

class Canvas {
 public:
  /// Fills the packed `pixels` with `colour`, which holds at least the bytes of one pixel.
  Canvas(const ImageView& pixels, ByteSpan colour);

  /// Applies the previous frame's disposal, and returns a view of `area` to draw the next frame
  /// into. `area` must lie within the canvas. If `disposal` is `clear`, the following call fills
  /// the area with `colour`.
  ImageView next_frame(Rect area, Disposal disposal, ByteSpan colour);

 private:
  ImageView pixels_;
  std::optional<ImageView> area_;  // The area of the previous frame.
  Bytes clear_colour_;             // This is empty unless `area_` is to be cleared.
  std::optional<Image> saved_;     // The earlier pixels of `area_`, if they are to be restored.
};

/// Throws Error unless `page` is 0. Later frames are composed with the earlier ones as colours, and
/// so have no palette indices.
void check_frame_has_indices(int page);

}  // namespace subtexel::io
