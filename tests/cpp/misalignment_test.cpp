#include "cpp/pairs.hpp"
#include "cpp/plain_view.hpp"

namespace subtexel::harness {
namespace {

using namespace stereo;
using plain::Grid;

CONFORMANCE_SUITE(Misaligned);

Grid details_of(const Pixels& image) {
  const Grid levels = plain::view_of(image).levels;
  return levels.like([&](int x, int y) {
    double detail = 0;
    for (int n = 0; n < 9; ++n) {
      const int i = n % 3 - 1;
      const int j = n / 3 - 1;
      detail += (2 - std::abs(i)) * (2 - std::abs(j)) * levels(x + i, y + j) / 16.0;
      if (n != 4) detail -= levels(x + 3 * i, y + 3 * j) / 8.0;
    }
    return std::clamp(plain::rounded(detail / 128), -127, 127);
  });
}

struct Fit {
  auto operator<=>(const Fit&) const = default;

  int sum;
  int rows;  // in 1/64, or kUnclear
  int disparity;
};
constexpr int kUnclear = INT32_MAX;

Fit fit_of(const Grid& left, const Grid& right, int x, int y, int disparity) {
  std::array<int, 17> sums{};
  for (int row = 0; row < 17; ++row) {
    for (int n = 0; n < 256; ++n)
      sums[unsigned(row)] += std::abs(left(x + n % 16, y + n / 16) -
                                      right(x + n % 16 - disparity, y + n / 16 + row - 8));
  }
  const auto* least = std::ranges::min_element(sums);
  const auto rows = static_cast<int>(least - sums.begin()) - 8;
  const int rise = std::abs(rows) == 8 ? 0 : std::max(least[-1], least[1]) - *least;
  return {*least,
          8 * rise > *least + 256 ? 64 * rows + 32 * (least[-1] - least[1]) / rise : kUnclear,
          disparity};
}

Misalignment plain_misalignment(const Pair& pair, int reach) {
  const Grid left = details_of(pair.left);
  const Grid right = details_of(pair.right);
  std::vector<Fit> found;
  for (int patch = 0; patch < 192 && std::min(left.width, left.height) >= 16; ++patch) {
    const int x = left.width - 16 - (patch % 16 * 2 + 1) * (left.width - 16) / 32;
    const int y = (patch / 16 * 2 + 1) * (left.height - 16) / 24;
    std::vector<Fit> fits;
    for (int d = std::max(-reach, x + 16 - left.width); d <= std::min(reach, x); ++d)
      fits.push_back(fit_of(left, right, x, y, d));
    const Fit best = std::ranges::min(fits);
    const auto rivals = [&](const Fit& fit) {
      return std::abs(fit.disparity - best.disparity) > 3 && 4 * fit.sum <= 5 * best.sum;
    };
    if (best.rows != kUnclear && std::ranges::none_of(fits, rivals)) found.push_back(best);
  }
  std::ranges::sort(found, {}, &Fit::rows);
  const std::size_t count = found.size();
  const int median = found.empty() ? 0 : found[count / 2].rows;
  std::erase_if(found, [&](const Fit& fit) { return std::abs(fit.rows - median) > 64; });
  if (found.size() < 8 || 2 * found.size() < count) return {NAN, false};
  return {median / 64.0, 2 * std::ranges::count_if(found, [](const Fit& fit) {
                           return fit.disparity < 0;
                         }) > std::ssize(found)};
}

// The right image is `across` pixels further left and `down` rows lower.
Pair moved_pair(Backend& reference, Shape shape, double across, double down, std::mt19937& random) {
  const Pixels left =
      resize_on(reference,
                Pixels::noise(Type::uint8,
                              {shape.width / 3 + 1, shape.height / 3 + 1, shape.channels}, random),
                shape.width, shape.height);
  return {left, run_on(reference, left, Type::uint8, shape, {},
                       [&](Context& context, const ImageView& input, const ImageView& output) {
                         warp(context, input, Matrix{1, 0, -across, 0, 1, down, 0, 0, 1}, output,
                              {.border = Border::replicate});
                       })};
}

Misalignment misalignment_on(Backend& backend, const Pair& pair, int reach) {
  const Placed left(backend, pair.left, {});
  const Placed right(backend, pair.right, {});
  return misalignment(backend.context(), left, right, {reach});
}

TEST_P(Misaligned, EqualsItsPlainDefinition) {
  for (const Shape shape : {Shape{70, 41, 3}, {33, 16}, {16, 30}, {15, 30}, {40, 3}, {57, 50}}) {
    const int reach = between(1, 7);
    const Pair pair =
        moved_pair(reference(), shape, between(-40, 40) / 10.0, between(-90, 90) / 10.0, random);
    const Misalignment expected = plain_misalignment(pair, reach);
    const Misalignment found = misalignment_on(backend(), pair, reach);
    EXPECT_THAT(found.rows, testing::NanSensitiveDoubleEq(expected.rows));
    EXPECT_EQ(found.swapped, expected.swapped);
  }
}

TEST_P(Misaligned, FindsTheRowsAndTheOrder) {
  for (const auto& [across, down] : {std::pair{4.0, 0.0}, {3.0, 0.5}, {-5.0, 2.0}, {2.5, -3.25}}) {
    const Pair pair = moved_pair(reference(), {90, 60}, across, down, random);
    const Misalignment found = misalignment_on(backend(), pair, 6);
    EXPECT_NEAR(found.rows, down, 0.12);
    EXPECT_EQ(found.swapped, across < 0);
  }
}

TEST_P(Misaligned, MatchingMeasuresTheSameOffset) {
  const Pair pair = moved_pair(reference(), {90, 60, 3}, 4, 1.5, random);
  const double rows = misalignment_on(reference(), pair, 6).rows;
  MatchOptions options{
      .num_disparities = 13, .min_disparity = -6, .quality = Quality::best, .row_offset = rows};
  const Pixels expected = match_on(reference(), pair, options);
  options.row_offset.reset();
  EXPECT_SAME_PIXELS(match_on(backend(), pair, options, any_placements()), expected);
}

TEST_P(Misaligned, ABlankOrUnrelatedPairHasNone) {
  const Pixels blank(Type::uint8, {60, 40}, {90});
  for (const Pair& pair :
       {Pair{blank, blank}, {noise(Type::uint8, {60, 40}), noise(Type::uint8, {60, 40})}}) {
    const Misalignment found = misalignment_on(backend(), pair, 12);
    EXPECT_THAT(found.rows, testing::IsNan());
    EXPECT_FALSE(found.swapped);
  }
}

}  // namespace
}  // namespace subtexel::harness
