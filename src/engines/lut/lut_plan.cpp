#include "engines/lut/lut_plan.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/element.hpp"

namespace subtexel::detail {
namespace {

// `white` is the input that stands for 1.
void set_axes(TableAxis (&axes)[3], const LutTable& table, int size, float white) {
  for (std::size_t c = 0; c < 3; ++c) {
    const double min = table.domain_min.at(c);
    const double points_per_unit = (size - 1) / (table.domain_max.at(c) - min);
    axes[c] = {static_cast<float>(points_per_unit / white),
               static_cast<float>(-min * points_per_unit), static_cast<float>(size - 1)};
  }
}

// The red, green and blue of each level from 0 to `white`, computed in float64.
template <class T, class Store>
std::vector<T> sample_levels(const LutTable& table, int size, int white, const Store& store) {
  std::vector<T> samples;
  for (int level = 0; level <= white; ++level) {
    for (std::size_t c = 0; c < 3; ++c) {
      const double min = table.domain_min.at(c);
      const double unit =
          (static_cast<double>(level) / white - min) / (table.domain_max.at(c) - min);
      const double position = std::clamp(unit, 0.0, 1.0) * (size - 1);
      const double below = std::min(std::floor(position), size - 2.0);
      const std::size_t index = 3 * static_cast<std::size_t>(below) + c;
      samples.push_back(store(std::lerp(double{table.values[index]},
                                        double{table.values[index + 3]}, position - below)));
    }
  }
  return samples;
}

std::uint8_t nearest_level(double value) {
  return static_cast<std::uint8_t>(std::rint(std::clamp(value, 0.0, 1.0) * 255));
}

float nearest_float(double value) { return static_cast<float>(value); }

// Whether the error of a float32 position, 2^-21 of the domain's largest magnitude, could move a
// result by more than a quarter of a level of uint16.
bool is_steep(const LutTable& table, int size) {
  constexpr double kSteepest = 8;
  for (std::size_t i = 3; i < table.values.size(); ++i) {
    const double min = table.domain_min.at(i % 3);
    const double max = table.domain_max.at(i % 3);
    const double slope =
        std::fabs(table.values[i] - table.values[i - 3]) / (max - min) * (size - 1);
    if (slope * std::max(-min, max) > kSteepest) return true;
  }
  return false;
}

std::vector<std::uint16_t> pack(const std::vector<LatticePoint>& points) {
  const auto code = [](float value) {
    return static_cast<std::uint16_t>(value + PackedLattice::kBias);
  };
  std::vector<std::uint16_t> codes(3 * points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    codes[2 * i] = code(points[i].at[0]);
    codes[2 * i + 1] = code(points[i].at[1]);
    codes[2 * points.size() + i] = code(points[i].at[2]);
  }
  return codes;
}

}  // namespace

LutPlan::LutPlan(const LutState& lut, Type type, gpu::Queue* queue) {
  if (type == Type::uint8 && lut.table_1d && !lut.table_3d) {
    levels_ = sample_levels<std::uint8_t>(*lut.table_1d, lut.size_1d, kLevels - 1, nearest_level);
    return;
  }
  const float white = traits_of(type).white;
  tables_.gain = white;
  if (lut.table_1d) {
    const LutTable& table = *lut.table_1d;
    if (type == Type::uint8 || (type == Type::uint16 && is_steep(table, lut.size_1d))) {
      // With a point for each level, positions are exact.
      const int last = static_cast<int>(white);
      add_curves({sample_levels<float>(table, lut.size_1d, last, nearest_float)}, last + 1, white);
    } else {
      add_curves(table, lut.size_1d, white);
    }
  }
  if (lut.table_3d) add_lattice(*lut.table_3d, lut.size_3d, lut.table_1d ? 1 : white);
  const bool has_codes = type == Type::uint8 && round_lattice_to_codes();
  if (queue != nullptr) move_to_gpu(*queue, has_codes);
}

std::size_t LutPlan::bytes() const {
  return levels_.size() + std::span(curves_).size_bytes() + std::span(points_).size_bytes() +
         (on_gpu_ ? on_gpu_->bytes() : 0);
}

std::string LutPlan::describe() const {
  if (!levels_.empty()) return "lut: a table of levels";
  const Lattice& lattice = tables_.lattice;
  const int side = lattice.points != nullptr ? static_cast<int>(lattice.axes[0].last) + 1 : 0;
  return fmt::format("lut: curves of {} points, a lattice of {} a side{}",
                     std::max(tables_.curves.stride - 1, 0), side,
                     packed_.codes != nullptr ? ", packed for shared memory" : "");
}

void LutPlan::add_curves(const LutTable& table, int size, float white) {
  const auto stride = static_cast<std::size_t>(size) + 1;
  curves_.resize(3 * stride);
  for (std::size_t i = 0; i < table.values.size(); ++i) {
    curves_[i % 3 * stride + i / 3] = table.values[i];
  }
  tables_.curves.values = curves_.data();
  tables_.curves.stride = static_cast<int>(stride);
  set_axes(tables_.curves.axes, table, size, white);
}

void LutPlan::add_lattice(const LutTable& table, int size, float white) {
  const int row = size | 1;
  const int slice = row * size | 1;
  // The padding holds the far corner of the last point's cell.
  points_.resize(static_cast<std::size_t>(round_up((slice + row + 1) * size + 1, 8)));
  auto value = table.values.begin();
  for (int line = 0; line < size * size; ++line) {
    const int first = line / size * slice + line % size * row;
    for (int i = 0; i < 3 * size; ++i) points_[unsigned(first + i / 3)].at[i % 3] = *value++;
  }
  tables_.lattice = {.points = points_.data(), .steps = {1, row, slice}, .axes = {}};
  set_axes(tables_.lattice.axes, table, size, white);
}

// Rounds each value to a whole number of 2^-bits levels of uint8, with the most bits that fit
// int16. Every back end computes with these, so that a GPU may keep them in 6 bytes a point.
// Returns false, and changes nothing, if the values are too large even for kFewestBits.
bool LutPlan::round_lattice_to_codes() {
  constexpr int kMostBits = 7;
  constexpr int kFewestBits = 3;
  double largest = 0;
  for (const LatticePoint& point : points_) {
    for (const float value : point.at) largest = std::max<double>(largest, std::fabs(value));
  }
  for (int bits = kMostBits; bits >= kFewestBits; --bits) {
    const double codes_per_unit = 255 << bits;
    if (largest * codes_per_unit > PackedLattice::kBias - 1) continue;
    for (LatticePoint& point : points_) {
      for (float& value : point.at) value = static_cast<float>(std::rint(value * codes_per_unit));
    }
    tables_.gain = std::ldexp(1.0F, -bits);
    return true;
  }
  return false;
}

void LutPlan::move_to_gpu(gpu::Queue& queue, bool has_codes) {
  packed_.points = static_cast<int>(points_.size());
  const bool packs = has_codes && packed_.bytes() <= queue.limits().shared_per_block;
  Table& table = on_gpu_.emplace(queue);
  const auto curves = table.add(curves_);
  const auto codes = table.add(packs ? pack(points_) : std::vector<std::uint16_t>());
  const auto points = table.add(points_);
  table.upload();
  if (!curves_.empty()) tables_.curves.values = table[curves];
  if (!points_.empty()) tables_.lattice.points = table[points];
  if (packs) packed_.codes = table[codes];
  curves_ = std::vector<float>();
  points_ = std::vector<LatticePoint>();
}

}  // namespace subtexel::detail
