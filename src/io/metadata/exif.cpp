#include "io/metadata/exif.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <utility>

#include <libexif/exif-data.h>

namespace subtexel::io {
namespace {

using Exif = std::unique_ptr<ExifData, decltype(&exif_data_unref)>;

Exif parse(ByteSpan exif) {
  Exif data(exif_data_new(), exif_data_unref);
  if (!data) throw std::bad_alloc();
  // By default libexif adds and drops tags.
  exif_data_unset_option(data.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
  exif_data_unset_option(data.get(), EXIF_DATA_OPTION_IGNORE_UNKNOWN_TAGS);
  const Bytes segment = with_exif_prefix(exif);
  exif_data_load_data(data.get(), c_bytes(segment), static_cast<unsigned>(segment.size()));
  return data;
}

ExifEntry* find_integer(const Exif& data, ExifIfd directory, ExifTag tag) {
  ExifEntry* entry = exif_content_get_entry(data->ifd[directory], tag);
  const bool usable = entry != nullptr && entry->size >= exif_format_get_size(entry->format) &&
                      (entry->format == EXIF_FORMAT_SHORT || entry->format == EXIF_FORMAT_LONG);
  return usable ? entry : nullptr;
}

void update_integer(const Exif& data, ExifIfd directory, ExifTag tag, int value) {
  ExifEntry* entry = find_integer(data, directory, tag);
  if (entry == nullptr) return;
  const ExifByteOrder order = exif_data_get_byte_order(data.get());
  if (entry->format == EXIF_FORMAT_LONG) {
    exif_set_long(entry->data, order, static_cast<ExifLong>(value));
  } else if (value <= UINT16_MAX) {
    exif_set_short(entry->data, order, static_cast<ExifShort>(value));
  } else {
    exif_content_remove_entry(data->ifd[directory], entry);
  }
}

bool is_transposed(int orientation) { return orientation >= 5; }

// Each set of four runs: as it is, mirrored, turned by half, upside down.
bool flips_horizontally(int orientation) { return orientation % 4 >= 2; }
bool flips_vertically(int orientation) { return (orientation - 1) % 4 >= 2; }

}  // namespace

Bytes with_exif_prefix(ByteSpan exif) {
  Bytes segment(kExifPrefix.size() + exif.size());
  std::ranges::copy(exif,
                    std::ranges::copy(std::as_bytes(std::span(kExifPrefix)), segment.begin()).out);
  return segment;
}

int orientation_in(ByteSpan exif) {
  if (exif.empty()) return 1;
  const Exif data = parse(exif);
  const ExifEntry* entry = find_integer(data, EXIF_IFD_0, EXIF_TAG_ORIENTATION);
  if (entry == nullptr) return 1;
  const ExifByteOrder order = exif_data_get_byte_order(data.get());
  const ExifLong value = entry->format == EXIF_FORMAT_LONG ? exif_get_long(entry->data, order)
                                                           : exif_get_short(entry->data, order);
  return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
}

Bytes exif_for(ByteSpan exif, Shape shape) {
  if (exif.empty()) return {};
  const Exif data = parse(exif);
  update_integer(data, EXIF_IFD_0, EXIF_TAG_ORIENTATION, 1);
  update_integer(data, EXIF_IFD_EXIF, EXIF_TAG_PIXEL_X_DIMENSION, shape.width);
  update_integer(data, EXIF_IFD_EXIF, EXIF_TAG_PIXEL_Y_DIMENSION, shape.height);
  std::free(std::exchange(data->data, nullptr));
  data->size = 0;
  ExifContent* thumbnail = data->ifd[EXIF_IFD_1];
  while (thumbnail->count > 0) exif_content_remove_entry(thumbnail, thumbnail->entries[0]);

  unsigned char* saved = nullptr;
  unsigned size = 0;
  exif_data_save_data(data.get(), &saved, &size);
  const std::unique_ptr<void, decltype(&std::free)> owner(saved, std::free);
  if (size < kExifPrefix.size()) throw std::bad_alloc();
  return bytes_from(saved + kExifPrefix.size(), size - kExifPrefix.size());
}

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

}  // namespace subtexel::io
