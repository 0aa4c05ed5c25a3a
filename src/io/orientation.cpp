#include "io/orientation.hpp"

#include <utility>

namespace subtexel::io {
namespace {

// Orientations 1 to 4 are: unchanged, flipped horizontally, flipped both ways, and flipped
// vertically. Orientations 5 to 8 transpose the picture first, and then flip it in the same order.
bool flips_horizontally(int orientation) { return orientation % 4 >= 2; }
bool flips_vertically(int orientation) { return (orientation - 1) % 4 >= 2; }

}  // namespace

Shape upright(Shape stored, int orientation) {
  if (is_transposed(orientation)) std::swap(stored.width, stored.height);
  return stored;
}

ImageView upright(const ImageView& stored, int orientation) {
  Strides strides = stored.strides();
  if (is_transposed(orientation)) std::swap(strides.row, strides.pixel);
  ImageView view = ImageView::strided(stored.data(), stored.type(),
                                      upright(stored.shape(), orientation), strides);
  if (flips_horizontally(orientation)) view = view.flipped_horizontally();
  return flips_vertically(orientation) ? view.flipped_vertically() : view;
}

Rect as_stored(Rect part, Shape shape, int orientation) {
  if (flips_horizontally(orientation))
    part = {shape.width - part.right, part.top, shape.width - part.left, part.bottom};
  if (flips_vertically(orientation))
    part = {part.left, shape.height - part.bottom, part.right, shape.height - part.top};
  return is_transposed(orientation) ? Rect{part.top, part.left, part.bottom, part.right} : part;
}

int turned(int orientation, int quarters) {
  constexpr int kAfterOneQuarter[] = {8, 5, 6, 7, 4, 1, 2, 3};
  while (quarters-- > 0) orientation = kAfterOneQuarter[orientation - 1];
  return orientation;
}

int mirrored(int orientation, bool left_to_right) {
  return ((orientation - 1) ^ (left_to_right ? 1 : 3)) + 1;
}

}  // namespace subtexel::io
