#include "call/whole_pixels.hpp"

#include <cmath>

#include "call/padding.hpp"
#include "engines/pointwise/job.hpp"

namespace subtexel::detail {
namespace {

// Whether sampling at a whole pixel returns that pixel's bits. Weighting by alpha, texture
// precision and the antialiasing of floats can each round it.
bool keeps_pixels(const Run& run, const WarpOptions& options) {
  const bool blends = options.filter != Filter::nearest || options.antialias;
  return run.target.type == run.source.type &&
         (!blends || (options.alpha == Alpha::none && options.precision == Precision::full)) &&
         (!options.antialias || traits_of(run.source.type).is_integer);
}

bool is_whole_shift(double shift) { return std::abs(shift) < kNear && shift == std::floor(shift); }

// The target positions p in 0..size - 1 for which step * p + shift lies in 0..source_size - 1.
// `step` is 1 or -1.
Interval positions_inside(double step, double shift, int source_size, int size) {
  const int lowest = static_cast<int>(step > 0 ? -shift : shift - (source_size - 1));
  const int first = std::max(lowest, 0);
  return {first, std::min(lowest + source_size, size) - first};
}

}  // namespace

bool move_whole_pixels(ContextState& state, const Run& run, const Coordinates& coordinates,
                       const WarpOptions& options) {
  if (coordinates.kind != Coordinates::Kind::affine || coordinates.matrices.entries != nullptr)
    return false;
  const double* m = coordinates.matrices.first.m;
  // The rows of the matrix that depend on the target's x, and on its y.
  const bool transposes = m[0] == 0;
  const double* across = transposes ? m + 3 : m;
  const double* down = transposes ? m : m + 3;
  if (std::abs(across[0]) != 1 || across[1] != 0 || down[0] != 0 || std::abs(down[1]) != 1 ||
      !is_whole_shift(across[2]) || !is_whole_shift(down[2]) || !keeps_pixels(run, options)) {
    return false;
  }
  Batch source = transposes ? transposed(run.source) : run.source;
  const Interval columns = positions_inside(across[0], across[2], source.width, run.target.width);
  const Interval rows = positions_inside(down[1], down[2], source.height, run.target.height);
  if (columns.count <= 0 || rows.count <= 0) return false;
  const Rect picture{columns.first, rows.first, columns.end(), rows.end()};
  std::vector<Batch> bars;
  add_bars(run.target, picture, bars);
  if (!bars.empty() && options.border != Border::constant) return false;
  fill_bars(state, bars,
            [&](int c) { return wide_element_bits(source.type, fill_value(options.fill, c)); });
  source.data += static_cast<int>(across[0] * columns.first + across[2]) * source.pixel_stride +
                 static_cast<int>(down[1] * rows.first + down[2]) * source.row_stride;
  source.pixel_stride *= static_cast<int>(across[0]);
  source.row_stride *= static_cast<int>(down[1]);
  source.width = columns.count;
  source.height = rows.count;
  run_job(state, ConvertJob{source, cropped(run.target, picture)});
  return true;
}

}  // namespace subtexel::detail
