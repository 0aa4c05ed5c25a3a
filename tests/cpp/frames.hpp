// Pictures of any Format, for tests.
#pragma once

#include <deque>

#include "cpp/conformance.hpp"

namespace subtexel::harness {

inline constexpr std::array kYuvFormats{Format::nv12, Format::i420, Format::yuyv};
inline constexpr std::array kBayerFormats{Format::bayer_rggb, Format::bayer_bggr,
                                          Format::bayer_grbg, Format::bayer_gbrg};

inline bool is_yuv(Format format) { return format >= Format::nv12 && format <= Format::yuyv; }

/// The arrays of a picture: one where its size allows that and `apart` is off.
inline std::vector<Shape> plane_shapes(Format format, int width, int height, bool apart) {
  const Shape luma{width, height};
  const Shape chroma{(width + 1) / 2, format == Format::yuyv ? height : (height + 1) / 2};
  const bool even = width % 2 == 0 && (height % 2 == 0 || format == Format::yuyv);
  if (is_yuv(format) && (apart || !even)) {
    if (format == Format::nv12) return {luma, {chroma.width, chroma.height, 2}};
    return {luma, chroma, chroma};
  }
  const bool stacked = format == Format::nv12 || format == Format::i420;
  return {{width, stacked ? height * 3 / 2 : height, channels_of(format)}};
}

using Planes = std::vector<Pixels>;

inline Planes noise_planes(Type type, const std::vector<Shape>& shapes, std::mt19937& random) {
  Planes planes;
  for (const Shape& shape : shapes) planes.push_back(Pixels::noise(type, shape, random));
  return planes;
}

class PlacedFrame {
 public:
  PlacedFrame(Backend& backend, const Planes& planes, const Placement& placement = {}) {
    for (const Pixels& plane : planes) placed_.emplace_back(backend, plane, placement);
  }

  [[nodiscard]] Frame frame() const {
    if (placed_.size() == 1) return placed_[0].view();
    if (placed_.size() == 2) return {placed_[0].view(), placed_[1].view()};
    return {placed_[0].view(), placed_[1].view(), placed_[2].view()};
  }

  [[nodiscard]] Planes read() const {
    Planes planes;
    for (const Placed& plane : placed_) planes.push_back(plane.read());
    return planes;
  }

 private:
  std::deque<Placed> placed_;
};

/// Converts over outputs that start as garbage.
inline Planes convert_frame_on(Backend& backend, const Planes& source, Type type,
                               const std::vector<Shape>& shapes, const ConvertOptions& options,
                               const Placements& placements = {}) {
  std::mt19937 garbage(static_cast<unsigned>(placements.target.offset));
  const PlacedFrame input(backend, source, placements.source);
  const PlacedFrame output(backend, noise_planes(type, shapes, garbage), placements.target);
  convert(backend.context(), input.frame(), output.frame(), options);
  return output.read();
}

}  // namespace subtexel::harness
