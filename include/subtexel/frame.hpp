#pragma once

#include <array>
#include <span>

#include "subtexel/view.hpp"

namespace subtexel {

/// A Bayer format names the top left 2x2 pixels of its mosaic, row by row.
enum class Format {
  gray,
  rgb,
  bgr,
  rgba,
  bgra,
  nv12,
  i420,
  yuyv,
  bayer_rggb,
  bayer_bggr,
  bayer_grbg,
  bayer_gbrg,
  hsv,
  lab,
  nv21,
  uyvy,
  i444,
  p010,
};

/// The ITU-R standard whose luma weights a YUV format uses.
enum class YuvMatrix { bt601, bt709, bt2020 };

/// Limited is 16..235 for luma and 16..240 for chroma; full is 0..255.
enum class YuvRange { limited, full };

/// The number of channels of a picture in `format` when it is held in a single view.
int channels_of(Format format);

/// One picture in any Format: a single view, or the planes of a YUV format. YUV is uint8, apart
/// from p010, which is nv12 with 10 bits at the top of uint16. nv21 is nv12 with V first, and uyvy
/// is yuyv with chroma first.
///
/// | Format | One view of a W x H picture      | Planes; halves round up                   |
/// | nv12   | W x 3H/2, for even sizes         | W x H; W/2 x H/2 with 2 channels, or flat |
/// | i420   | W x 3H/2, for even sizes         | W x H; two of W/2 x H/2                   |
/// | yuyv   | W x H with 2 channels, or flat   | W x H; two of W/2 x H                     |
/// | i444   | W x 3H, or W x H with 3 channels | Three of W x H                            |
///
/// Flat means twice as wide, with one channel.
class Frame {
 public:
  Frame(const ImageView& whole) : planes_{whole, whole, whole}, count_(1) {}
  Frame(const ImageView& y, const ImageView& uv) : planes_{y, uv, uv}, count_(2) {}
  Frame(const ImageView& y, const ImageView& u, const ImageView& v) : planes_{y, u, v}, count_(3) {}

  [[nodiscard]] std::span<const ImageView> planes() const { return {planes_.data(), count_}; }

 private:
  std::array<ImageView, 3> planes_;
  std::size_t count_;
};

}  // namespace subtexel
