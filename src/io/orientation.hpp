// The eight ways to turn and mirror a picture, as EXIF numbers them from 1 (upright) on.
#pragma once

#include "subtexel/view.hpp"

namespace subtexel::io {

inline bool is_transposed(int orientation) { return orientation >= 5; }

/// The stored pixels of a picture with that orientation, seen upright.
ImageView upright(const ImageView& stored, int orientation);
Shape upright(Shape stored, int orientation);

/// Where a part of the upright picture, which has `shape`, lies among the stored pixels.
Rect as_stored(Rect part, Shape shape, int orientation);

/// These return the orientation that equals `orientation` followed by counter-clockwise quarter
/// turns, or by a mirroring.
int turned(int orientation, int quarters);
int mirrored(int orientation, bool left_to_right);

}  // namespace subtexel::io
