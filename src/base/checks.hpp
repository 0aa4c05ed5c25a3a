// Checks of single arguments. Each throws Error unless the condition in its comment holds. Those of
// a call's images are in call/checks.hpp.
#pragma once

#include <string>
#include <string_view>

#include "base/types.hpp"
#include "subtexel/names.hpp"
#include "subtexel/resize.hpp"
#include "subtexel/view.hpp"

namespace subtexel::detail {

/// The most channels of any image.
inline constexpr int kMaxChannels = 1 << 16;

void check_shape(Shape shape);

/// Each value is one of its enumeration's enumerators.
template <class... Enums>
void check_known(Enums... values) {
  (name_of(values), ...);
}

/// `rect` is not empty and lies inside `shape`.
void check_rect(std::string_view argument, Rect rect, Shape shape);

void check_type(std::string_view operation, Type type, TypeSet set);

/// `type` is one of the four that every operation takes.
inline void check_pixel_type(std::string_view operation, Type type) {
  check_type(operation, type, TypeSet::pixel);
}

/// `type` can be blended, or `only_moves` says that the call picks whole elements.
void check_resampled_type(std::string_view operation, Type type, bool only_moves);

/// `source` and `target` have the same type and the same number of channels.
void check_same_pixels(std::string_view operation, const ImageView& source,
                       const ImageView& target);

/// `image` has one channel. `role` names it in the message, such as "mask".
void check_one_channel(std::string_view operation, std::string_view role, const ImageView& image);

/// `image` has at most 4 channels.
void check_few_channels(std::string_view operation, std::string_view role, const ImageView& image);

/// `image` has fewer than 2^32 pixels, so that a 32-bit counter cannot overflow.
void check_countable(std::string_view operation, const ImageView& image);

void check_alpha(std::string_view operation, Alpha alpha, int channels);

/// `option` is off, or `type` is not int16. This is for options that read an element as a fraction
/// of full brightness, which a negative integer is not.
void check_brightness(std::string_view operation, std::string_view option, bool is_on, Type type);

/// `fill` has one value or one for each channel, which `type` can hold.
void check_fill(std::string_view operation, const Fill& fill, Type type, int channels);

/// `value` can be stored in an element of `type`.
void check_element(std::string_view argument, double value, Type type);

/// `value` is from `least` to `most`.
void check_between(std::string_view operation, std::string_view argument, double value, int least,
                   int most);

/// "640x480 with 3 channels"
std::string describe(Shape shape);

/// "the host" or "GPU 0"
std::string describe(Device device);

}  // namespace subtexel::detail
