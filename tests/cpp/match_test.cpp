#include "cpp/pairs.hpp"

namespace subtexel::harness {
namespace {

using namespace stereo;
using testing::Each;

CONFORMANCE_SUITE(Matching);

constexpr std::array kMethods{Method::sgm, Method::bm};

Pair shifted_noise(Shape shape, int shift, std::mt19937& random) {
  return pair_from(Pixels::noise(Type::uint8, shape, random), random,
                   [=](int, int) { return shift; });
}

std::vector<double> columns_of(const Pixels& image, int begin, int end) {
  const std::vector<double> all = image.values();
  std::vector<double> some;
  for (auto row = all.begin(); row != all.end(); row += image.shape.width)
    some.insert(some.end(), row + begin, row + end);
  return some;
}

TEST_P(Matching, FindsAnyShiftInPixels) {
  for (const auto& [shift, least, count] :
       {std::array{5, 0, 20}, {0, 0, 16}, {-7, -16, 32}, {300, 0, 512}}) {
    const int width = std::abs(shift) + 60;
    const Pair pair = shifted_noise({width, 5}, shift, random);
    for (const Method method : kMethods) {
      const Pixels found = match_on(backend(), pair, {count, least, method});
      EXPECT_THAT(columns_of(found, std::max(shift, 0) + 8, width + std::min(shift, 0) - 8),
                  Each(shift));
    }
  }
}

TEST_P(Matching, KeepsTheLeftBand) {
  const Pair pair = shifted_noise({80, 12}, 5, random);
  for (const Method method : kMethods) {
    EXPECT_THAT(columns_of(match_on(backend(), pair, {64, 0, method}), 8, 64),
                Each(testing::DoubleNear(5, 0.5)));
  }
}

TEST_P(Matching, ANarrowImageIsRepeatable) {
  const Pair pair = shifted_noise({22, 8}, 2, random);
  for (const Method method : kMethods) {
    const MatchOptions options{.num_disparities = 16, .method = method, .window = 11};
    const Pixels first = match_on(backend(), pair, options);
    match_on(backend(), shifted_noise({50, 9}, 1, random), options);
    EXPECT_SAME_PIXELS(match_on(backend(), pair, options), first);
    EXPECT_SAME_PIXELS(first, match_on(reference(), pair, options));
  }
}

TEST_P(Matching, EveryDepthOfAPairGivesTheSame) {
  Pair pair = shifted_noise({40, 9, 3}, 3, random);
  pair.left.bytes[0] = 255;
  const MatchOptions options{.num_disparities = 8, .quality = Quality::best};
  const Pixels expected = match_on(reference(), pair, options);
  for (const auto& [type, scale, offset] : {std::tuple{Type::uint16, 257.0, 0.0},
                                            {Type::uint16, 1, 0},
                                            {Type::float16, 1, 0},
                                            {Type::float32, 1 / 255.0, 0},
                                            {Type::float32, 2 / 255.0, -1}}) {
    const auto deeper = [&, type = type, scale = scale, offset = offset](const Pixels& image) {
      std::vector<double> values = image.values();
      for (double& value : values) value = value * scale + offset;
      return Pixels(type, image.shape, values);
    };
    EXPECT_SAME_PIXELS(
        match_on(backend(), {deeper(pair.left), deeper(pair.right)}, options, any_placements()),
        expected);
  }
}

TEST_P(Matching, AFewOutliersDoNotSetWhite) {
  const Pair bytes = shifted_noise({90, 70}, 3, random);
  const auto floats = [](const Pixels& image, double outlier) {
    std::vector<double> values = image.values();
    for (double& value : values) value /= 255;
    for (std::size_t i = 0; i < 30; ++i) values[i] = outlier;
    return Pixels(Type::float32, image.shape, values);
  };
  const MatchOptions options{.num_disparities = 8, .method = Method::bm};
  const Pair spiked{floats(bytes.left, 1000), floats(bytes.right, -1e30)};
  const Pair expected{floats(bytes.left, 1), floats(bytes.right, 1e-9)};  // 0 would be a border
  EXPECT_SAME_PIXELS(match_on(backend(), spiked, options),
                     match_on(reference(), expected, options));
}

TEST_P(Matching, AGivenWhiteSetsTheScale) {
  const Pair pair = shifted_noise({40, 9}, 3, random);
  const auto times = [](const Pixels& image, double factor) {
    std::vector<double> values = image.values();
    for (double& value : values) value *= factor;
    return Pixels(Type::float32, image.shape, values);
  };
  const Pair faint{times(pair.left, 0x1p-20), times(pair.right, 0x1p-20)};
  EXPECT_SAME_PIXELS(match_on(backend(), faint, {.num_disparities = 8, .white = 255 * 0x1p-20}),
                     match_on(reference(), pair, {.num_disparities = 8}));
  EXPECT_SAME_PIXELS(match_on(backend(), pair, {.num_disparities = 8, .white = 100}),
                     match_on(reference(), faint, {.num_disparities = 8, .white = 100 * 0x1p-20}));
}

TEST_P(Matching, ABlankPairIsUnknown) {
  for (const double level : {0, 90, 255}) {
    const Pixels blank(Type::uint8, {50, 20}, {level});
    for (const Method method : kMethods)
      EXPECT_THAT(match_on(backend(), {blank, blank}, {16, 0, method}).values(),
                  Each(testing::IsNan()));
  }
}

TEST_P(Matching, FillingLeavesNoHoleWhateverThePair) {
  const Shape shape{37, 6};
  for (const Pixels& image :
       {Pixels(Type::float32, shape),
        Pixels(Type::float32, shape, {NAN, INFINITY, 0.5, -INFINITY, 1e38})}) {
    const Pair pair{image, noise(Type::float32, shape)};
    const MatchOptions options{.num_disparities = 9, .fill_holes = true};
    const Pixels found = match_on(backend(), pair, options);
    EXPECT_THAT(found.values(), Each(testing::AllOf(testing::Ge(0), testing::Le(8))));
    EXPECT_SAME_PIXELS(found, match_on(reference(), pair, options));
  }
}

TEST_P(Matching, ALargePairEqualsTheReference) {
  if (backend().is_emulated()) GTEST_SKIP() << "too slow to emulate";
  const Pair pair = pair_from(resize_on(reference(), noise(Type::uint8, {250, 60}), 700, 160),
                              random, [](int x, int y) { return (x / 50 * 7 + y / 20 * 3) % 60; });
  for (const Method method : kMethods) {
    const MatchOptions options{.num_disparities = 64, .method = method, .speckle_size = 200};
    EXPECT_SAME_PIXELS(match_on(backend(), pair, options), match_on(reference(), pair, options));
  }
}

// A GPU cuts only the rows of a low pair into stretches.
TEST_P(Matching, ATallPairEqualsTheReference) {
  const Pair pair = shifted_noise({70, backend().is_emulated() ? 40 : 2000}, 3, random);
  EXPECT_SAME_PIXELS(match_on(backend(), pair, {8}), match_on(reference(), pair, {8}));
}

TEST_P(Matching, RefusesWhatItCannotDo) {
  const Pair pair = shifted_noise({9, 4}, 1, random);
  const auto with = [&](const MatchOptions& options) {
    return [=, this] { match_on(backend(), pair, options); };
  };
  EXPECT_THAT(with({.num_disparities = 0}), fails_with("num_disparities=0"));
  EXPECT_THAT(with({.num_disparities = 1025}), fails_with("give 1 to 1024"));
  EXPECT_THAT(with({.window = 4}), fails_with("window=4"));
  EXPECT_THAT(with({.p1 = 50, .p2 = 49}), fails_with("p2=49"));
  EXPECT_THAT(with({.uniqueness = 100}), fails_with("uniqueness=100"));
  EXPECT_THAT(with({.speckle_range = NAN}), fails_with("speckle_range=nan"));
  EXPECT_THAT(with({.white = 0}), fails_with("white=0"));
  EXPECT_THAT(with({.row_offset = NAN}), fails_with("row_offset=nan"));
  const auto against = [&](const Pixels& right) {
    return [=, this] { match_on(backend(), {pair.left, right}, {}); };
  };
  EXPECT_THAT(against(Pixels(Type::uint8, {8, 4})), fails_with("the right is 8x4"));
  EXPECT_THAT(against(Pixels(Type::uint16, {9, 4})),
              fails_with("uint16", ErrorCode::unsupported_type));
}

// The views are never read, and the first repeats one pixel.
TEST_P(Matching, RefusesAJobPastItsMemoryAndGoesOn) {
  if (backend().is_emulated()) GTEST_SKIP() << "the emulator's memory has no limit";
  const Shape shape{40000, 40000};
  const Buffer memory(backend(), 64);
  const Device device = backend().context().device();
  const ImageView image = ImageView::strided(memory.data(), Type::uint8, shape, {}).on(device);
  const ImageView output =
      ImageView::interleaved(memory.data() + 16, Type::float32, shape).on(device);
  EXPECT_THAT([&] { match(backend().context(), image, image, output, {.num_disparities = 1024}); },
              fails_with("GB of working memory", ErrorCode::out_of_memory));
  EXPECT_THAT(columns_of(match_on(backend(), shifted_noise({40, 6}, 2, random), {8}), 10, 30),
              Each(2));
}

}  // namespace
}  // namespace subtexel::harness
