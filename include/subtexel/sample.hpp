// Values between pixels. The filters are nearest, linear, cubic and lanczos.
#pragma once

#include <optional>
#include <span>

#include "subtexel/border.hpp"
#include "subtexel/context.hpp"
#include "subtexel/points.hpp"
#include "subtexel/resize.hpp"

namespace subtexel {

enum class Precision {
  full,     ///< Points count to 2^-24 of a pixel.
  texture,  ///< The texture unit's arithmetic, on any back end. For nearest and linear.
};

/// How a GPU should read. This is a hint, and never changes an integer result.
enum class Fetch { automatic, texture, global };

struct SampleOptions {
  Filter filter = Filter::linear;
  Border border = Border::replicate;
  /// Also the result for a point that is not finite.
  Fill fill = 0;
  /// Points run from 0 to 1 between the image's outer edges.
  bool normalized = false;
  Precision precision = Precision::full;
  Fetch fetch = Fetch::automatic;
};

/// `target` is float32 in the source's units, with the points' size and the source's channels.
void sample(Context& context, const ImageView& source, const Points& points,
            const ImageView& target, const SampleOptions& options = {});

void sample(Context& context, std::span<const ImageView> sources, const Points& points,
            std::span<const ImageView> targets, const SampleOptions& options = {});

/// The values of x at a table's first and last entries.
struct Domain {
  double first = 0;
  double last = 1;
};

struct LookupOptions {
  /// Empty means that x counts entries.
  std::optional<Domain> domain = std::nullopt;
  Filter filter = Filter::linear;
  Precision precision = Precision::full;
};

/// sample() for a `table` of one row, which may be on the host, and points of one channel. These
/// are clamped to the domain, and NaN gives NaN.
void lookup(Context& context, const ImageView& table, const Points& x, const ImageView& target,
            const LookupOptions& options = {});

}  // namespace subtexel
