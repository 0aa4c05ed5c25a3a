// Work that only moves elements: the nearest filter on any type, and warps by whole pixels. Each is
// checked against a plain loop over bytes.
#include <cstring>
#include <functional>

#include "cpp/sampling.hpp"
#include "subtexel/detail/spellings.hpp"
#include "subtexel/detail/taps.hpp"

namespace subtexel::harness {
namespace {

struct Place {
  int x;
  int y;
};

class Labels : public Conformance {
 protected:
  /// Any bits, except in the floats that kernels compute with, which may quieten a NaN.
  Pixels any_bits(Type type, Shape shape) {
    if (type == Type::float16 || type == Type::float32) return noise(type, shape);
    Pixels image(type, shape);
    for (std::uint8_t& byte : image.bytes) byte = static_cast<std::uint8_t>(random());
    return image;
  }

  /// A place outside the source gives zeros.
  static Pixels picked(const Pixels& source, int width, int height,
                       const std::function<Place(int, int)>& place_of) {
    Pixels result(source.type, {width, height, source.shape.channels});
    const std::ptrdiff_t size = source.shape.channels * size_of(source.type);
    for (int index = 0; index < width * height; ++index) {
      const auto [x, y] = place_of(index % width, index / width);
      if (x < 0 || y < 0 || x >= source.shape.width || y >= source.shape.height) continue;
      std::copy_n(source.bytes.begin() + (y * source.shape.width + x) * size, size,
                  result.bytes.begin() + index * size);
    }
    return result;
  }
};

INSTANTIATE_TEST_SUITE_P(, Labels, testing::ValuesIn(backend_names()),
                         [](const auto& instance) { return instance.param; });

Pixels moved_on(Backend& backend, const Pixels& source, int width, int height,
                const Placements& placements,
                const std::function<void(Context&, const ImageView&, const ImageView&)>& move) {
  const Placed input(backend, source, placements.source);
  Pixels garbage(source.type, {width, height, source.shape.channels});
  std::ranges::fill(garbage.bytes, 77);
  const Placed output(backend, garbage, placements.target);
  move(backend.context(), input, output);
  return output.read();
}

TEST_P(Labels, ResizeKeepsEveryBit) {
  for (int round = 0; round < 84; ++round) {
    const Type type =
        detail::kEnumerators<Type>[unsigned(round) % detail::kEnumerators<Type>.size()];
    const Pixels image = any_bits(type, {between(1, 90), between(1, 30), between(1, 5)});
    const int width = between(1, 90);
    const int height = between(1, 30);
    const auto nearest = [&](int x, int y) {
      return Place{(2 * x + 1) * image.shape.width / (2 * width),
                   (2 * y + 1) * image.shape.height / (2 * height)};
    };
    ASSERT_SAME_PIXELS(
        moved_on(backend(), image, width, height, any_placements(),
                 [](Context& context, const ImageView& input, const ImageView& output) {
                   resize(context, input, output, {.filter = Filter::nearest});
                 }),
        picked(image, width, height, nearest))
        << "round " << round;
  }
}

TEST_P(Labels, WarpKeepsEveryBit) {
  for (int round = 0; round < 84; ++round) {
    const Type type =
        detail::kEnumerators<Type>[unsigned(round) % detail::kEnumerators<Type>.size()];
    const Pixels image = any_bits(type, {between(1, 70), between(1, 30), between(1, 4)});
    const Border border = one_of(kBorders);
    const auto nearest = [&](int x, int y) {
      // The matrix in quarters, rounded half up.
      return Place{detail::bordered((3 * x + y - 21 + 2) >> 2, image.shape.width, border),
                   detail::bordered((5 * y - x + 9 + 2) >> 2, image.shape.height, border)};
    };
    ASSERT_SAME_PIXELS(
        moved_on(backend(), image, 150, 20, round % 2 == 0 ? Placements{} : any_placements(),
                 [&](Context& context, const ImageView& input, const ImageView& output) {
                   warp(context, input, {0.75, 0.25, -5.25, -0.25, 1.25, 2.25, 0, 0, 1}, output,
                        {.inverse = true, .filter = Filter::nearest, .border = border});
                 }),
        picked(image, 150, 20, nearest))
        << "round " << round;
  }
}

TEST_P(Labels, FillsAreWholeElements) {
  const Pixels image(Type::int64, {2, 2});
  const auto corner = [&](const auto& move) {
    std::int64_t value = 0;
    std::memcpy(&value, moved_on(backend(), image, 6, 2, {}, move).bytes.data(), sizeof value);
    return value;
  };
  constexpr double kFill = -5'000'000'001;
  EXPECT_EQ(corner([](Context& context, const ImageView& input, const ImageView& output) {
              resize(context, input, output,
                     {.filter = Filter::nearest, .fit = Fit::pad, .fill = kFill});
            }),
            -5'000'000'001);
  for (const double degrees : {0, 20}) {
    EXPECT_EQ(corner([&](Context& context, const ImageView& input, const ImageView& output) {
                rotate(context, input, degrees, output, {.filter = Filter::nearest, .fill = kFill});
              }),
              -5'000'000'001);
  }
}

TEST_P(Labels, TurnsAndFlipsAreCopies) {
  for (int round = 0; round < 160; ++round) {
    const Type type = round % 6 == 5 ? Type::int64 : kFilterTypes.at(unsigned(round) % 6);
    const Pixels image = any_bits(type, {between(1, 150), between(1, 150), between(1, 4)});
    const bool transposes = (round & 8) != 0;
    const int across = (round & 16) != 0 ? -1 : 1;
    const int down = (round & 32) != 0 ? -1 : 1;
    const int cut = round % 5 == 0 ? between(-3, 3) : 0;
    const int width = transposes ? image.shape.height : image.shape.width;
    const int height = transposes ? image.shape.width : image.shape.height;
    const int left = (across < 0 ? width - 1 : 0) + cut;
    const int top = (down < 0 ? height - 1 : 0) - cut;
    Matrix matrix{1.0 * across, 0, 1.0 * left, 0, 1.0 * down, 1.0 * top, 0, 0, 1};
    if (transposes) std::swap_ranges(matrix.begin(), matrix.begin() + 3, matrix.begin() + 3);
    const WarpOptions options{
        .inverse = true, .filter = type == Type::int64 ? Filter::nearest : one_of(kSampleFilters)};
    const auto turned = [&](int x, int y) {
      const Place place{across * x + left, down * y + top};
      return transposes ? Place{place.y, place.x} : place;
    };
    ASSERT_SAME_PIXELS(
        moved_on(backend(), image, width, height, round % 7 < 3 ? Placements{} : any_placements(),
                 [&](Context& context, const ImageView& input, const ImageView& output) {
                   warp(context, input, matrix, output, options);
                 }),
        picked(image, width, height, turned))
        << "round " << round;
  }
}

TEST_P(Labels, AQuarterTurnTakesTheTransposingKernel) {
  const Placed input(backend(), noise(Type::uint8, {40, 30, 3}));
  const Placed output(backend(), Pixels(Type::uint8, {30, 40, 3}));
  rotate(backend().context(), input, 90, output);
  expect_kernel("TurnTiles");
  EXPECT_EQ(output.read().bytes[0], input.read().bytes[39 * 3]);
}

}  // namespace
}  // namespace subtexel::harness
