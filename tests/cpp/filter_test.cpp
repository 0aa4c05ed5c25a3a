// Filters on small inputs with known results.
#include <algorithm>
#include <cmath>

#include "cpp/filtering.hpp"

namespace subtexel::harness {
namespace {

using enum Type;
using testing::Each;
using testing::ElementsAre;
using testing::IsNan;

CONFORMANCE_SUITE(Filtering);

TEST_P(Filtering, AWindowWiderThanTheImage) {
  const Pixels row(uint8, {3, 1}, {0, 90, 180});
  const auto box = [&](Border border) {
    return filter_on(backend(), row, WITH_ARGUMENT(box_blur, 9, .border = border)).values();
  };
  EXPECT_THAT(box(Border::reflect101), ElementsAre(80, 90, 100));
  EXPECT_THAT(box(Border::reflect), ElementsAre(110, 90, 70));
  EXPECT_THAT(box(Border::wrap), ElementsAre(90, 90, 90));
}

TEST_P(Filtering, FlatImagesStayFlatAtAnySize) {
  for (const Type type : kFilterTypes) {
    const Pixels flat(type, {9, 5, 2}, {type == uint16 ? 65535 : 201.3, 0.7});
    for (const double sigma : {1e-300, 0.1, 2.0, 16.5, 250.0})
      EXPECT_SAME_PIXELS(filter_on(backend(), flat, WITH_ARGUMENT(gaussian_blur, sigma)), flat)
          << sigma;
    EXPECT_SAME_PIXELS(filter_on(backend(), flat, WITH_ARGUMENT(median, 7)), flat);
    EXPECT_SAME_PIXELS(filter_on(backend(), flat, WITH_ARGUMENT(median, 21)), flat);
    EXPECT_SAME_PIXELS(filter_on(backend(), flat, WITH_ARGUMENT(box_blur, 3001)), flat);
  }
  const Pixels white(uint16, {2, 2}, {65535});
  EXPECT_SAME_PIXELS(filter_on(backend(), white, WITH_ARGUMENT(box_blur, kMaxWindowSide)), white);
}

TEST_P(Filtering, OneBadValueStaysInItsWindows) {
  std::vector<double> ones(32 * 32, 1);
  ones[16 * 32 + 16] = NAN;
  const Pixels image(float32, {32, 32}, ones);
  const auto count_nans = [&](const Operation& operation) {
    return std::ranges::count_if(filter_on(backend(), image, operation).values(),
                                 [](double value) { return std::isnan(value); });
  };
  EXPECT_EQ(count_nans(WITH_ARGUMENT(box_blur, 7)), 49);
  EXPECT_EQ(count_nans(WITH_ARGUMENT(box_blur, 17)), 17 * 17);
  EXPECT_EQ(count_nans(WITH_ARGUMENT(gaussian_blur, 1)), 49);
  EXPECT_EQ(count_nans(WITH_ARGUMENT(erode, 7)), 49);
  EXPECT_EQ(count_nans(WITH_ARGUMENT(dilate, 7)), 49);
  EXPECT_EQ(count_nans(WITH_ARGUMENT(median, 3)), 0);

  std::vector<double> row(200, 1);
  row[20] = 1e20;
  for (const int size : {7, 41}) {
    const std::vector<double> means =
        filter_on(backend(), Pixels(float32, {200, 1}, row), WITH_ARGUMENT(box_blur, size))
            .values();
    EXPECT_THAT(std::vector(means.begin() + 41, means.end()), Each(1));
  }
}

TEST_P(Filtering, InfinityBlursToInfinity) {
  const Pixels row(float32, {5, 1}, {0, 0, INFINITY, 0, 0});
  EXPECT_THAT(filter_on(backend(), row, WITH_ARGUMENT(gaussian_blur, 1, .size = 3)).values(),
              ElementsAre(0, INFINITY, INFINITY, INFINITY, 0));
}

TEST_P(Filtering, TheMedianSortsNanLast) {
  for (const Type type : {float16, float32}) {
    const Pixels row(type, {6, 1}, {-2, -double{NAN}, INFINITY, NAN, NAN, -5});
    for (const Window size : {Window(3), Window(3, 1)}) {
      EXPECT_THAT(filter_on(backend(), row, WITH_ARGUMENT(median, size)).values(),
                  ElementsAre(-2, INFINITY, IsNan(), IsNan(), IsNan(), -5));
    }
  }
}

TEST_P(Filtering, GradientsAreNotClippedUnlessAsked) {
  const Pixels rows(uint8, {6, 1}, {0, 0, 255, 255, 0, 0});
  const Operation across = sobel_with({.output = Gradient::x});
  EXPECT_THAT(filter_on(backend(), rows, across, int16).values(),
              ElementsAre(0, 1020, 1020, -1020, -1020, 0));
  EXPECT_THAT(filter_on(backend(), rows, across, uint8).values(),
              ElementsAre(0, 255, 255, 0, 0, 0));
}

TEST_P(Filtering, KernelsAreNotFlipped) {
  const Pixels row(uint8, {5, 1}, {0, 0, 1, 0, 0});
  const Pixels column(uint8, {1, 5}, {0, 0, 1, 0, 0});
  const auto expected = ElementsAre(0, 3, 2, 1, 0);
  EXPECT_THAT(filter_on(backend(), row, correlate_with({1, 2, 3}, {3, 1})).values(), expected);
  EXPECT_THAT(filter_on(backend(), column, correlate_with({1, 2, 3}, {1, 3})).values(), expected);
  EXPECT_THAT(filter_on(backend(), row, separable_with({1, 2, 3}, {1})).values(), expected);
  EXPECT_THAT(filter_on(backend(), column, separable_with({1}, {1, 2, 3})).values(), expected);
}

TEST_P(Filtering, AViewSeesNothingOutsideItself) {
  Pixels frame(uint8, {5, 5}, {255});
  for (const unsigned inner : {6U, 7U, 8U, 11U, 12U, 13U, 16U, 17U, 18U}) frame.bytes[inner] = 0;
  const Placed source(backend(), frame);
  const Placed target(backend(), Pixels(uint8, {3, 3}, {9}));
  gaussian_blur(backend().context(), source.view().cropped({1, 1, 4, 4}), 2, target);
  EXPECT_THAT(target.read().values(), Each(0));
}

TEST_P(Filtering, ClearPixelsLendNoColour) {
  const Pixels pair(uint8, {2, 1, 4}, {255, 255, 255, 255, 0, 0, 0, 0});
  const Operation mean = WITH_ARGUMENT(box_blur, 2, .alpha = Alpha::straight);
  EXPECT_THAT(filter_on(backend(), pair, mean).values(),
              ElementsAre(255, 255, 255, 128, 255, 255, 255, 128));
}

TEST_P(Filtering, InPlaceGivesTheSameResult) {
  const Pixels image = noise(uint8, {50, 40, 3});
  const Placed both(backend(), image);
  median(backend().context(), both, 5, both);
  EXPECT_SAME_PIXELS(both.read(), filter_on(reference(), image, WITH_ARGUMENT(median, 5)));
}

TEST_P(Filtering, LongSides) {
  for (const Shape shape :
       {Shape{40000, 2}, Shape{1, backend().is_emulated() ? 3000 : 2'100'000}}) {
    const Pixels image = noise(uint8, shape);
    for (const Operation& operation : {WITH_ARGUMENT(box_blur, 3), WITH_ARGUMENT(median, 3)})
      EXPECT_SAME_PIXELS(filter_on(backend(), image, operation),
                         filter_on(reference(), image, operation));
  }
}

// On a chequerboard, the mean of an odd square lies 1 / (2 * area) from a tie, on its centre's
// side.
TEST_P(Filtering, BoxMeansRoundRightlyNextToTies) {
  std::vector<double> levels(80);
  for (unsigned i = 0; i < levels.size(); ++i) levels[i] = 65534 + (i + i / 40) % 2;
  const Pixels board(uint16, {40, 2}, levels);
  for (const int side : {3, 31, 181})
    EXPECT_SAME_PIXELS(filter_on(backend(), board, WITH_ARGUMENT(box_blur, side, Border::wrap)),
                       board);
}

TEST_P(Filtering, NarrowSumsSaturate) {
  const std::vector<double> sums =
      integral_on(backend(), Pixels(uint16, {200, 200}, {65535}), int32).values();
  EXPECT_EQ(sums[201 + 1], 65535);
  EXPECT_EQ(sums.back(), INT32_MAX);
}

TEST_P(Filtering, OnlyLongWindowsLeaveTheTiles) {
  if (!backend().is_gpu()) GTEST_SKIP() << "only a GPU has tiles";
  const Pixels image = noise(uint8, {37, 9, 3});
  const auto expect = [&](const std::string& kernel, const Operation& operation) {
    filter_on(backend(), image, operation, {}, {{.offset = 1}, {.offset = 3}});
    expect_kernel(kernel);
  };
  expect("TensorResize", WITH_ARGUMENT(gaussian_blur, 2));
  expect("TwoPassKernel", WITH_ARGUMENT(gaussian_blur, 2, .border = Border::wrap));
  expect("TwoPassKernel", WITH_ARGUMENT(box_blur, 31));
  expect("LinePassKernel", WITH_ARGUMENT(box_blur, 901));
}

TEST_P(Filtering, SmallFloatGaussiansStayInRegisters) {
  for (int round = 0; round < 30; ++round) {
    const Pixels image =
        noise(float32, {round % 2 == 0 ? 4 * between(1, 70) : between(1, 280), between(1, 50)});
    const Operation blur =
        WITH_ARGUMENT(gaussian_blur, 1.1, 3 + round % 3 * 2, kBorders.at(unsigned(round) % 5), 0.5);
    const Placements placements{{.offset = round / 20}, {}};
    const Pixels expected = filter_on(reference(), image, blur);
    ASSERT_SAME_PIXELS(filter_on(backend(), image, blur, {}, placements), expected);
    expect_kernel("SmallGaussian");
  }
}

TEST_P(Filtering, BadArgumentsAreNamed) {
  const Pixels image(uint8, {4, 4});
  const auto refused = [&](const Operation& operation, Type type = uint8) {
    return [=, this] { filter_on(backend(), image, operation, type); };
  };
  EXPECT_THAT(refused(WITH_ARGUMENT(box_blur, 0)), fails_with("size=0 is out of range"));
  EXPECT_THAT(refused(WITH_ARGUMENT(erode, Window(3, 70000))), fails_with("size=(3, 70000)"));
  EXPECT_THAT(refused(WITH_ARGUMENT(median, 4)), fails_with("give odd sides"));
  EXPECT_THAT(refused(WITH_ARGUMENT(median, 2049)), fails_with("give 1 to 2047"));
  EXPECT_THAT(refused(WITH_ARGUMENT(gaussian_blur, NAN)), fails_with("sigma=nan"));
  EXPECT_THAT(refused(WITH_ARGUMENT(gaussian_blur, 1e9)), fails_with("give at most 10922"));
  EXPECT_THAT(refused(sobel_with({.size = 4})), fails_with("give 3, 5 or 7"));
  EXPECT_THAT(refused(correlate_with({1, 2}, 3)), fails_with("2 weights for a size of 3x3"));
  EXPECT_THAT(refused(separable_with({1}, {})), fails_with("kernel_y has 0 weights"));
  EXPECT_THAT(refused(separable_with({INFINITY}, {1})), fails_with("kernel_x holds inf"));
  EXPECT_THAT(refused(sobel_with({}), int32), fails_with("int32", ErrorCode::unsupported_type));
  EXPECT_THAT(
      [&] {
        integral_on(backend(), Pixels(float32, {2, 2}), int64);
      },
      fails_with("int64 cannot hold sums of float32", ErrorCode::unsupported_type));
}

}  // namespace
}  // namespace subtexel::harness
