// Files: images, .cube, calibrations and PLY. Link subtexel::io.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "subtexel/error.hpp"
#include "subtexel/fill.hpp"
#include "subtexel/image.hpp"
#include "subtexel/lut.hpp"
#include "subtexel/preprocess.hpp"
#include "subtexel/rig.hpp"

namespace subtexel {

/// Dots per inch, across and down.
using Resolution = std::array<double, 2>;

/// Red, green, blue and alpha.
using PaletteColor = std::array<std::uint8_t, 4>;

/// Describes the pixels that read() gives by default.
struct Metadata {
  /// "jpeg", "png", "tiff", "webp", "avif", "heic", "gif", "bmp", "pnm" or "pfm".
  std::string format = {};
  Shape shape = {};  ///< upright
  Type type = Type::uint8;
  int orientation = 1;  ///< of the stored pixels, as EXIF numbers it: 1 (upright) to 8
  /// The file's own, or one that is made from whatever else describes its colours. None means sRGB.
  std::vector<std::byte> icc_profile = {};
  std::vector<std::byte> exif = {};  ///< from the TIFF header on
  /// The header is that of a JPEG which a GPU decodes. The CPU decodes any other file for it.
  bool decodes_on_gpu = false;
  int pages = 1;                                        ///< or frames
  std::optional<Resolution> resolution = std::nullopt;  ///< upright
  std::vector<std::byte> xmp = {};
  /// How many of the last channels are neither colour nor alpha, as in a multispectral TIFF.
  int extra_bands = 0;
  std::optional<double> no_data = std::nullopt;  ///< the value of a GeoTIFF's holes
  /// What the pixels stand for, if they are indices. That takes Palette::indices.
  std::vector<PaletteColor> palette = {};
};

enum class Color {
  keep,  ///< The stored values.
  srgb,  ///< Converted through the file's profile, if it has one.
};

/// What a file with a palette gives. Other files are not affected.
enum class Palette {
  colors,
  indices,  ///< The stored numbers, as a segmentation mask needs.
};

/// What becomes of a file whose header is whole, but whose pixels are cut short or damaged.
enum class Damaged {
  refuse,
  recover,  ///< Gives what can be decoded, with the rest mid-grey or blank, and a warning.
};

struct ReadOptions {
  bool orient = true;
  Color color = Color::keep;
  /// A larger image is refused from its header, and so is one of more than 16 times as many bytes.
  std::int64_t max_pixels = std::int64_t{1} << 29;
  /// Decodes a JPEG at 1/8, 1/4 or 1/2 of its size, the smallest whose shorter side still has this
  /// many pixels. Sides round up. That is faster, for an image that is to be shrunk anyway.
  std::optional<int> draft = std::nullopt;
  /// gray, rgb, bgr, rgba or bgra, in place of the file's own channels.
  std::optional<Format> target = std::nullopt;
  /// In place of the file's own type, whose full range is mapped onto this one's.
  std::optional<Type> type = std::nullopt;
  int page = 0;  ///< or the frame of an animation, as it is shown
  Palette palette = Palette::colors;
  Damaged damaged = Damaged::refuse;
};

/// By default grey, grey and alpha, RGB or RGBA, in the file's own depth, on the host. The content
/// decides the format.
Image read(const std::filesystem::path& path, const ReadOptions& options = {});
Image read(std::span<const std::byte> file, const ReadOptions& options = {});

/// A file's path, or its bytes, which must last until the call returns.
using FileSource = std::variant<std::filesystem::path, std::span<const std::byte>>;

/// Is told of each file that fails, in order, and the rest go on. Without one, the first failure is
/// thrown. It must not use the call's context.
using OnError = std::function<void(std::size_t index, const Error& error)>;

/// The same pixels, on the context's device. Every call that reads onto a GPU waits for its own
/// work, since it must report bad files.
Image read(Context& context, const FileSource& source, const ReadOptions& options = {});

/// An image for each file, or nothing for one that failed. This is much faster than a read() of
/// each.
std::vector<std::optional<Image>> read_batch(Context& context, std::span<const FileSource> sources,
                                             const ReadOptions& options = {},
                                             const OnError& on_error = {});

/// The images of the files from number `first` on, with nothing for one that failed. They serve
/// only the work that is done, or queued on the context, before this returns.
using UseImages =
    std::function<void(std::size_t first, std::span<const std::optional<ImageView>> images)>;

/// read_batch() in bounded memory, for any number of files. `use` gets a group of them at a time,
/// in order. On a GPU this also spares an allocation for each image.
void read_in_groups(Context& context, std::span<const FileSource> sources, const UseImages& use,
                    const ReadOptions& options = {}, const OnError& on_error = {});

/// preprocess() of the files, which are read as 8 bits of `options.target`. Of a JPEG, only the
/// part under the result is decoded. The target of a file that fails is filled with `options.fill`.
void preprocess(Context& context, std::span<const FileSource> sources,
                std::span<const ImageView> targets, const PreprocessOptions& options = {},
                const ReadOptions& reading = {}, const OnError& on_error = {});

/// How many files this process has read onto GPUs, by where they were decoded.
struct DecodeCounts {
  std::int64_t on_gpu = 0;
  std::int64_t on_cpu = 0;
};

DecodeCounts decode_counts();

/// Decodes no pixels.
Metadata read_metadata(const std::filesystem::path& path);
Metadata read_metadata(std::span<const std::byte> file);

/// These are as in ReadOptions.
struct MetadataOptions {
  int page = 0;
  Palette palette = Palette::colors;
};

Metadata read_metadata(const std::filesystem::path& path, const MetadataOptions& options);
Metadata read_metadata(std::span<const std::byte> file, const MetadataOptions& options);

/// A .cube file, as Adobe, Resolve or OpenColorIO write it. An error gives the line.
Lut read_lut(const std::filesystem::path& path);
Lut read_lut(std::span<const std::byte> file);

/// How many luma samples of a JPEG share a chroma sample.
enum class Subsampling {
  yuv444,  ///< None do.
  yuv422,  ///< Two side by side.
  yuv420,  ///< A square of four.
};

struct WriteOptions {
  int quality = 90;  ///< 1 to 100, for JPEG, WebP and AVIF; 100 is lossless in the last two
  /// Gives the profile, the EXIF and XMP data, the resolution, and what the channels mean. The size
  /// and the orientation become the image's. What the format cannot hold gives a warning.
  std::optional<Metadata> metadata = std::nullopt;
  /// Needed for an image with alpha in a format without it: see flattened().
  std::optional<Fill> background = std::nullopt;
  /// For JPEG and AVIF. By default it is 4:2:0 below a quality of 90, and 4:4:4 from there on.
  std::optional<Subsampling> subsampling = std::nullopt;
};

/// Stores a host image. The extension decides the format. A type that it cannot hold is scaled to
/// one that it can, with a warning if that clips values. The file is replaced whole or not at all.
void write(const std::filesystem::path& path, const ImageView& image,
           const WriteOptions& options = {});

/// The same files, from images on the context's device. `options` has none, one, or one for each.
void write(Context& context, std::span<const std::filesystem::path> paths,
           std::span<const ImageView> images, std::span<const WriteOptions> options = {},
           const OnError& on_error = {});
void write(Context& context, const std::filesystem::path& path, const ImageView& image,
           const WriteOptions& options = {});

/// The bytes that write() would store. `format` is a name such as "jpeg", or an extension.
std::vector<std::vector<std::byte>> encode(Context& context, std::span<const ImageView> images,
                                           std::string_view format,
                                           std::span<const WriteOptions> options = {});
std::vector<std::byte> encode(Context& context, const ImageView& image, std::string_view format,
                              const WriteOptions& options = {});

/// The format that write() uses for `path`, or empty if the extension is unknown.
std::optional<std::string_view> format_of(const std::filesystem::path& path);

/// A host image of 2 or 4 channels, laid over a grey or RGB background in the image's own units.
/// Grey over a colour becomes RGB.
Image flattened(const ImageView& image, const Fill& background);

struct ReadCameraOptions {
  /// For a file that does not name its lens model. Empty means pinhole.
  std::optional<CameraModel> model = std::nullopt;
  /// The images' width and height: for a file that has none, or that has several, as ZED's do.
  std::optional<std::array<int, 2>> size = std::nullopt;
  /// Which of the file's cameras, from 0. Of a pair, 1 is the right one.
  int camera = 0;
};

/// A calibration from OpenCV, ROS, Kalibr, EuRoC, ZED, COLMAP, Middlebury or KITTI.
Camera read_camera(const std::filesystem::path& path);
Camera read_camera(const std::filesystem::path& path, const ReadCameraOptions& options);

namespace stereo {

struct CalibrationOptions {
  /// Of a KITTI file, take cameras 0 and 1 and not the colour ones, 2 and 3.
  bool kitti_gray = false;
  /// These two are as in ReadCameraOptions.
  std::optional<CameraModel> model = std::nullopt;
  std::optional<std::array<int, 2>> size = std::nullopt;
  /// The left and the right one among all the files' cameras, from 0.
  std::array<int, 2> cameras = {0, 1};
  /// As in RigOptions.
  std::optional<double> alpha = std::nullopt;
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
