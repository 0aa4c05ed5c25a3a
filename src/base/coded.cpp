#include "base/coded.hpp"

namespace subtexel::detail {

std::optional<Packing> packing_of(const CodedBatch& image) {
  const Batch& main = image.main;
  const ChromaPlane& u = image.chroma[0];
  const ChromaPlane& v = image.chroma[1];
  const auto lies_at = [](ChromaPlane plane, const ChromaPlane& other, int distance) {
    plane.data -= distance;
    return plane == other;
  };
  const bool has_plain_rows = main.pixel_stride == main.element_size;
  if (image.coding == Coding::pixels) {
    if (main.packed_rows()) return Packing::interleaved;
    if (has_plain_rows) return Packing::planar;
  } else if (image.coding == Coding::bayer) {
    if (has_plain_rows) return Packing::mosaic;
  } else if (!image.is_usual_yuv()) {
    return std::nullopt;
  } else if (image.chroma_rows_log2 == 0) {
    const ChromaPlane rows{main.data, 2 * main.row_stride, main.row_stride, 4, main.image_stride};
    const bool packed = main.pixel_stride == 2 && main.width % 2 == 0;
    if (packed && lies_at(u, rows, 1) && lies_at(v, rows, 3)) return Packing::yuyv;
    if (packed && lies_at(u, rows, -1) && lies_at(v, rows, 1)) return Packing::uyvy;
  } else if (has_plain_rows) {
    if (u.sample_stride == 1 && v.sample_stride == 1) return Packing::i420;
    if (u.sample_stride == 2 && lies_at(v, u, 1)) return Packing::nv12;
    if (u.sample_stride == 2 && lies_at(u, v, 1)) return Packing::nv21;
  }
  return std::nullopt;
}

}  // namespace subtexel::detail
