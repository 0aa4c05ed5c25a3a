#pragma once

#include <array>
#include <memory>
#include <stdexcept>
#include <vector>

#include <fmt/core.h>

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

/// Beside extra bands, alpha is one more of them.
inline bool has_alpha(const Input& image) {
  return image.extra_bands == 0 && image.channels() % 2 == 0;
}
inline bool has_alpha(const Image& image) { return has_alpha(image.view()); }

/// What a command's result has to do with its input's values, in order from the least change on.
enum class Values {
  unchanged,
  moved,            ///< Each pixel is one of the input's.
  moved_or_zero,    ///< The others are 0.
  moved_or_filled,  ///< The others have a value that the user chose.
  mixed,
  unrelated,  ///< They are no colours any more, so no profile describes them.
};

/// Of a command that moves pixels, and has `fill` or holes around them.
Values moved_within(const Fill& fill, std::optional<double> invalid);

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

  /// ReadOptions::draft, for an image of that shape.
  [[nodiscard]] virtual std::optional<int> draft_side(Shape /*whole*/) const {
    return std::nullopt;
  }
  /// The command that gives this one's result from a draft. Null if the draft is the whole image.
  [[nodiscard]] virtual std::unique_ptr<Command> for_draft(const Metadata& /*whole*/,
                                                           Shape /*draft*/) const {
    return nullptr;
  }

  [[nodiscard]] virtual Values values() const { return Values::mixed; }
  /// Whether it takes all channels of a file with extra bands. Otherwise it gets the picture's.
  [[nodiscard]] virtual bool takes_bands(Shape /*whole*/) const { return true; }
  /// ReadOptions::target, for an image of that shape.
  [[nodiscard]] virtual std::optional<Format> format_to_read(Shape /*whole*/) const {
    return std::nullopt;
  }
  /// Changes a decoded image that has alpha, on the host. `background` is in its units.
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

/// A host image of grey or RGB, as grey.
Image grey_of(Image image);

/// The types that most file formats hold.
inline constexpr std::array kFileTypes{Type::uint8, Type::uint16};

/// Throws UsageError for a --dtype other than those.
void check_file_type(std::optional<Type> type);

}  // namespace subtexel::cli
