#include <bit>
#include <cmath>
#include <cstring>

#include "cpp/sampling.hpp"
#include "subtexel/sampler.cuh"

namespace subtexel::harness {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::NanSensitiveDoubleEq;
using enum Type;

CONFORMANCE_SUITE(Sample);

static_assert(std::is_trivially_copyable_v<Sampler>);

Pixels by_sampler(const Pixels& image, std::span<const Point> points,
                  const SampleOptions& options) {
  const Sampler sampler(image.view(), options);
  Pixels result(float32, {static_cast<int>(points.size()), 1, image.shape.channels});
  const std::size_t bytes = result.bytes.size() / points.size();
  for (std::size_t i = 0; i < points.size(); ++i) {
    std::memcpy(&result.bytes[i * bytes], sampler(points[i].x, points[i].y).channel, bytes);
  }
  return result;
}

template <class Element, int Channels, Filter UsedFilter, Border UsedBorder>
void expect_typed_sampler_equal(std::mt19937& random) {
  const Pixels image = Pixels::noise(detail::type_of(Element{}), {13, 7, Channels}, random);
  const Sampler any(image.view(), {.filter = UsedFilter, .border = UsedBorder, .fill = 2.5});
  const TypedSampler<Element, Channels, UsedFilter, UsedBorder> typed(image.view(), 2.5);
  // Half of the coordinates have any bits at all: tiny, huge and not finite.
  const auto coordinate = [&] {
    const auto bits = static_cast<std::uint32_t>(random());
    const float near = static_cast<float>(bits % 4096) / (bits % 3 == 0 ? 128 : 127.3F) - 9;
    return random() % 2 == 0 ? std::bit_cast<float>(bits) : near;
  };
  for (int round = 0; round < 3000; ++round) {
    const float x = coordinate();
    const float y = coordinate();
    ASSERT_THAT(typed(x, y).channel, testing::ElementsAreArray(any(x, y).channel))
        << x << ", " << y;
  }
}

TEST(TypedSampler, EqualsSampler) {
  std::mt19937 random(13);
  expect_typed_sampler_equal<std::uint8_t, 3, Filter::linear, Border::constant>(random);
  expect_typed_sampler_equal<std::uint16_t, 1, Filter::nearest, Border::wrap>(random);
  expect_typed_sampler_equal<std::int16_t, 2, Filter::cubic, Border::reflect>(random);
  expect_typed_sampler_equal<Float16, 4, Filter::lanczos, Border::replicate>(random);
  expect_typed_sampler_equal<float, 1, Filter::linear, Border::reflect101>(random);
  const Pixels grey(uint8, {2, 2});
  EXPECT_THAT([&] { return (TypedSampler<float, 1>(grey.view())); },
              fails_with("1 channels of uint8", ErrorCode::unsupported_type));
}

TEST_P(Sample, EqualsTheScalarDefinition) {
  for (int round = 0; round < 320; ++round) {
    const Pixels image =
        noise(kTypes.at(unsigned(round) % 4), {between(1, 60), between(1, 20), 1 + round / 4 % 4});
    SampleOptions options{.filter = kSampleFilters.at(unsigned(round) / 16 % 4),
                          .border = one_of(kBorders),
                          .fill = 0.5 * between(0, 9),
                          .normalized = round % 7 == 0,
                          .fetch = Fetch::global};
    if (options.filter == Filter::linear && round / 64 % 2 == 1)
      options.precision = Precision::texture;
    std::vector<Point> points(150);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const auto along = [&](int size) {
        const double unit = i < 64 ? between(300, 700) : between(-200, 1200) * (i % 9 == 0 ? 7 : 1);
        const double pixels = unit * size / 1000;
        return options.normalized ? unit / 1000
                                  : (i % 5 == 0 ? std::floor(2 * pixels) / 2 : pixels);
      };
      points[i] = {along(image.shape.width), along(image.shape.height)};
    }
    ASSERT_SAME_PIXELS(sample_on(backend(), image, points, options,
                                 round % 3 == 0 ? any_placements() : Placements{}),
                       by_sampler(image, points, options))
        << "round " << round;
  }
}

TEST_P(Sample, PositionsAreFine) {
  const Point points[] = {{0.01, 0}, {0.02, 0}, {0.3, 0}};
  EXPECT_THAT(sample_on(backend(), Pixels(float32, {2, 1}, {0, 1000}), points).values(),
              testing::Pointwise(testing::DoubleNear(1e-4), {10, 20, 300}));
}

TEST_P(Sample, WildPoints) {
  const Pixels image(uint8, {12, 4}, {10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120});
  const Point undefined[] = {{NAN, 0}, {0, NAN}, {INFINITY, 0}, {1, -INFINITY}};
  const Point far[] = {{-1e30, 1}, {1e30, 1e300}, {0x1p28 + 1, 1}, {-0x1p32 - 2, 1}};
  for (const Filter filter : kSampleFilters) {
    const auto at = [&](std::span<const Point> points, Border border) {
      return sample_on(backend(), image, points, {.filter = filter, .border = border, .fill = 7})
          .values();
    };
    for (const Border border : kBorders) EXPECT_THAT(at(undefined, border), Each(7));
    EXPECT_THAT(at(far, Border::constant), Each(7));
    EXPECT_THAT(at(far, Border::replicate), ElementsAre(10, 120, 120, 10));
    for (const auto& [border, period] :
         {std::pair{Border::wrap, 12}, {Border::reflect, 24}, {Border::reflect101, 22}}) {
      std::vector<Point> near;
      for (const Point& point : far) near.push_back({std::fmod(point.x, period), 1});
      EXPECT_EQ(at(far, border), at(near, border));
    }
  }
}

// Coordinates are reduced from 2^26 on, and the vector code stops a little sooner.
TEST_P(Sample, WrappingHoldsWhereTheArithmeticChanges) {
  const Pixels image = noise(Type::uint8, {13, 1});
  std::vector<Point> far;
  std::vector<Point> near;
  for (int step = -600; step <= 600; ++step) {
    for (const double sign : {-1, 1}) {
      far.push_back({sign * (0x1p26 + step / 2.0), 0});
      near.push_back({std::fmod(far.back().x, 13), 0});
    }
  }
  EXPECT_EQ(sample_on(backend(), image, far, {.border = Border::wrap}).values(),
            sample_on(backend(), image, near, {.border = Border::wrap}).values());
}

TEST_P(Sample, LookupMapsAndClampsItsDomain) {
  const Pixels x(float32, {8, 1}, {0, 0.25, 0.5, 0.75, -3, INFINITY, 2, NAN});
  const Pixels table(float32, {2, 1}, {0, 1});
  const auto with = [&](const LookupOptions& options) {
    return run_on(backend(), x, float32, x.shape, {},
                  [&](Context& context, const ImageView& input, const ImageView& output) {
                    lookup(context, table.view(), input, output, options);
                  })
        .values();
  };
  EXPECT_THAT(with({}), ElementsAre(0, 0.25, 0.5, 0.75, 0, 1, 1, NanSensitiveDoubleEq(NAN)));
  EXPECT_THAT(with({.domain = Domain{2, 0}}),
              ElementsAre(1, 0.875, 0.75, 0.625, 1, 0, 0, NanSensitiveDoubleEq(NAN)));
  EXPECT_THAT([&] { with({.domain = Domain{1, 1}}); }, fails_with("domain=(1, 1)"));
}

TEST_P(Sample, TheTextureUnitEqualsItsModelUpToTheLargestTexture) {
  for (const Type type : {uint8, uint16, float32}) {
    for (const Shape shape : {Shape{32768, 2, 1},
                              {32, 32768, 1},
                              {32768, 2, 2},
                              {16, 32768, 2},
                              {32768, 2, 4},
                              {8, 32768, 4}}) {
      const Pixels image = noise(type, shape);
      std::vector<Point> points(2000);
      for (Point& point : points) {
        point = {between(-999, shape.width * 1000) / 1000.0,
                 between(-999, shape.height * 1000) / 1000.0};
      }
      const SampleOptions options{.precision = Precision::texture, .fetch = Fetch::texture};
      const Texels texels(backend(), image);
      const Placed output(backend(), Pixels(float32, {2000, 1, shape.channels}));
      sample(backend().context(), texels, Points(points), output, options);
      expect_kernel("FilteredTexel");
      const std::vector<double> actual = output.read().values();
      const std::vector<double> expected = by_sampler(image, points, options).values();
      double worst = 0;
      for (std::size_t i = 0; i < actual.size(); ++i)
        worst = std::max(worst, std::abs(actual[i] - expected[i]));
      EXPECT_LE(worst, type == float32 ? 0x1p-22 : 0)
          << name_of(type) << " " << shape.width << " " << shape.channels;
    }
  }
}

}  // namespace
}  // namespace subtexel::harness
