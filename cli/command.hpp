#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>
#include <vector>

#include <fmt/format.h>

#include "subtexel/io.hpp"
#include "subtexel/subtexel.hpp"

namespace subtexel::cli {

class Options;

/// The arguments are wrong whatever the files hold.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The value of an option that has no default. Throws UsageError if it was not given.
template <class Value>
Value required(const std::optional<Value>& value, std::string_view name, std::string_view remedy) {
  if (!value) throw UsageError(fmt::format("{} is missing; give {}", name, remedy));
  return *value;
}

/// A decoded image, and what its channels mean.
struct Input : ImageView {
  Input(const ImageView& pixels, int extras = 0) : ImageView(pixels), extra_bands(extras) {}

  int extra_bands;  ///< as in Metadata
};

/// Whether the last channel is alpha. In an image with extra bands, alpha is treated as one more
/// band.
inline bool has_alpha(const Input& image) {
  return image.extra_bands == 0 && image.channels() % 2 == 0;
}
inline bool has_alpha(const Image& image) { return has_alpha(image.view()); }

/// How a command's output values relate to its input's. The enumerators are compared, and run from
/// the least change to the most.
enum class Values {
  unchanged,
  moved,            ///< Each pixel is one of the input's.
  moved_or_zero,    ///< Each pixel is one of the input's, or 0.
  moved_or_filled,  ///< Each pixel is one of the input's, or a value that the user chose.
  mixed,
  unrelated,  ///< The values are no longer colours, so no profile describes them.
};

/// The Values of a command that only moves pixels, and puts `fill` or `invalid` where it has none.
Values moved_within(const Fill& fill, std::optional<double> invalid);

/// One black pixel and a context. A command runs on these before any file is read, so that the
/// library itself checks the options.
struct Trial {
  explicit Trial(int channels = 1) : pixel(Type::uint8, {1, 1, channels}) {
    std::fill_n(pixel.view().row<std::uint8_t>(0), channels, 0);
  }

  Context context = Context::cpu(1);
  Image pixel;
};

/// A subcommand that turns one image into another.
class Command {
 public:
  struct Help {
    const char* name;
    const char* summary;
    const char* examples;
  };

  struct Output {
    Type type;
    Shape shape;
  };

  virtual ~Command() = default;

  [[nodiscard]] virtual Help help() const = 0;
  virtual void declare(Options& options) = 0;
  /// Throws Error or UsageError for options that suit no image.
  virtual void check() const = 0;

  /// The ReadOptions::draft with which to read an image of that shape.
  [[nodiscard]] virtual std::optional<int> draft_side(Shape /*whole*/) const {
    return std::nullopt;
  }
  /// Returns this command adapted to a draft, which is an image that was decoded at a reduced size.
  /// Returns null if the image was not reduced.
  [[nodiscard]] virtual std::unique_ptr<Command> for_draft(const Metadata& /*whole*/,
                                                           Shape /*draft*/) const {
    return nullptr;
  }

  [[nodiscard]] virtual Values values() const { return Values::mixed; }
  /// Whether the command takes a file's extra bands too. If not, it gets only the channels that
  /// io::shown_channels() counts.
  [[nodiscard]] virtual bool takes_bands(Shape /*whole*/) const { return true; }
  /// The ReadOptions::target with which to read an image of that shape.
  [[nodiscard]] virtual std::optional<Format> format_to_read(Shape /*whole*/) const {
    return std::nullopt;
  }
  /// Lets a command replace the decoded host image before run(), as when it flattens alpha onto
  /// `background`. The background is in the units of the image's type.
  virtual void prepare(Image& /*image*/, const Fill& /*background*/) const {}
  [[nodiscard]] virtual Output output_for(const ImageView& input) const = 0;
  /// About how many bytes of input and output one CPU thread gets through in a second.
  [[nodiscard]] virtual double cpu_rate() const = 0;
  virtual void run(Context& context, const Input& input, const ImageView& output) const = 0;
};

using Commands = std::vector<std::unique_ptr<Command>>;

/// Each of these adds the commands of one file.
void add_augment_commands(Commands& commands);
void add_blur_commands(Commands& commands);
void add_convert_commands(Commands& commands);
void add_correlate_commands(Commands& commands);
void add_lut_commands(Commands& commands);
void add_rank_commands(Commands& commands);
void add_resize_commands(Commands& commands);
void add_undistort_commands(Commands& commands);
void add_vision_commands(Commands& commands);
void add_warp_commands(Commands& commands);

/// Converts a grey or RGB host image to grey.
Image grey_of(Image image);

/// The types that most file formats hold.
inline constexpr std::array kFileTypes{Type::uint8, Type::uint16};

/// Throws UsageError for a --dtype that is not in kFileTypes.
void check_file_type(std::optional<Type> type);

}  // namespace subtexel::cli
