// label(), regions() and canny().
#include <cstring>

#include "cpp/conformance.hpp"
#include "cpp/shapes.hpp"

namespace subtexel::harness {
namespace {

CONFORMANCE_SUITE(Regions);

std::vector<double> labels_on(Backend& backend, const Pixels& mask, int connectivity,
                              const Placements& placements = {}) {
  const Pixels labels = run_on(backend, mask, Type::int32, mask.shape, placements,
                               [&](Context& context, const ImageView& from, const ImageView& to) {
                                 label(context, from, to, {connectivity});
                               });
  std::vector<std::int32_t> numbers(labels.bytes.size() / 4);
  std::memcpy(numbers.data(), labels.bytes.data(), labels.bytes.size());
  return {numbers.begin(), numbers.end()};
}

Pixels canny_on(Backend& backend, const Pixels& image, double low, double high,
                const CannyOptions& options = {}, const Placements& placements = {}) {
  return run_on(backend, image, Type::uint8, {image.shape.width, image.shape.height}, placements,
                [&](Context& context, const ImageView& from, const ImageView& to) {
                  canny(context, from, low, high, to, options);
                });
}

TEST_P(Regions, AreNumberedInRasterOrder) {
  const Pixels mask(Type::uint8, {5, 3},
                    {0, 9, 0, 0, 1,  //
                     1, 0, 0, 1, 1,  //
                     0, 0, 7, 0, 0});
  EXPECT_THAT(labels_on(backend(), mask, 8),
              testing::ElementsAre(0, 1, 0, 0, 2, 1, 0, 0, 2, 2, 0, 0, 2, 0, 0));
  EXPECT_THAT(labels_on(backend(), mask, 4),
              testing::ElementsAre(0, 1, 0, 0, 2, 3, 0, 0, 2, 2, 0, 0, 4, 0, 0));
}

TEST_P(Regions, OfRandomMasksAreThoseOfAFloodFill) {
  for (int round = 0; round < 30; ++round) {
    const Shape shape{between(1, round % 3 == 0 ? 400 : 70), between(1, round % 3 == 1 ? 200 : 70)};
    const int percent = one_of(std::array{10, 41, 59, 95});  // 41 and 59 barely percolate
    const Pixels bytes =
        drawn(shape, [&](int, int) { return between(1, 100) <= percent ? between(1, 255) : 0; });
    const Pixels mask(one_of(kFilterTypes), shape, bytes.values());
    const int connectivity = round % 2 == 0 ? 4 : 8;
    ASSERT_EQ(labels_on(backend(), mask, connectivity, any_placements()),
              plain_labels(mask, connectivity))
        << round;
  }
}

TEST_P(Regions, OfHardShapesAreThoseOfAFloodFill) {
  const Shape shape{801, 403};  // several bands on a CPU
  const Pixels shapes[] = {
      spiral(shape, 1, 255), drawn(shape, [](int x, int y) { return (x + y) % 2; }),
      drawn(shape, [](int x, int y) { return x % 2 == 0 || y == 402 ? 1 : 0; }),
      drawn(shape, [](int, int) { return 0; }), drawn(shape, [](int, int) { return 1; })};
  EXPECT_EQ(std::ranges::max(plain_labels(shapes[0], 4)), 1);
  for (const Pixels& mask : shapes) {
    for (const int connectivity : {4, 8})
      ASSERT_TRUE(labels_on(backend(), mask, connectivity) == plain_labels(mask, connectivity));
  }
}

TEST_P(Regions, OfEachImageOfABatchStartAtOne) {
  const Pixels stack = drawn({45, 3 * 70}, [&](int, int) { return between(0, 1); });
  const Placed masks(backend(), stack);
  const Placed labels(backend(), Pixels(Type::int32, stack.shape));
  std::vector<ImageView> sources;
  std::vector<ImageView> targets;
  for (int top = 0; top < 210; top += 70) {
    sources.push_back(masks.view().cropped({0, top, 45, top + 70}));
    targets.push_back(labels.view().cropped({0, top, 45, top + 70}));
  }
  label(backend().context(), sources, targets, {4});
  const Pixels together = labels.read();
  for (std::size_t index = 0; index < 3; ++index)
    label(backend().context(), sources[index], targets[index], {4});
  EXPECT_SAME_PIXELS(together, labels.read());
}

TEST_P(Regions, AreMeasured) {
  const Pixels pixels = drawn({300, 150}, [](int x, int y) {
    return x >= 20 && y >= 10 ? (x == 299 && y == 149 ? 1 : 3) : 0;
  });
  const std::vector found =
      regions(backend().context(), Placed(backend(), pixels, Placement::any(random)));
  ASSERT_EQ(found.size(), 3);
  EXPECT_THAT(found[0], testing::FieldsAre(1, testing::FieldsAre(299, 149, 300, 150), 299, 149));
  EXPECT_THAT(found[1], testing::FieldsAre(0, testing::FieldsAre(0, 0, 0, 0), testing::IsNan(),
                                           testing::IsNan()));
  constexpr double kWhole = 280 * 140;
  EXPECT_THAT(found[2], testing::FieldsAre(kWhole - 1, testing::FieldsAre(20, 10, 300, 150),
                                           (kWhole * 159.5 - 299) / (kWhole - 1),
                                           (kWhole * 79.5 - 149) / (kWhole - 1)));
  EXPECT_THAT(regions(backend().context(), Placed(backend(), Pixels(Type::int16, {3, 2}, {0, -4}))),
              testing::IsEmpty());
}

TEST_P(Regions, CannyKeepsAWindingWeakEdgeOnlyWithASeed) {
  Pixels image = spiral({397, 205}, 4, 20);
  const auto count = [](const Pixels& edges) { return std::ranges::count(edges.bytes, 255); };
  const auto weak = count(canny_on(backend(), image, 40, 40));
  EXPECT_GT(weak, 397 * 205 / 5);
  EXPECT_EQ(count(canny_on(backend(), image, 40, 200)), 0);
  for (const int y : {0, 1, 2, 3}) image.bytes[static_cast<std::size_t>(y * 397)] = 90;
  const Pixels edges = canny_on(backend(), image, 40, 200);
  EXPECT_SAME_PIXELS(edges, canny_on(reference(), image, 40, 200));
  EXPECT_GT(count(edges), weak * 9 / 10);
}

TEST_P(Regions, CannyIsTheSameForAnyTypeAndPlacement) {
  for (int round = 0; round < 30; ++round) {
    const Type type = round % 2 == 0 ? Type::uint8 : one_of(kFilterTypes);
    const Shape shape{between(1, 300), between(1, 80), between(1, 4)};
    const Pixels coarse = noise(type, {shape.width / 3 + 1, shape.height / 3 + 1, shape.channels});
    const Pixels image = resize_on(reference(), coarse, shape.width, shape.height);
    const CannyOptions options{3 + 2 * between(0, 2), between(0, 1) == 1};
    const double white =
        size_of(type) == 1 ? 255 : (type == Type::uint16 || type == Type::int16 ? 65535 : 1);
    const double high = white * (options.size == 3 ? 2 : (options.size == 5 ? 24 : 300));
    const Pixels edges = canny_on(backend(), image, high / 3, high, options, any_placements());
    ASSERT_SAME_PIXELS(edges, canny_on(reference(), image, high / 3, high, options)) << round;
  }
}

}  // namespace
}  // namespace subtexel::harness
