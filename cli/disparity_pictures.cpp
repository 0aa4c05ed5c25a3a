#include "disparity_pictures.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

namespace subtexel::cli {
namespace {

using Colour = std::array<std::uint8_t, 3>;

std::span<const float> values_of(const ImageView& image) {
  return {static_cast<const float*>(image.data()),
          std::size_t{unsigned(image.width())} * unsigned(image.height())};
}

template <class Pixel, class Map>
Image mapped(const ImageView& disparity, Type type, const Map& map) {
  Image result(type, {disparity.width(), disparity.height(), int{sizeof(Pixel)} / size_of(type)});
  std::ranges::transform(values_of(disparity), static_cast<Pixel*>(result.view().data()), map);
  return result;
}

// Interpolates the preview's colour map, from blue where `place` is 0 to red where it is 1.
Colour colour_at(float place) {
  constexpr std::array<Colour, 6> kStops{{{50, 30, 150},
                                          {40, 130, 240},
                                          {40, 210, 170},
                                          {190, 230, 50},
                                          {250, 150, 30},
                                          {190, 20, 20}}};
  const float along = place * (kStops.size() - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(along), kStops.size() - 2);
  Colour colour{};
  for (std::size_t c = 0; c < colour.size(); ++c) {
    colour[c] = static_cast<std::uint8_t>(
        std::lerp(kStops[stop][c], kStops[stop + 1][c], along - static_cast<float>(stop)));
  }
  return colour;
}

}  // namespace

double known_share(const Image& disparity) {
  const std::span<const float> values = values_of(disparity);
  const auto known = std::ranges::count_if(values, [](float it) { return !std::isnan(it); });
  return static_cast<double>(known) / static_cast<double>(values.size());
}

Image as_floats(const Image& values, float scale, float unknown) {
  return mapped<float>(values, Type::float32,
                       [=](float it) { return std::isnan(it) ? unknown : it * scale; });
}

std::pair<Image, std::size_t> as_whole_depths(const Image& depth, float scale) {
  std::size_t too_far = 0;
  Image picture = mapped<std::uint16_t>(depth, Type::uint16, [&](float it) {
    const float whole = std::nearbyint(it * scale);
    too_far += whole > 65535 ? 1 : 0;
    return static_cast<std::uint16_t>(whole <= 65535 ? std::max(whole, 1.0F) : 0);
  });
  return {std::move(picture), too_far};
}

Image as_kitti(const Image& disparity) {
  return mapped<std::uint16_t>(disparity, Type::uint16, [](float it) {
    return static_cast<std::uint16_t>(std::isnan(it) ? 0 : std::max(it * 256, 1.0F));
  });
}

Image preview_of(const Image& disparity) {
  std::vector<float> known;
  std::ranges::copy_if(values_of(disparity), std::back_inserter(known),
                       [](float it) { return !std::isnan(it); });
  std::ranges::sort(known);
  const float far = known.empty() ? 0 : known[known.size() / 100];
  const float near = std::max(known.empty() ? 0 : known[known.size() * 99 / 100], far + 1);
  return mapped<Colour>(disparity, Type::uint8, [&](float it) {
    return std::isnan(it) ? Colour{} : colour_at(std::clamp((it - far) / (near - far), 0.0F, 1.0F));
  });
}

}  // namespace subtexel::cli
