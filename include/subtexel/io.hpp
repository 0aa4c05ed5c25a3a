// Files: images, .cube, calibrations and PLY. Link subtexel::io. All pixels here are on the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "subtexel/fill.hpp"
#include "subtexel/image.hpp"
#include "subtexel/lut.hpp"
#include "subtexel/rig.hpp"

namespace subtexel {

/// Describes the pixels that read() gives by default.
struct Metadata {
  std::string format = {};  ///< "png", "jpeg", "tiff", "webp", "pnm" or "pfm"
  Shape shape = {};         ///< upright
  Type type = Type::uint8;
  int orientation = 1;  ///< of the stored pixels, as EXIF numbers it: 1 (upright) to 8
  std::vector<std::byte> icc_profile = {};
  std::vector<std::byte> exif = {};  ///< from the TIFF header on
};

enum class Color {
  keep,  ///< The stored values.
  srgb,  ///< Converted through the file's profile, if it has one.
};

struct ReadOptions {
  bool orient = true;
  Color color = Color::keep;
  /// A larger image is refused from its header.
  std::int64_t max_pixels = std::int64_t{1} << 29;
  /// Decodes a JPEG at 1/8, 1/4 or 1/2 of its size, the smallest whose shorter side still has this
  /// many pixels. Sides round up. That is faster, for an image that is to be shrunk anyway.
  std::optional<int> draft = std::nullopt;
};

/// Grey, grey and alpha, RGB or RGBA, in the file's own depth. The content decides the format.
/// Of several pages or frames, the first.
Image read(const std::filesystem::path& path, const ReadOptions& options = {});
Image read(std::span<const std::byte> file, const ReadOptions& options = {});

/// Decodes no pixels.
Metadata read_metadata(const std::filesystem::path& path);
Metadata read_metadata(std::span<const std::byte> file);

/// A .cube file, as Adobe, Resolve or OpenColorIO write it. An error gives the line.
Lut read_lut(const std::filesystem::path& path);
Lut read_lut(std::span<const std::byte> file);

struct WriteOptions {
  int quality = 90;  ///< 1 to 100, for JPEG and WebP; 100 is lossless in WebP
  /// Gives the profile, which is left out if it is not for these channels, and the EXIF data,
  /// whose orientation is reset and whose thumbnail is dropped.
  std::optional<Metadata> metadata = std::nullopt;
  /// Needed for an image with alpha in a format without it: see flattened().
  std::optional<Fill> background = std::nullopt;
};

/// The extension decides the format. A type that it cannot hold is scaled to one that it can. The
/// file is replaced whole or not at all.
void write(const std::filesystem::path& path, const ImageView& image,
           const WriteOptions& options = {});

/// The format that write() uses for `path`, or empty if the extension is unknown.
std::optional<std::string_view> format_of(const std::filesystem::path& path);

/// An image of 2 or 4 channels, laid over a grey or RGB background in the image's own units. Grey
/// over a colour becomes RGB.
Image flattened(const ImageView& image, const Fill& background);

/// A calibration from OpenCV (YAML, XML), ROS, Middlebury or KITTI. Of a pair, the left camera.
Camera read_camera(const std::filesystem::path& path);

namespace stereo {

struct CalibrationOptions {
  /// Of a KITTI file, take cameras 0 and 1 and not the colour ones, 2 and 3.
  bool kitti_gray = false;
};

/// Files that together hold two cameras and their baseline. Of two with a camera each, the left's
/// comes first.
Rig read_calibration(std::span<const std::filesystem::path> paths,
                     const CalibrationOptions& options = {});

/// Binary PLY, with the finite ones of Rig::points(). `colors` is a grey or RGB image of their
/// size.
void write_cloud(const std::filesystem::path& path, const ImageView& points,
                 const ImageView& colors);

}  // namespace stereo
}  // namespace subtexel
