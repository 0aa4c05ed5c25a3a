#include "call/overlap.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <vector>

#include "base/batch.hpp"

namespace subtexel::detail {
namespace {

Extent addresses_of(const ImageView& view) {
  const Extent extent = extent_of(batch_of(view));
  return {address_of(view) + extent.begin, address_of(view) + extent.end};
}

Extent hull_of(Views views) {
  Extent hull{std::numeric_limits<std::int64_t>::max(), 0};
  for (const ImageView& view : views) {
    const Extent range = addresses_of(view);
    hull = {std::min(hull.begin, range.begin), std::max(hull.end, range.end)};
  }
  return hull;
}

/// A multiple of `stride`, from 0 to `most` times it.
struct Term {
  std::int64_t stride;
  std::int64_t most;
};

// Whether one multiple from each term can add up to `sum`. The terms are sorted by falling stride.
// In a usual layout each stride is about the most that the later terms can add, so only two or
// three of its multiples need to be tried.
bool can_add_up(std::span<const Term> terms, std::int64_t sum) {
  if (terms.empty()) return sum == 0;
  const auto [stride, most] = terms.front();
  std::int64_t reach = 0;
  std::int64_t divisor = stride;
  for (const Term& term : terms.subspan(1)) {
    reach += term.stride * term.most;
    divisor = std::gcd(divisor, term.stride);
  }
  if (sum % divisor != 0) return false;
  const std::int64_t least = sum > reach ? divide_up(sum - reach, stride) : 0;
  for (std::int64_t times = least; times <= std::min(most, sum / stride); ++times) {
    if (can_add_up(terms.subspan(1), sum - times * stride)) return true;
  }
  return false;
}

bool have_one_layout(const ImageView& first, const ImageView& second) {
  return first.type() == second.type() && first.shape() == second.shape() &&
         first.strides() == second.strides();
}

}  // namespace

bool may_overlap(Views sources, Views targets) {
  const Extent read = hull_of(sources);
  const Extent written = hull_of(targets);
  if (read.end <= written.begin || written.end <= read.begin) return false;

  // Separately allocated images can alternate in memory, so sweep them in address order.
  std::vector<std::pair<Extent, std::size_t>> ranges;
  for (const ImageView& view : sources) ranges.emplace_back(addresses_of(view), 0);
  for (const ImageView& view : targets) ranges.emplace_back(addresses_of(view), 1);
  std::ranges::sort(ranges, {}, [](const auto& range) { return range.first.begin; });
  std::array<std::int64_t, 2> reached{};
  for (const auto& [range, side] : ranges) {
    if (range.begin < reached[1 - side]) return true;
    reached[side] = std::max(reached[side], range.end);
  }
  return false;
}

// A shared byte is the first image's lowest address plus multiples of its strides, and also the
// second image's highest address minus multiples of its strides. So one exists exactly if multiples
// of both images' strides add up to the distance between those two addresses.
bool share_a_byte(const ImageView& first, const ImageView& second) {
  std::vector<Term> terms;
  const auto add = [&](std::int64_t stride, std::int64_t length) {
    if (length == 1 || stride == 0) return;
    auto term = std::ranges::find(terms, std::abs(stride), &Term::stride);
    if (term == terms.end()) term = terms.insert(term, {std::abs(stride), 0});
    term->most += length - 1;
  };
  for (const ImageView* view : {&first, &second}) {
    add(view->strides().row, view->height());
    add(view->strides().pixel, view->width());
    add(view->strides().channel, view->channels());
    add(1, size_of(view->type()));
  }
  std::ranges::sort(terms, std::greater(), &Term::stride);
  const std::int64_t distance = addresses_of(second).end - 1 - addresses_of(first).begin;
  return distance >= 0 && can_add_up(terms, distance);
}

std::optional<std::pair<std::size_t, std::size_t>> find_shared_byte(Views views) {
  if (views.size() < 2) return std::nullopt;
  std::vector<std::pair<Extent, std::size_t>> ranges;
  ranges.reserve(views.size());
  for (const ImageView& view : views) ranges.emplace_back(addresses_of(view), ranges.size());
  std::ranges::sort(ranges, {}, [](const auto& range) { return range.first.begin; });
  // Among evenly spaced images of one layout, whether two overlap depends only on their distance.
  // It is then enough to test the first against the others, and not every pair.
  const std::int64_t spacing = ranges[1].first.begin - ranges[0].first.begin;
  bool are_even = true;
  for (std::size_t i = 1; i < ranges.size() && are_even; ++i) {
    are_even = ranges[i].first.begin - ranges[i - 1].first.begin == spacing &&
               have_one_layout(views[ranges[i].second], views[ranges[0].second]);
  }
  for (std::size_t i = 0; i < (are_even ? 1 : ranges.size()); ++i) {
    const auto& [range, index] = ranges[i];
    for (std::size_t j = i + 1; j < ranges.size() && ranges[j].first.begin < range.end; ++j) {
      const std::size_t other = ranges[j].second;
      if (share_a_byte(views[index], views[other])) return std::minmax(index, other);
    }
  }
  return std::nullopt;
}

}  // namespace subtexel::detail
