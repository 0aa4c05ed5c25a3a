// Colour look-up tables.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "subtexel/context.hpp"
#include "subtexel/view.hpp"

namespace subtexel {

/// How a 3-D table is read between its points. A 1-D table is always read linearly.
enum class LutFilter { tetrahedral, linear };

/// One stage of a Lut. Inputs and outputs are in units of the full range, so white is 1.
struct LutTable {
  /// Red, green and blue for each point. In a 3-D table red changes fastest and blue slowest.
  std::vector<float> values;
  /// The inputs at the first and the last point, for each channel. Inputs are clamped to this
  /// range.
  std::array<float, 3> domain_min{0, 0, 0};
  std::array<float, 3> domain_max{1, 1, 1};
};

namespace detail {
struct LutState;
}  // namespace detail

/// A 1-D table, a 3-D table, or the first followed by the second. It is immutable, copies share
/// its values, and any number of threads and contexts may use it at once.
class Lut {
 public:
  static constexpr int kMaxSize1d = 65536;
  static constexpr int kMaxSize3d = 256;

  /// Throws Error unless at least one table is given, and each has from 2 to kMaxSize1d or
  /// kMaxSize3d points a side, values within +-1e37, and a domain whose maximum is above its
  /// minimum.
  Lut(std::optional<LutTable> table_1d, std::optional<LutTable> table_3d);
  // Moves copy too, so that no Lut is ever empty.
  Lut(const Lut&) = default;
  Lut& operator=(const Lut&) = default;

  const std::optional<LutTable>& table_1d() const;
  const std::optional<LutTable>& table_3d() const;

 private:
  friend struct detail::LutState;
  std::shared_ptr<const detail::LutState> state_;
};

struct LutOptions {
  LutFilter filter = LutFilter::tetrahedral;
};

/// Maps each pixel's colour through `lut`. `source` and `target` have one shape and one pixel type,
/// and may overlap. They are RGB, or RGB and an alpha that is copied. A grey image, with or without
/// alpha, is refused unless `lut` is only a 1-D table whose three curves are the same.
void apply_lut(Context& context, const ImageView& source, const ImageView& target, const Lut& lut,
               const LutOptions& options = {});
void apply_lut(Context& context, std::span<const ImageView> sources,
               std::span<const ImageView> targets, const Lut& lut, const LutOptions& options = {});

/// Replaces each level of a uint8 image by its entry in `table`, which is a uint8 image of 256 by 1
/// pixels, on the host or the context's device. The table has one channel for all of the image's,
/// or one for each, or 3 for an image of 4, whose alpha is then copied. It must not overlap a
/// target.
void apply_lut(Context& context, const ImageView& source, const ImageView& target,
               const ImageView& table);
void apply_lut(Context& context, std::span<const ImageView> sources,
               std::span<const ImageView> targets, const ImageView& table);

}  // namespace subtexel
