// Interpolation at arbitrary points. The filter is nearest, linear, cubic or lanczos, and the
// others are refused. Sources have a pixel type or int16.
#pragma once

#include <optional>
#include <span>

#include "subtexel/border.hpp"
#include "subtexel/context.hpp"
#include "subtexel/points.hpp"
#include "subtexel/resize.hpp"

namespace subtexel {

enum class Precision {
  full,     ///< Coordinates are rounded to 2^-24 of a pixel.
  texture,  ///< The texture unit's arithmetic, on any back end. For nearest and linear.
};

/// Whether a GPU reads through the texture unit or with global loads, for Precision::texture. This
/// is a hint, and never changes an integer result.
enum class Fetch { automatic, texture, global };

struct SampleOptions {
  Filter filter = Filter::linear;
  Border border = Border::replicate;
  /// The colour of a constant border, and the result for a point that is not finite.
  Fill fill = 0;
  /// If true, coordinates run from 0 to 1 between the image's outer edges, and are not in pixels.
  bool normalized = false;
  Precision precision = Precision::full;
  Fetch fetch = Fetch::automatic;
};

/// Interpolates `source` at each of the points. `target` is float32 in the source's units, with the
/// points' size and the source's channels. It must not overlap the points.
void sample(Context& context, const ImageView& source, const Points& points,
            const ImageView& target, const SampleOptions& options = {});

void sample(Context& context, std::span<const ImageView> sources, const Points& points,
            std::span<const ImageView> targets, const SampleOptions& options = {});

/// An interval: the values of x at a table's first and last entries, or a histogram's outer edges.
struct Domain {
  double first = 0;
  double last = 1;
};

struct LookupOptions {
  /// Two different, finite ends. Empty means that x is an index into the table.
  std::optional<Domain> domain = std::nullopt;
  Filter filter = Filter::linear;
  Precision precision = Precision::full;
};

/// Interpolates a `table` of one row at each `x`, as sample() does for an image. The table may be
/// on the host. `x` has one channel and is clamped to the domain, and NaN gives NaN.
void lookup(Context& context, const ImageView& table, const Points& x, const ImageView& target,
            const LookupOptions& options = {});

}  // namespace subtexel
