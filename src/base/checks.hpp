// Argument checks that every operation shares. Each throws Error.
#pragma once

#include <string>
#include <string_view>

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

/// `view` is writable, and no two of its elements share memory.
void check_output(std::string_view operation, const ImageView& view);

/// `type` is one of the four that every operation takes.
void check_pixel_type(std::string_view operation, Type type);

/// The two have one type and one number of channels.
void check_same_pixels(std::string_view operation, const ImageView& source,
                       const ImageView& target);

void check_alpha(std::string_view operation, Alpha alpha, int channels);

/// `fill` has one value or one for each channel, which `type` can hold.
void check_fill(std::string_view operation, const Fill& fill, Type type, int channels);

/// `value` can be stored in an element of `type`.
void check_element(std::string_view argument, double value, Type type);

/// "640x480 with 3 channels"
std::string describe(Shape shape);

/// "the host" or "GPU 0"
std::string describe(Device device);

}  // namespace subtexel::detail
