// Small inputs that other libraries get wrong, with the right results.
#include <cmath>

#include "cpp/conformance.hpp"

namespace subtexel::harness {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using enum Type;

CONFORMANCE_SUITE(Resize);

TEST_P(Resize, PixelCentresLineUp) {
  for (const Type type : kTypes) {
    const Pixels row(type, {2, 1}, {0, 100});
    EXPECT_THAT(resize_on(backend(), row, 4, 1, {.filter = Filter::linear}).values(),
                ElementsAre(0, 25, 75, 100));
  }
}

TEST_P(Resize, NearestTakesTheMiddlePixel) {
  const Pixels row(uint8, {9, 1}, {0, 1, 2, 3, 4, 5, 6, 7, 8});
  EXPECT_THAT(resize_on(backend(), row, 3, 1, {.filter = Filter::nearest}).values(),
              ElementsAre(1, 4, 7));
}

TEST_P(Resize, NearestPicksNarrowPixelsOfAnyRow) {
  for (int trial = 0; trial < 60; ++trial) {
    const int channels = 1 + trial % 3;
    const int from = between(8, 100);
    const int to = between(from / 3, 2 * from);
    const Pixels row = noise(uint8, {from, 1, channels});
    const std::vector<double> bytes = row.values();
    std::vector<double> picked;
    for (int x = 0; x < to; ++x) {
      const int first = (2 * x + 1) * from / (2 * to) * channels;
      picked.insert(picked.end(), bytes.begin() + first, bytes.begin() + first + channels);
    }
    EXPECT_EQ(
        resize_on(backend(), row, to, 1, {.filter = Filter::nearest}, any_placements()).values(),
        picked);
  }
}

TEST_P(Resize, FineStripesDoNotAlias) {
  const Pixels stripes(uint8, {32, 1}, {255, 0, 0, 0});
  for (const Filter filter : {Filter::area, Filter::box, Filter::linear, Filter::cubic,
                              Filter::mitchell, Filter::lanczos}) {
    const std::vector<double> row =
        resize_on(backend(), stripes, 8, 1, {.filter = filter}).values();
    EXPECT_THAT(std::span(row).subspan(3, 2), Each(64)) << name_of(filter);
  }
}

TEST_P(Resize, FlatImagesStayFlatAtAnyRatio) {
  const std::pair<Shape, Shape> sizes[] = {
      {{941, 941}, {10, 10}}, {{20000, 1}, {1, 1}}, {{399, 9}, {100, 2}}, {{400, 8}, {100, 2}},
      {{401, 9}, {100, 2}},   {{1, 1}, {5, 5}},     {{900, 1}, {300, 1}}};
  for (const auto& [from, to] : sizes) {
    for (const auto& [type, value] :
         {std::pair{uint8, 1.0}, {uint16, 1}, {uint16, 65535}, {float16, 1}, {float32, 1}}) {
      for (const Filter filter :
           {Filter::area, Filter::linear, Filter::mitchell, Filter::lanczos}) {
        const Pixels flat(type, from, {value});
        EXPECT_THAT(resize_on(backend(), flat, to.width, to.height, {.filter = filter}).values(),
                    Each(value))
            << name_of(type) << " " << name_of(filter) << " from width " << from.width;
      }
    }
  }
}

TEST_P(Resize, ClearPixelsLeaveNoFringe) {
  const Pixels pair(uint8, {2, 1, 4}, {255, 255, 255, 255, 0, 0, 0, 0});
  for (const Filter filter : std::span(kFilters).subspan(1)) {
    EXPECT_THAT(
        resize_on(backend(), pair, 1, 1, {.filter = filter, .alpha = Alpha::straight}).values(),
        ElementsAre(255, 255, 255, 128));
    EXPECT_THAT(resize_on(backend(), pair, 1, 1, {.filter = filter}).values(), Each(128));
  }
}

TEST_P(Resize, FaintColourSurvives) {
  const std::vector<double> faint{200, 100, 50, 2};
  for (const Filter filter : kFilters) {
    for (const int side : {5, 40}) {
      EXPECT_SAME_PIXELS(resize_on(backend(), Pixels(uint8, {16, 16, 4}, faint), side, side,
                                   {.filter = filter, .alpha = Alpha::straight}),
                         Pixels(uint8, {side, side, 4}, faint));
    }
  }
}

TEST_P(Resize, LinearLightKeepsBrightness) {
  const Pixels checkerboard(uint8, {2, 2}, {0, 255, 255, 0});
  for (const Filter filter : std::span(kFilters).subspan(1)) {
    EXPECT_THAT(resize_on(backend(), checkerboard, 1, 1, {.filter = filter}).values(), Each(128));
    EXPECT_THAT(
        resize_on(backend(), checkerboard, 1, 1, {.filter = filter, .linear_light = true}).values(),
        Each(188));
  }
}

TEST_P(Resize, OvershootSaturatesIntegersOnly) {
  const auto doubled = [&](Type type, double top) {
    return resize_on(backend(), Pixels(type, {6, 1}, {0, 0, 0, top, top, top}), 12, 1).values();
  };
  EXPECT_THAT(doubled(uint8, 255), ElementsAre(0, 0, 0, 0, 0, 52, 203, 255, 255, 255, 255, 255));
  EXPECT_THAT(doubled(uint16, 65535),
              ElementsAre(0, 0, 0, 0, 0, 13312, 52223, 65535, 65535, 65535, 65535, 65535));
  EXPECT_THAT(doubled(float32, 1)[4], DoubleNear(-0.0703125, 1e-7));
  EXPECT_THAT(doubled(float16, 1)[7], DoubleNear(1.0703125, 1e-3));
}

TEST_P(Resize, NanReachesOnlyThePixelsThatCoverIt) {
  std::vector<double> values(64, 1);
  values[27] = NAN;
  const Pixels result =
      resize_on(backend(), {float32, {8, 8}, values}, 4, 4, {.filter = Filter::area});
  EXPECT_EQ(std::ranges::count(result.values(), 1), 15);
}

TEST_P(Resize, HalvingIsTheRoundedMeanOfFour) {
  for (int trial = 0; trial < 40; ++trial) {
    const Shape half{between(1, 90), between(1, 6), 1 + trial % 4};
    const int left = between(0, 3);
    const int top = between(0, 1);
    const Shape whole{left + 2 * half.width + between(0, 1), top + 2 * half.height, half.channels};
    const Pixels source = noise(uint8, whole);
    const std::vector<double> bytes = source.values();
    const int row = half.width * half.channels;
    std::vector<double> means;
    for (int index = 0; index < row * half.height; ++index) {
      double sum = 0;
      for (int tap = 0; tap < 4; ++tap) {
        const int x = left + 2 * (index % row / half.channels) + tap % 2;
        const int y = top + 2 * (index / row) + tap / 2;
        const int element = (y * whole.width + x) * half.channels + index % half.channels;
        sum += bytes[static_cast<std::size_t>(element)];
      }
      means.push_back(std::nearbyint(sum / 4));
    }
    const Box box{1.0 * left, 1.0 * top, left + 2.0 * half.width, top + 2.0 * half.height};
    const Placements placements{{.offset = between(0, 15), .flipped_y = trial % 5 == 0},
                                {.offset = 4 * between(0, 1), .row_gap = -row & 3}};
    EXPECT_SAME_PIXELS(resize_on(backend(), source, half.width, half.height,
                                 {.filter = Filter::area, .box = box}, placements),
                       Pixels(uint8, half, means));
    expect_kernel("Halve");
  }
}

TEST_P(Resize, CropEqualsSlicingFirst) {
  const Placed source(backend(), noise(uint8, {50, 40, 3}));
  const Placed cropped(backend(), Pixels(uint8, {13, 11, 3}));
  const Placed sliced(backend(), Pixels(uint8, {13, 11, 3}));
  const Rect rect{5, 7, 44, 31};
  resize(backend().context(), source, cropped, {.crop = rect});
  resize(backend().context(), source.view().cropped(rect), sliced);
  EXPECT_SAME_PIXELS(cropped.read(), sliced.read());
}

TEST_P(Resize, PadPutsAnOddPixelRightAndBelow) {
  const Pixels square(uint8, {4, 4, 2}, {9});
  const ResizeOptions options{.fit = Fit::pad, .fill = {1, 2}};
  const std::vector<double> expected{1, 2, 9, 9, 1, 2, 1, 2};
  EXPECT_EQ(resize_on(backend(), square, 4, 1, options).values(), expected);
  EXPECT_EQ(resize_on(backend(), square, 1, 4, options).values(), expected);
}

TEST_P(Resize, CoverIsAResizeAndACentreCrop) {
  const Pixels source = noise(uint8, {90, 40, 3});
  const Pixels whole = resize_on(backend(), source, 45, 20);
  EXPECT_SAME_PIXELS(resize_on(backend(), source, 20, 20, {.fit = Fit::cover}),
                     resize_on(backend(), whole, 20, 20, {.crop = Rect{12, 0, 32, 20}}));
}

TEST(ResizedShape, FollowsTheRoundingRules) {
  EXPECT_EQ(resized_shape({10, 5, 3}, {.width = 5}), (Shape{5, 2, 3}));
  EXPECT_EQ(resized_shape({10, 7}, {.width = 5}), (Shape{5, 4}));
  EXPECT_EQ(resized_shape({900, 1}, {.width = 300}), (Shape{300, 1}));
  EXPECT_EQ(resized_shape({640, 427}, {.shorter_side = 256}), (Shape{383, 256}));
  EXPECT_EQ(resized_shape({5, 7}, {.scale = 0.5}), (Shape{2, 4}));
  EXPECT_EQ(resized_shape({400, 100}, {.width = 80, .height = 80}, {.fit = Fit::contain}),
            (Shape{80, 20}));
  EXPECT_EQ(resized_shape({40, 10}, {.width = 80}, {.enlarge = false}), (Shape{40, 10}));
}

}  // namespace
}  // namespace subtexel::harness
