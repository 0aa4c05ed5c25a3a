#include "base/checks.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "base/fail.hpp"
#include "subtexel/names.hpp"

namespace subtexel::detail {

void check_shape(Shape shape) {
  if (shape.width < 1 || shape.height < 1 || shape.channels < 1) {
    reject("the image is empty ({}); give at least one pixel and one channel", describe(shape));
  }
  if (shape.width > kMaxSide || shape.height > kMaxSide || shape.channels > kMaxChannels) {
    reject("the image is {}, past the limit of {} pixels a side and {} channels; split it up",
           describe(shape), kMaxSide, kMaxChannels);
  }
}

void check_rect(std::string_view argument, Rect rect, Shape shape) {
  if (rect.left < 0 || rect.top < 0 || rect.right > shape.width || rect.bottom > shape.height ||
      rect.left >= rect.right || rect.top >= rect.bottom) {
    reject(
        "{}=({}, {}, {}, {}) is empty or leaves the image; give (left, top, right, bottom) "
        "with 0 <= left < right <= {} and 0 <= top < bottom <= {}",
        argument, rect.left, rect.top, rect.right, rect.bottom, shape.width, shape.height);
  }
}

void check_output(std::string_view operation, const ImageView& view) {
  if (!view.writable()) reject("{}: the output is read-only; give a writable one", operation);
  // Elements are distinct if each axis steps over everything that the finer axes reach.
  const Strides strides = view.strides();
  std::array<std::pair<std::int64_t, int>, 3> axes{{{std::abs(strides.row), view.height()},
                                                    {std::abs(strides.pixel), view.width()},
                                                    {std::abs(strides.channel), view.channels()}}};
  std::ranges::sort(axes);
  std::int64_t reach = size_of(view.type());
  for (const auto& [stride, length] : axes) {
    if (length > 1 && stride < reach) {
      reject(
          "{}: the output's strides (row {}, pixel {}, channel {} bytes) make its elements "
          "overlap; give each element memory of its own",
          operation, strides.row, strides.pixel, strides.channel);
    }
    reach += stride * (length - 1);
  }
}

void check_pixel_type(std::string_view operation, Type type) {
  if (type <= Type::float32) return;
  fail(ErrorCode::unsupported_type,
       "{}: pixels of the type {} are not supported; use one of uint8, uint16, float16, float32",
       operation, name_of(type));
}

void check_same_pixels(std::string_view operation, const ImageView& source,
                       const ImageView& target) {
  if (source.type() != target.type()) {
    fail(ErrorCode::unsupported_type,
         "{}: the input is {} but the output is {}; give them one type, and use convert() to "
         "change it",
         operation, name_of(source.type()), name_of(target.type()));
  }
  if (source.channels() != target.channels()) {
    reject(
        "{}: the input has {} channels but the output has {}; give them the same, and use "
        "convert() to change the format",
        operation, source.channels(), target.channels());
  }
}

void check_alpha(std::string_view operation, Alpha alpha, int channels) {
  if (alpha != Alpha::straight || channels == 2 || channels == 4) return;
  reject("{}: alpha='straight' needs 2 or 4 channels but the image has {}; use alpha='none'",
         operation, channels);
}

void check_fill(std::string_view operation, const Fill& fill, Type type, int channels) {
  const std::span<const double> values = fill.values();
  if (values.size() != 1 && std::ssize(values) != channels) {
    reject(
        "{}: fill has {} values but the image has {} channels; give one value, or one for "
        "each channel",
        operation, values.size(), channels);
  }
  for (const double value : values) check_element("fill", value, type);
}

void check_element(std::string_view argument, double value, Type type) {
  if (type != Type::uint8 && type != Type::uint16 && type != Type::int16) return;
  const double lowest = type == Type::int16 ? -32768 : 0;
  const double highest = lowest + (type == Type::uint8 ? 255 : 65535);
  if (value >= lowest && value <= highest) return;
  reject("{}={} does not fit {}; give a value from {} to {}", argument, value, name_of(type),
         lowest, highest);
}

std::string describe(Shape shape) {
  return fmt::format("{}x{} with {} channel{}", shape.width, shape.height, shape.channels,
                     shape.channels == 1 ? "" : "s");
}

std::string describe(Device device) {
  return device.is_cuda() ? fmt::format("GPU {}", device.index()) : "the host";
}

}  // namespace subtexel::detail
