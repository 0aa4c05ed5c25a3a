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
  /// The shape after the image has been turned upright.
  Shape shape = {};
  Type type = Type::uint8;
  /// How the stored pixels are oriented, as EXIF numbers it: 1 (upright) to 8.
  int orientation = 1;
  /// The file's ICC profile, or one made from the file's other colour information. Empty means
  /// sRGB.
  std::vector<std::byte> icc_profile = {};
  /// The EXIF data, starting at its TIFF header.
  std::vector<std::byte> exif = {};
  /// The number of pages, or of an animation's frames.
  int pages = 1;
  /// The resolution along the axes of the upright image.
  std::optional<Resolution> resolution = std::nullopt;
  std::vector<std::byte> xmp = {};
  /// How many of the last channels are neither colour nor alpha, as in a multispectral TIFF.
  int extra_bands = 0;
  /// The value that marks missing data in a GeoTIFF.
  std::optional<double> no_data = std::nullopt;
  /// The colour of each index, if the pixels are indices, which needs Palette::indices.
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
  /// Turns the image upright, as the file's orientation says.
  bool orient = true;
  Color color = Color::keep;
  /// An image is refused, before it is decoded, if it has more pixels than this, or if its pixels
  /// take more than 16 * max_pixels bytes.
  std::int64_t max_pixels = std::int64_t{1} << 29;
  /// Decodes a JPEG at 1/8, 1/4 or 1/2 of its size, the smallest whose shorter side still has this
  /// many pixels. Sides round up. That is faster, for an image that is to be shrunk anyway.
  std::optional<int> draft = std::nullopt;
  /// The format to convert to: gray, rgb, bgr, rgba or bgra. Empty keeps the file's channels.
  std::optional<Format> target = std::nullopt;
  /// The type to convert to, by mapping full range onto full range. Empty keeps the file's type.
  std::optional<Type> type = std::nullopt;
  /// The page to read, from 0, or the frame of an animation as it is displayed.
  int page = 0;
  Palette palette = Palette::colors;
  Damaged damaged = Damaged::refuse;
};

/// Decodes a file, given by its path or its bytes, into an image on the host. By default that is
/// grey, grey and alpha, RGB or RGBA, in the file's own depth. The format is recognised from the
/// content, not from the name. Throws Error if the file cannot be read or decoded.
Image read(const std::filesystem::path& path, const ReadOptions& options = {});
Image read(std::span<const std::byte> file, const ReadOptions& options = {});

/// A file's path, or its bytes, which must last until the call returns.
using FileSource = std::variant<std::filesystem::path, std::span<const std::byte>>;

/// A handler that is called for each file that fails, in order, while the call goes on with the
/// other files. Without a handler, the first failure is thrown. It must not use the call's context.
using OnError = std::function<void(std::size_t index, const Error& error)>;

/// Gives the pixels of read() on the context's device. Every call that reads onto a GPU waits for
/// its own work, since it must report bad files.
Image read(Context& context, const FileSource& source, const ReadOptions& options = {});

/// Reads many files onto the context's device, much faster than a read() of each. The result has an
/// entry for each file, which is empty if the file failed and went to `on_error`.
std::vector<std::optional<Image>> read_batch(Context& context, std::span<const FileSource> sources,
                                             const ReadOptions& options = {},
                                             const OnError& on_error = {});

/// Receives a group of images: images[i] is that of file `first` + i, or empty if that file failed.
/// The views are valid only for work that the callback finishes, or queues on the context, before
/// it returns.
using UseImages =
    std::function<void(std::size_t first, std::span<const std::optional<ImageView>> images)>;

/// Reads any number of files as read_batch() does, but in bounded memory, and passes them to `use`
/// a group at a time, in order. On a GPU this also avoids an allocation for each image.
void read_in_groups(Context& context, std::span<const FileSource> sources, const UseImages& use,
                    const ReadOptions& options = {}, const OnError& on_error = {});

/// Reads each file as 8-bit pixels in the format `options.target`, and applies preprocess() to it.
/// Of a JPEG, only the part that the result needs is decoded. The target of a file that fails is
/// filled with `options.fill`.
void preprocess(Context& context, std::span<const FileSource> sources,
                std::span<const ImageView> targets, const PreprocessOptions& options = {},
                const ReadOptions& reading = {}, const OnError& on_error = {});

/// How many files this process has read onto GPUs, by where they were decoded.
struct DecodeCounts {
  std::int64_t on_gpu = 0;
  std::int64_t on_cpu = 0;
};

/// Returns the counts so far, which show how many files fell back to the CPU's decoders.
DecodeCounts decode_counts();

/// Describes a file without decoding its pixels.
Metadata read_metadata(const std::filesystem::path& path);
Metadata read_metadata(std::span<const std::byte> file);

/// The fields mean what those of ReadOptions do.
struct MetadataOptions {
  int page = 0;
  Palette palette = Palette::colors;
};

/// Describes what read() gives with this page and this treatment of a palette.
Metadata read_metadata(const std::filesystem::path& path, const MetadataOptions& options);
Metadata read_metadata(std::span<const std::byte> file, const MetadataOptions& options);

/// Reads a .cube file, as Adobe, Resolve or OpenColorIO write it. The Error for a malformed file
/// gives the line.
Lut read_lut(const std::filesystem::path& path);
Lut read_lut(std::span<const std::byte> file);

/// A JPEG's or an AVIF's chroma subsampling: which pixels share one chroma sample.
enum class Subsampling {
  yuv444,  ///< Each pixel has its own.
  yuv422,  ///< Two pixels side by side share one.
  yuv420,  ///< A square of four pixels shares one.
};

struct WriteOptions {
  /// 1 to 100, for JPEG, WebP and AVIF. For WebP and AVIF, 100 is lossless.
  int quality = 90;
  /// Supplies the profile, the EXIF and XMP data, the resolution, and what the channels mean. The
  /// stored size is the image's, and the stored orientation is upright. Whatever the format cannot
  /// hold gives a warning.
  std::optional<Metadata> metadata = std::nullopt;
  /// The colour to lay an image with alpha over. It is required if the format has no alpha; see
  /// flattened().
  std::optional<Fill> background = std::nullopt;
  /// For JPEG and AVIF. By default it is 4:2:0 below a quality of 90, and 4:4:4 from there on.
  std::optional<Subsampling> subsampling = std::nullopt;
};

/// Writes a host image to a file, in the format that the extension names. A type that the format
/// cannot hold is scaled to one that it can, with a warning if that clips values. The file is
/// replaced whole or not at all. Throws Error for an unknown extension, or if writing fails.
void write(const std::filesystem::path& path, const ImageView& image,
           const WriteOptions& options = {});

/// Writes each image, which is on the context's device, to its path, with the bytes that the host's
/// write() gives. `options` is empty, or has one entry for all images, or one for each.
void write(Context& context, std::span<const std::filesystem::path> paths,
           std::span<const ImageView> images, std::span<const WriteOptions> options = {},
           const OnError& on_error = {});
void write(Context& context, const std::filesystem::path& path, const ImageView& image,
           const WriteOptions& options = {});

/// Returns, for each image on the context's device, the bytes that write() would store. `format` is
/// a name such as "jpeg", or an extension.
std::vector<std::vector<std::byte>> encode(Context& context, std::span<const ImageView> images,
                                           std::string_view format,
                                           std::span<const WriteOptions> options = {});
std::vector<std::byte> encode(Context& context, const ImageView& image, std::string_view format,
                              const WriteOptions& options = {});

/// The format that write() uses for `path`, or empty if the extension is unknown.
std::optional<std::string_view> format_of(const std::filesystem::path& path);

/// Lays a host image of 2 or 4 channels over `background`, and returns it without its alpha. The
/// background is one grey value or red, green and blue, in the image's own units. A grey image over
/// a colour becomes RGB.
Image flattened(const ImageView& image, const Fill& background);

struct ReadCameraOptions {
  /// The lens model, for a file that does not name one. Empty means pinhole.
  std::optional<CameraModel> model = std::nullopt;
  /// The images' width and height: for a file that has none, or that has several, as ZED's do.
  std::optional<std::array<int, 2>> size = std::nullopt;
  /// Which of the file's cameras to read, counted from 0. In a stereo pair, 1 is the right camera.
  int camera = 0;
};

/// Reads one camera from a calibration file of OpenCV, ROS, Kalibr, EuRoC, ZED, COLMAP, Middlebury
/// or KITTI.
Camera read_camera(const std::filesystem::path& path);
Camera read_camera(const std::filesystem::path& path, const ReadCameraOptions& options);

namespace stereo {

struct CalibrationOptions {
  /// In a KITTI file, selects the grey cameras, 0 and 1, in place of the colour ones, 2 and 3.
  bool kitti_gray = false;
  /// `model` and `size` are as in ReadCameraOptions.
  std::optional<CameraModel> model = std::nullopt;
  std::optional<std::array<int, 2>> size = std::nullopt;
  /// The indices of the left and the right camera among all the files' cameras, counted from 0.
  std::array<int, 2> cameras = {0, 1};
  /// As in RigOptions.
  std::optional<double> alpha = std::nullopt;
};

/// Reads a rig from files that together hold two cameras and their baseline. If each camera has a
/// file of its own, the left camera's comes first.
Rig read_calibration(std::span<const std::filesystem::path> paths,
                     const CalibrationOptions& options = {});

/// Writes the finite points of `points` as a binary PLY file. That image is on the host, with three
/// channels of float32, as Rig::points() gives. `colors` is a grey or RGB image of the same size.
void write_cloud(const std::filesystem::path& path, const ImageView& points,
                 const ImageView& colors);

}  // namespace stereo
}  // namespace subtexel
