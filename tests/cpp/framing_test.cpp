// Pillow 13's order of passes, and the options of preprocess() that place a picture.
#include <cfloat>

#include "cpp/operations.hpp"

namespace subtexel::harness {
namespace {

CONFORMANCE_SUITE(Framing);

TEST_P(Framing, Pillow13GoesDownFirstWhereMoreRowsAreLost) {
  for (int round = 0; round < 12; ++round) {
    const Shape shape{between(20, 60), between(130, 200), between(1, 5)};
    const Pixels source = noise(Type::uint8, shape);
    const int width = between(20, 70);
    const int height = between(1, 40);
    const ResizeOptions options{.filter = one_of(std::array{Filter::linear, Filter::lanczos}),
                                .match = Match::pillow13};
    const Pixels shorter = resize_on(reference(), source, shape.width, height, options);
    ASSERT_SAME_PIXELS(resize_on(backend(), source, width, height, options, any_placements()),
                       resize_on(reference(), shorter, width, height, options));
  }
  resize_on(backend(), noise(Type::uint8, {33, 50, 3}), 30, 20, {.match = Match::pillow13});
  expect_kernel("TensorResize");
}

TEST_P(Framing, BoxesSizesAndAnchorsGiveTheSameBytesEverywhere) {
  for (int round = 0; round < 24; ++round) {
    const Pixels source = noise(round % 4 == 3 ? Type::float32 : Type::uint8,
                                {between(1, 70), 2 * between(1, 70), round % 6 == 5 ? 6 : 3});
    const bool keeps = source.shape.channels == 6;
    PreprocessOptions options{.filter = one_of(kFilters),
                              .fit = one_of(std::array{Fit::stretch, Fit::cover, Fit::pad}),
                              .fill = source.type == Type::uint8 ? 90 : 0.25,
                              .flips = {true, false},
                              .target = keeps ? Format::rgb : one_of(kFormats),
                              .mean = {0.4},
                              .anchor = round % 2 == 0 ? Anchor::center : Anchor::top_left,
                              .enlarge = round % 5 != 0,
                              .fill_with_mean = round % 3 == 0,
                              .keep_channels = keeps};
    if (options.filter == Filter::cubic) options.match = Match::pillow13;
    if (options.fit == Fit::stretch && round % 2 == 0)
      options.sizes = {{between(1, 40), between(1, 40)}, {between(1, 40), between(1, 40)}};
    options.boxes.resize(2);
    for (const std::size_t image : {0U, 0U, 0U, 1U}) {
      const double left = between(-60, 100) / 2.0;
      const double top = between(-60, 100) / 2.0;
      options.boxes[image].push_back(
          {left, top, left + between(1, 120) / 2.0, top + between(1, 240) / 2.0});
    }
    const Shape shape{between(1, 30), 4 * between(1, 30), keeps ? 6 : channels_of(options.target)};
    const auto run = [&](Backend& on, const Placements& placements) {
      return run_on(on, source, Type::float32, shape, placements,
                    [&](Context& context, const ImageView& from, const ImageView& to) {
                      preprocess(context, slices(from, 2), slices(to, 4), options);
                    });
    };
    ASSERT_SAME_PIXELS(run(backend(), any_placements()), run(reference(), {})) << round;
  }
}

TEST_P(Framing, TheLargestFloatsStayFlat) {
  for (const Filter filter : kFilters) {
    for (const double level : {-3.4e38, double{FLT_MAX}}) {
      for (const int side : {7, 61}) {
        const Pixels flat(Type::float32, {40, 40, between(1, 4)}, {level});
        EXPECT_THAT(resize_on(backend(), flat, side, side, {.filter = filter}).values(),
                    testing::Each(testing::DoubleNear(level, 1e-6 * FLT_MAX)))
            << name_of(filter);
      }
      if (filter != Filter::cubic && filter != Filter::lanczos) continue;
      const Pixels flat(Type::float32, {40, 40, between(1, 4)}, {level});
      const Pixels turned =
          run_on(backend(), flat, flat.type, flat.shape, {},
                 [&](Context& context, const ImageView& from, const ImageView& to) {
                   rotate(context, from, 10, to, {.filter = filter, .border = Border::replicate});
                 });
      EXPECT_THAT(turned.values(), testing::Each(testing::DoubleNear(level, 1e-6 * FLT_MAX)));
    }
  }
}

}  // namespace
}  // namespace subtexel::harness
