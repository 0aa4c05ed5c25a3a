#include <algorithm>
#include <cmath>

#include "base/element.hpp"
#include "base/interrupt.hpp"
#include "io/formats.hpp"
#include "io/host_pixels.hpp"

namespace subtexel {
namespace {

using namespace detail;

template <class T>
void blend(const ImageView& colour, const ImageView& alpha, double background,
           const ImageView& target) {
  const auto at = [](const ImageView& view, int x, int y) {
    return reinterpret_cast<T*>(io::row_of(view, y) + x * view.strides().pixel);
  };
  for (int y = 0; y < target.height(); ++y) {
    allow_interrupt();
    for (int x = 0; x < target.width(); ++x) {
      const double share = double{to_float(*at(alpha, x, y))} / kFullScale<T>;
      const double value = background + (to_float(*at(colour, x, y)) - background) * share;
      *at(target, x, y) =
          from_float<T>(static_cast<float>(std::is_integral_v<T> ? std::nearbyint(value) : value));
    }
  }
}

}  // namespace

Image flattened(const ImageView& image, const Fill& background) {
  io::check_on_host(image);
  check_type("flattened", image.type(), TypeSet::filter);
  if (image.channels() != 2 && image.channels() != 4) {
    reject("a background needs an image with alpha, of 2 or 4 channels, not {}", image.channels());
  }
  const std::span<const double> values = background.values();
  if (values.size() != 1 && values.size() != 3) {
    reject("background has {} values; give a grey, or red, green and blue", values.size());
  }
  for (const double value : values) check_element("background", value, image.type());
  const int colours = image.channels() - 1;
  const bool grey = std::ranges::count(values, values[0]) == std::ssize(values);
  Image result(image.type(), {image.width(), image.height(), grey ? colours : 3});
  for (int c = 0; c < result.view().channels(); ++c) {
    with_element<TypeSet::filter>(image.type(), [&](auto element) {
      blend<decltype(element)>(image.sliced_channels(c % colours), image.sliced_channels(colours),
                               values[static_cast<std::size_t>(c) % values.size()],
                               result.view().sliced_channels(c));
    });
  }
  return result;
}

}  // namespace subtexel
