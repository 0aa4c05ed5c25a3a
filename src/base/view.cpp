#include "subtexel/view.hpp"

#include <cmath>

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "subtexel/names.hpp"

namespace subtexel {
namespace {

// No address space is this large, and sums of such spans still fit 64 bits.
constexpr double kMaxSpan = 0x1p58;

}  // namespace

// A view of const pixels keeps that fact in `writable_`.
ImageView::ImageView(const void* data, Type type, Shape shape, Strides strides, bool writable)
    : data_(static_cast<std::byte*>(const_cast<void*>(data))),
      type_(type),
      shape_(shape),
      strides_(strides),
      writable_(writable) {
  detail::check_shape(shape);
  const std::string_view type_name = name_of(type);
  if (data == nullptr) detail::reject("the image's pointer is null; give its first element");
  auto offsets = reinterpret_cast<std::intptr_t>(data);
  for (const auto& [stride, length] : {std::pair{strides.row, shape.height},
                                       {strides.pixel, shape.width},
                                       {strides.channel, shape.channels}}) {
    if (std::abs(static_cast<double>(stride)) * length > kMaxSpan) {
      detail::reject("a stride of {} bytes reaches past any memory; check the strides", stride);
    }
    if (length > 1) offsets |= stride;
  }
  if (offsets % size_of(type) != 0) {
    detail::reject(
        "the pointer and strides (row {}, pixel {}, channel {}) of a {} image must be "
        "multiples of {} bytes; copy it to aligned memory",
        strides.row, strides.pixel, strides.channel, type_name, size_of(type));
  }
}

void* ImageView::checked_row(int y, bool is_own_type, bool writes) const {
  if (!is_own_type) {
    detail::fail(ErrorCode::unsupported_type, "row: the image is {}; ask for that type",
                 name_of(type_));
  }
  if (y < 0 || y >= height())
    detail::reject("row: y={} is out of range; give 0 to {}", y, height() - 1);
  if (writes && !writable_) detail::reject("row: the image is read-only; ask for a const type");
  return data_ + y * strides_.row;
}

Strides ImageView::interleaved_strides(Type type, Shape shape, std::int64_t pitch) {
  detail::check_shape(shape);
  const std::int64_t pixel = std::int64_t{shape.channels} * size_of(type);
  const std::int64_t packed = pixel * shape.width;
  if (pitch != 0 && -packed < pitch && pitch < packed) {
    detail::reject("pitch={} is less than a row's {} bytes; give it in bytes, or 0 for packed rows",
                   pitch, packed);
  }
  return {.row = pitch != 0 ? pitch : packed, .pixel = pixel, .channel = size_of(type)};
}

Strides ImageView::planar_strides(Type type, Shape shape, std::int64_t pitch,
                                  std::int64_t plane_stride) {
  Strides strides = interleaved_strides(type, {shape.width, shape.height, 1}, pitch);
  // A pitch for which this wraps around is refused by the constructor.
  const auto packed = static_cast<std::uint64_t>(strides.row) * static_cast<unsigned>(shape.height);
  strides.channel = plane_stride != 0 ? plane_stride : static_cast<std::int64_t>(packed);
  return strides;
}

ImageView ImageView::on(Device device) const {
  ImageView view = *this;
  view.device_ = device;
  return view;
}

ImageView ImageView::cropped(Rect rect) const {
  detail::check_rect("crop", rect, shape_);
  ImageView view = *this;
  view.data_ += rect.top * strides_.row + rect.left * strides_.pixel;
  view.shape_.width = rect.right - rect.left;
  view.shape_.height = rect.bottom - rect.top;
  return view;
}

ImageView ImageView::sliced_channels(int first, int count) const {
  if (first < 0 || count < 1 || count > shape_.channels - first) {
    detail::reject(
        "first={} and count={} do not lie within the image's {} channels; give some that do", first,
        count, shape_.channels);
  }
  ImageView view = *this;
  view.data_ += first * strides_.channel;
  view.shape_.channels = count;
  return view;
}

ImageView ImageView::flipped_horizontally() const {
  ImageView view = *this;
  view.data_ += (shape_.width - 1) * strides_.pixel;
  view.strides_.pixel = -strides_.pixel;
  return view;
}

ImageView ImageView::flipped_vertically() const {
  ImageView view = *this;
  view.data_ += (shape_.height - 1) * strides_.row;
  view.strides_.row = -strides_.row;
  return view;
}

}  // namespace subtexel
