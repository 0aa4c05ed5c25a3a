#include "cpp/pairs.hpp"

namespace subtexel::harness {
namespace {

using namespace stereo;

CONFORMANCE_SUITE(CostVolume);

Pixels volume_on(Backend& backend, const Pair& pair, int count, const CostVolumeOptions& options,
                 const Placements& placements = {}) {
  const Placed right(backend, pair.right);
  return run_on(backend, pair.left, Type::float32,
                {pair.left.shape.width, pair.left.shape.height, count}, placements,
                [&](Context& context, const ImageView& left, const ImageView& output) {
                  cost_volume(context, left, right, output, options);
                });
}

TEST_P(CostVolume, TheRightImageReplicatesItsEdges) {
  const Pair pair{Pixels(Type::uint8, {3, 1}, {10, 20, 40}),
                  Pixels(Type::uint8, {3, 1}, {1, 2, 50})};
  EXPECT_SAME_PIXELS(volume_on(backend(), pair, 3, {.min_disparity = -1}),
                     Pixels(Type::float32, {3, 1, 3}, {8, 9, 9, 30, 18, 19, 10, 10, 38}));
  EXPECT_SAME_PIXELS(volume_on(backend(), pair, 1, {.cost = Cost::sd, .window = 3}),
                     Pixels(Type::float32, {3, 1}, {3 * 486, 3 * 505, 3 * 524}));
}

TEST_P(CostVolume, FloatsAreReadWhereTheyLie) {
  const Pair pair{noise(Type::float32, {50, 3}), noise(Type::float32, {50, 3})};
  for (const int window : {1, 3}) {
    EXPECT_SAME_PIXELS(
        volume_on(backend(), pair, 20, {.window = window}, {{.offset = 1, .flipped_y = true}}),
        volume_on(reference(), pair, 20, {.window = window}, {{.flipped_x = true}}));
  }
}

TEST_P(CostVolume, AnyLayoutEqualsTheReference) {
  for (int round = 0; round < 24; ++round) {
    const Type type = one_of(kTypes);
    const Shape shape{between(1, round % 4 == 0 ? 300 : 40), between(1, 6), between(1, 5)};
    const Pair pair{noise(type, shape), noise(type, shape)};
    const int count = between(1, 35);
    const CostVolumeOptions options{between(-20, 20), static_cast<Cost>(round % 3),
                                    one_of(std::array{1, 1, 5})};
    ASSERT_SAME_PIXELS(volume_on(backend(), pair, count, options, any_placements()),
                       volume_on(reference(), pair, count, options));
  }
}

}  // namespace
}  // namespace subtexel::harness
