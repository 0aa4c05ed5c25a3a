#include "base/checks.hpp"

#include <vector>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "subtexel/detail/spellings.hpp"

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

void check_type(std::string_view operation, Type type, TypeSet set) {
  if (traits_of(type).is_in(set)) return;
  std::vector<std::string_view> choices;
  for (const Type choice : kEnumerators<Type>) {
    if (traits_of(choice).is_in(set)) choices.push_back(name_of(choice));
  }
  fail(ErrorCode::unsupported_type, "{}: pixels of the type {} are not supported; use one of {}",
       operation, name_of(type), fmt::join(choices, ", "));
}

void check_resampled_type(std::string_view operation, Type type, bool only_moves) {
  if (only_moves || traits_of(type).is_in(TypeSet::filter)) return;
  fail(ErrorCode::unsupported_type,
       "{}: pixels of the type {} cannot be blended; use filter='nearest' for labels, or one of "
       "uint8, uint16, float16, float32, int16",
       operation, name_of(type));
}

void check_brightness(std::string_view operation, std::string_view option, bool is_on, Type type) {
  if (!is_on || type != Type::int16) return;
  fail(ErrorCode::unsupported_type, "{}: {} is not defined for int16; convert() to float32 first",
       operation, option);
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

void check_one_channel(std::string_view operation, std::string_view role, const ImageView& image) {
  if (image.channels() == 1) return;
  reject("{}: the {} has {} channels; give one, by slicing it or converting it to gray", operation,
         role, image.channels());
}

void check_few_channels(std::string_view operation, std::string_view role, const ImageView& image) {
  if (image.channels() <= 4) return;
  reject("{}: the {} has {} channels; give at most 4 of them", operation, role, image.channels());
}

void check_countable(std::string_view operation, const ImageView& image) {
  if (std::int64_t{image.width()} * image.height() <= UINT32_MAX) return;
  reject("{}: the image is {}, which is 2^32 pixels or more; give it in parts", operation,
         describe(image.shape()));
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
  const TypeTraits traits = traits_of(type);
  if (!traits.is_integer || (value >= traits.lowest && value <= traits.highest)) return;
  reject("{}={} does not fit {}; give a value from {} to {}", argument, value, name_of(type),
         traits.lowest, traits.highest);
}

void check_between(std::string_view operation, std::string_view argument, double value, int least,
                   int most) {
  if (value >= least && value <= most) return;
  reject("{}: {}={} is out of range; give {} to {}", operation, argument, value, least, most);
}

std::string describe(Shape shape) {
  return fmt::format("{}x{} with {} channel{}", shape.width, shape.height, shape.channels,
                     shape.channels == 1 ? "" : "s");
}

std::string describe(Device device) {
  return device.is_cuda() ? fmt::format("GPU {}", device.index()) : "the host";
}

}  // namespace subtexel::detail
