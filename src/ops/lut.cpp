#include "subtexel/lut.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "base/fail.hpp"
#include "base/lut_limits.hpp"
#include "engines/lut/job.hpp"

namespace subtexel {
namespace detail {
namespace {

void check_numbers(std::string_view name, const LutTable& table) {
  const auto wild = std::ranges::find_if_not(table.values, is_lut_value);
  if (wild != table.values.end()) {
    reject("Lut: {} holds the value {}; give finite values within +-{}", name, *wild,
           kLargestLutValue);
  }
  for (std::size_t c = 0; c < 3; ++c) {
    if (is_lut_domain(table.domain_min.at(c), table.domain_max.at(c))) continue;
    reject("Lut: the domain of {} runs from {} to {}; give a finite maximum above the minimum",
           name, table.domain_min.at(c), table.domain_max.at(c));
  }
}

int checked_size_1d(const LutTable& table) {
  const std::size_t size = table.values.size() / 3;
  if (size * 3 != table.values.size() || size < 2 || size > Lut::kMaxSize1d) {
    reject("Lut: table_1d has {} values; give 3 for each of 2 to {} points", table.values.size(),
           Lut::kMaxSize1d);
  }
  check_numbers("table_1d", table);
  return static_cast<int>(size);
}

int checked_size_3d(const LutTable& table) {
  const auto size = static_cast<std::size_t>(
      std::lround(std::cbrt(static_cast<double>(table.values.size()) / 3)));
  if (size * size * size * 3 != table.values.size() || size < 2 || size > Lut::kMaxSize3d) {
    reject("Lut: table_3d has {} values; give 3 for each point of a cube of 2 to {} a side",
           table.values.size(), Lut::kMaxSize3d);
  }
  check_numbers("table_3d", table);
  return static_cast<int>(size);
}

bool is_grey(std::span<const float> triples) {
  for (std::size_t i = 0; i < triples.size(); i += 3) {
    if (triples[i] != triples[i + 1] || triples[i] != triples[i + 2]) return false;
  }
  return true;
}

std::int64_t new_identity() {
  static std::atomic<std::int64_t> issued{0};
  return ++issued;
}

}  // namespace
}  // namespace detail

Lut::Lut(std::optional<LutTable> table_1d, std::optional<LutTable> table_3d) {
  using namespace detail;
  if (!table_1d && !table_3d) reject("Lut: there is no table; give table_1d, table_3d or both");
  LutState state{.table_1d = {}, .table_3d = {}, .identity = new_identity()};
  if (table_1d) {
    state.size_1d = checked_size_1d(*table_1d);
    state.suits_grey = !table_3d && is_grey(table_1d->values) && is_grey(table_1d->domain_min) &&
                       is_grey(table_1d->domain_max);
  }
  if (table_3d) state.size_3d = checked_size_3d(*table_3d);
  state.table_1d = std::move(table_1d);
  state.table_3d = std::move(table_3d);
  state_ = std::make_shared<const LutState>(std::move(state));
}

const std::optional<LutTable>& Lut::table_1d() const { return state_->table_1d; }
const std::optional<LutTable>& Lut::table_3d() const { return state_->table_3d; }

}  // namespace subtexel
