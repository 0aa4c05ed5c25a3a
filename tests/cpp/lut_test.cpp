#include <algorithm>
#include <cmath>
#include <future>

#include <fmt/format.h>

#include "cpp/conformance.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::harness {
namespace {

using testing::ElementsAre;
using enum Type;

constexpr std::array kLutFilters{LutFilter::tetrahedral, LutFilter::linear};

LutTable identity_cube() {
  LutTable cube;
  for (int point = 0; point < 8; ++point) {
    for (int c = 0; c < 3; ++c) cube.values.push_back(static_cast<float>(point >> c & 1));
  }
  return cube;
}

Pixels lut_on(Backend& backend, const Pixels& source, const Lut& lut,
              const LutOptions& options = {}, const Placements& placements = {}) {
  return run_on(backend, source, source.type, source.shape, placements,
                [&](Context& context, const ImageView& input, const ImageView& output) {
                  apply_lut(context, input, output, lut, options);
                });
}

Pixels levels_on(Backend& backend, const Pixels& source, const ImageView& table,
                 const Placements& placements = {}) {
  return run_on(backend, source, source.type, source.shape, placements,
                [&](Context& context, const ImageView& input, const ImageView& output) {
                  apply_lut(context, input, output, table);
                });
}

Pixels indexed(Pixels image, const Pixels& table) {
  const auto channels = static_cast<std::size_t>(image.shape.channels);
  const auto columns = static_cast<std::size_t>(table.shape.channels);
  for (std::size_t i = 0; i < image.bytes.size(); ++i) {
    const std::size_t column = columns == 1 ? 0 : i % channels;
    if (column < columns) image.bytes[i] = table.bytes[image.bytes[i] * columns + column];
  }
  return image;
}

class Luts : public Conformance {
 protected:
  float uniform(float least, float most) {
    return std::uniform_real_distribution<float>(least, most)(random);
  }

  /// Values up to `most`, and a little below 0.
  LutTable any_table(int points, float most = 1) {
    LutTable table;
    for (int i = 0; i < 3 * points; ++i) table.values.push_back(uniform(-0.1F, most));
    if (between(0, 1) == 0) return table;
    for (float& edge : table.domain_min) edge = uniform(-0.3F, 0.3F);
    for (float& edge : table.domain_max) edge = uniform(0.7F, 1.5F);
    return table;
  }

  /// Of 40, the values do not fit 16 bits.
  LutTable any_cube(int size) {
    return any_table(size * size * size, one_of(std::array{1.0F, 1.0F, 1.3F, 9.0F, 40.0F}));
  }

  Lut any_lut() {
    const int stages = between(0, 3);
    return {stages < 2 ? std::optional(any_table(between(2, 300))) : std::nullopt,
            stages > 0 ? std::optional(any_cube(between(2, 6))) : std::nullopt};
  }

  Lut grey_lut() {
    LutTable curve;
    for (int i = between(2, 300); i > 0; --i)
      curve.values.insert(curve.values.end(), 3, uniform(0, 1));
    return {curve, std::nullopt};
  }
};

INSTANTIATE_TEST_SUITE_P(, Luts, testing::ValuesIn(backend_names()),
                         [](const auto& instance) { return instance.param; });

TEST_P(Luts, DomainsAndShapersScaleTheInput) {
  const Pixels pixel(uint8, {1, 1, 3}, {200, 100, 50});
  LutTable wide = identity_cube();
  wide.domain_max = {2, 2, 2};
  const LutTable halving{{0, 0, 0, 0.5, 0.5, 0.5}};
  for (const Lut& lut : {Lut({}, wide), Lut(halving, identity_cube()), Lut(halving, {})}) {
    for (const LutFilter filter : kLutFilters) {
      EXPECT_THAT(lut_on(backend(), pixel, lut, {filter}).values(), ElementsAre(100, 50, 25));
    }
  }
}

TEST_P(Luts, ACornerReachesOnlyItsOwnTetrahedra) {
  LutTable cube = identity_cube();
  std::swap(cube.values[3], cube.values[5]);  // red becomes blue
  const Lut lut({}, cube);
  const Pixels grey(uint8, {1, 1, 3}, {128});
  EXPECT_THAT(lut_on(backend(), grey, lut).values(), ElementsAre(128, 128, 128));
  EXPECT_THAT(lut_on(backend(), grey, lut, {LutFilter::linear}).values(),
              ElementsAre(96, 128, 160));
  std::vector<double> rgb{50, 120, 200};
  do {
    const double moved = std::max(0.0, rgb[0] - std::max(rgb[1], rgb[2]));
    EXPECT_THAT(lut_on(backend(), {uint8, {1, 1, 3}, rgb}, lut).values(),
                ElementsAre(rgb[0] - moved, rgb[1], rgb[2] + moved));
  } while (std::ranges::next_permutation(rgb).found);
}

TEST_P(Luts, FloatsClampTheirInputButNotTheirOutput) {
  LutTable cube = identity_cube();
  for (float& value : cube.values) value = 5 * value - 2;
  for (const Type type : {float16, float32}) {
    const Pixels wild(type, {2, 1, 3}, {NAN, -INFINITY, INFINITY, -7, 0.5, 60000});
    for (const Lut& lut : {Lut({}, cube), Lut(LutTable{{-2, -2, -2, 3, 3, 3}}, {})}) {
      for (const LutFilter filter : kLutFilters) {
        EXPECT_THAT(lut_on(backend(), wild, lut, {filter}).values(),
                    ElementsAre(-2, -2, 3, -2, 0.5, 3));
      }
    }
  }
}

TEST_P(Luts, AlphaKeepsItsBits) {
  for (const Type type : kTypes) {
    for (const int channels : {2, 4, 4, 4}) {
      Pixels source(type, {300, 9, channels});
      std::ranges::generate(source.bytes, [&] { return static_cast<std::uint8_t>(random()); });
      const Pixels result = lut_on(backend(), source, channels == 2 ? grey_lut() : any_lut());
      const auto size = static_cast<std::size_t>(size_of(type));
      for (std::size_t i = 0; i < source.bytes.size(); ++i) {
        if ((i / size + 1) % static_cast<std::size_t>(channels) != 0) continue;
        ASSERT_EQ(result.bytes[i], source.bytes[i]) << name_of(type) << ", byte " << i;
      }
    }
  }
}

TEST_P(Luts, EveryKindEqualsTheReferenceInAnyPlacement) {
  for (int round = 0; round < 240; ++round) {
    const bool grey = round % 7 == 0;
    const Lut lut = grey ? grey_lut() : any_lut();
    const LutOptions options{one_of(kLutFilters)};
    const Type type = round % 2 == 0 ? uint8 : one_of(kTypes);
    const Pixels source = noise(type, {between(1, 300), between(1, 12), between(grey ? 1 : 3, 4)});
    const Placements placements = round % 5 == 0 ? Placements{} : any_placements();
    const Pixels expected = lut_on(reference(), source, lut, options);
    ASSERT_SAME_PIXELS(lut_on(backend(), source, lut, options, placements), expected)
        << fmt::format("round {}, {}; from {}; to {}", round, name_of(type),
                       placements.source.describe(), placements.target.describe());
  }
}

TEST_P(Luts, ALatticeThatFitsIsReadFromSharedMemory) {
  // 21 points a side fit the least shared memory of any GPU, and 41 fit none.
  for (const auto& [size, kernel] : {std::pair{21, "InterpolateInShared"},
                                     {16, "InterpolateInShared"},
                                     {41, "InterpolatePixels"}}) {
    const Lut lut({}, any_table(size * size * size));
    for (const LutFilter filter : kLutFilters) {
      const Pixels source =
          noise(uint8, {size * size + 2, 5 * size, filter == LutFilter::linear ? 4 : 3});
      const Pixels expected = lut_on(reference(), source, lut, {filter});
      EXPECT_SAME_PIXELS(lut_on(backend(), source, lut, {filter}), expected);
      expect_kernel(kernel);
    }
  }
}

TEST_P(Luts, RgbaGoesThroughALatticeAtAnyAlignment) {
  const Lut lut({}, any_table(5 * 5 * 5));
  const Pixels source = noise(uint8, {103, 9, 4});
  const Pixels expected = lut_on(reference(), source, lut);
  for (int offset = 0; offset < 16; ++offset) {
    const Placements placements{{.offset = offset}, {.offset = offset * 5 % 16, .row_gap = 2}};
    ASSERT_SAME_PIXELS(lut_on(backend(), source, lut, {}, placements), expected) << offset;
  }
}

TEST_P(Luts, LevelsAreLookedUpExactly) {
  for (int round = 0; round < 150; ++round) {
    const int channels = between(1, 6);
    const Pixels source = noise(uint8, {between(1, 300), between(1, 9), channels});
    const int columns = one_of(std::array{1, channels, channels == 4 ? 3 : channels});
    const Pixels table = noise(uint8, {256, 1, columns});
    const Placed placed(round % 2 == 0 ? backend() : reference(), table, Placement::any(random));
    const Placements placements = round % 5 == 0 ? Placements{} : any_placements();
    ASSERT_SAME_PIXELS(levels_on(backend(), source, placed, placements), indexed(source, table))
        << fmt::format("round {}, {} columns; from {}; to {}", round, columns,
                       placements.source.describe(), placements.target.describe());
  }
}

TEST_P(Luts, PackedLevelsTakeTheWideKernelAtAnyAlignment) {
  const Pixels source = noise(uint8, {1001, 37, 3});
  const Pixels table = noise(uint8, {256, 1, 3});
  const Pixels expected = indexed(source, table);
  for (int offset = 0; offset < 16; ++offset) {
    const Placements placements{{.offset = offset, .row_gap = offset / 8},
                                {.offset = offset * 7 % 16}};
    ASSERT_SAME_PIXELS(levels_on(backend(), source, table.view(), placements), expected);
    expect_kernel("ReplaceChunks");
  }
}

TEST_P(Luts, AnOutputMayBeItsInputOrOverlapIt) {
  for (int round = 0; round < 24; ++round) {
    const Lut lut = any_lut();
    const Pixels source = noise(round % 2 == 0 ? uint8 : one_of(kTypes), {133, 16, between(3, 4)});
    const Pixels expected = lut_on(reference(), source, lut);
    const Placed image(backend(), source, Placement::any(random));
    const bool flips = round % 3 == 0;
    apply_lut(backend().context(), image, flips ? image.view().flipped_vertically() : image, lut);
    if (flips) copy(backend().context(), image.view().flipped_vertically(), image);
    ASSERT_SAME_PIXELS(image.read(), expected) << "round " << round;
  }
}

TEST_P(Luts, ABatchEqualsItsImagesOneByOne) {
  const Pixels source = noise(uint8, {31, 60, 3});
  for (const Lut& lut : {Lut({}, any_table(27)), Lut(any_table(9), {}), Lut({}, any_table(8000))}) {
    const Placed input(backend(), source);
    const Placed output(backend(), Pixels(uint8, source.shape), {.row_gap = 2});
    std::vector<ImageView> inputs;
    std::vector<ImageView> outputs;
    for (int top = 0; top < 60; top += 7) {  // the last is shorter
      const Rect rect{0, top, 31, std::min(top + 7, 60)};
      inputs.push_back(input.view().cropped(rect));
      outputs.push_back(output.view().cropped(rect));
    }
    const Pixels expected = lut_on(reference(), source, lut);
    apply_lut(backend().context(), inputs, outputs, lut);
    EXPECT_SAME_PIXELS(output.read(), expected);
  }
}

TEST_P(Luts, CopiesShareAPlanAndSuccessorsDoNot) {
  const Pixels white(uint8, {1, 1, 3}, {255});
  for (const int level : {10, 20, 30}) {
    const Lut lut({}, LutTable{std::vector(24, static_cast<float>(level) / 255)});
    for (const Lut& same : {lut, lut}) {
      EXPECT_THAT(lut_on(backend(), white, same).values(), ElementsAre(level, level, level));
    }
  }
  EXPECT_EQ(detail::ContextState::of(backend().context()).plans().size(), 3);
}

TEST_P(Luts, TwoThreadsDoNotDisturbEachOther) {
  const Pixels source = noise(uint8, {20, 10, 3});
  const Lut luts[] = {Lut({}, any_table(27)), Lut({}, any_table(8))};
  const Pixels expected[] = {lut_on(reference(), source, luts[0]),
                             lut_on(reference(), source, luts[1])};
  backend().context();
  const auto mismatches = [&](int index) {
    Backend own(GetParam(), 2);
    const Placed input(own, source);
    const Placed output(own, source);
    int count = 0;
    for (int round = 0; round < 50; ++round) {
      apply_lut(own.context(), input, output, luts[index]);
      count += output.read().bytes == expected[index].bytes ? 0 : 1;
    }
    return count;
  };
  std::future<int> other = std::async(std::launch::async, mismatches, 1);
  EXPECT_EQ(mismatches(0), 0);
  EXPECT_EQ(other.get(), 0);
}

TEST_P(Luts, RefusesWhatDoesNotSuit) {
  const Lut cube({}, identity_cube());
  const Pixels table = noise(uint8, {256, 1, 3});
  const auto with_lut = [&](const Lut& lut, int channels) {
    return [=, this] { lut_on(backend(), Pixels(uint8, {2, 2, channels}), lut); };
  };
  const auto with_table = [&](const ImageView& view, Type type, int channels) {
    return [=, this] { levels_on(backend(), Pixels(type, {2, 2, channels}), view); };
  };
  EXPECT_THAT(with_lut(cube, 1), fails_with("has a 3-D table; convert the image to RGB"));
  EXPECT_THAT(with_lut(Lut(any_table(4), {}), 2), fails_with("curves that differ"));
  EXPECT_THAT(with_lut(cube, 5), fails_with("5 channels; give RGB or RGBA"));
  EXPECT_THAT(with_table(table.view(), uint8, 2), fails_with("the table has 3 channels"));
  EXPECT_THAT(with_table(table.view().cropped({0, 0, 255, 1}), uint8, 3), fails_with("give 256x1"));
  EXPECT_THAT(with_table(table.view(), uint16, 3),
              fails_with("give a Lut", ErrorCode::unsupported_type));
  const Placed image(backend(), table);
  const Placed other(backend(), Pixels(uint16, table.shape));
  EXPECT_THAT([&] { apply_lut(backend().context(), image, other, cube); },
              fails_with("make them equal"));
  EXPECT_THAT([&] { apply_lut(backend().context(), image, image, image); },
              fails_with("the table lies in the output's memory"));
}

TEST(LutTables, AreChecked) {
  const auto curve = [](const LutTable& table) { return [=] { return Lut(table, {}); }; };
  EXPECT_THAT([] { return Lut({}, {}); }, fails_with("there is no table"));
  EXPECT_THAT([] { return Lut({}, LutTable{std::vector(27, 0.0F)}); },
              fails_with("table_3d has 27 values"));
  EXPECT_THAT(curve({{0, 0, 0}}), fails_with("2 to 65536 points"));
  EXPECT_THAT(curve({{0, 0, 0, 1, NAN, 1}}), fails_with("holds the value nan"));
  EXPECT_THAT(curve({{0, 0, 0, 1, 1, 1}, {0, 1, 0}}), fails_with("runs from 1 to 1"));
}

}  // namespace
}  // namespace subtexel::harness
