#include "io/codecs/canvas.hpp"

#include <cstring>

#include "base/fail.hpp"
#include "base/interrupt.hpp"
#include "io/channels.hpp"

namespace subtexel::io {
namespace {

void paint(const ImageView& area, ByteSpan colour) {
  const auto bytes = static_cast<std::size_t>(area.strides().pixel);
  for (int y = 0; y < area.height(); ++y) {
    detail::allow_interrupt();
    for (int x = 0; x < area.width(); ++x)
      std::memcpy(row_of(area, y) + x * area.strides().pixel, colour.data(), bytes);
  }
}

}  // namespace

Canvas::Canvas(const ImageView& pixels, ByteSpan colour) : pixels_(pixels) {
  paint(pixels, colour);
}

ImageView Canvas::next_frame(Rect area, Disposal disposal, ByteSpan colour) {
  if (saved_) convert_channels(*saved_, *area_);
  if (!clear_colour_.empty()) paint(*area_, clear_colour_);
  area_ = pixels_.cropped(area);
  clear_colour_ = disposal == Disposal::clear ? bytes_from(colour) : Bytes();
  saved_.reset();
  if (disposal == Disposal::restore) saved_ = converted(*area_, area_->type());
  return *area_;
}

void check_frame_has_indices(int page) {
  if (page == 0) return;
  detail::fail(ErrorCode::file,
               "only an animation's first frame has indices; read frame {} with palette='colors'",
               page);
}

}  // namespace subtexel::io
