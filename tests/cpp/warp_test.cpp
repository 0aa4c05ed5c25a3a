#include <cmath>

#include "cpp/sampling.hpp"

namespace subtexel::harness {
namespace {

using enum Type;

class Warp : public Conformance {
 protected:
  Matrix any_matrix(bool perspective) {
    const auto near = [&](double centre, double spread) {
      return centre + spread * between(-999, 999) / 1000;
    };
    const double slant = perspective ? 0.01 : 0;
    return {near(1, 0.6),   near(0, 0.6),   near(0, 9), near(0, 0.6), near(1.1, 0.5), near(0, 9),
            near(0, slant), near(0, slant), 1};
  }
};

INSTANTIATE_TEST_SUITE_P(, Warp, testing::ValuesIn(backend_names()),
                         [](const auto& instance) { return instance.param; });

constexpr Matrix kIdentity{1, 0, 0, 0, 1, 0, 0, 0, 1};

TEST_P(Warp, EqualsTheReferenceWithAnyOptionsAndPlacement) {
  for (int round = 0; round < 256; ++round) {
    const int channels = 1 + round / 4 % 4;
    const Pixels image =
        noise(kTypes.at(unsigned(round) % 4), {between(1, 90), between(1, 50), channels});
    WarpOptions options{.inverse = true,
                        .filter = kSampleFilters.at(unsigned(round) / 16 % 4),
                        .border = one_of(kBorders),
                        .fill = between(0, 1),
                        .antialias = round % 11 == 0};
    if (channels % 2 == 0 && round % 5 == 0) options.alpha = Alpha::straight;
    if (options.filter == Filter::linear && round % 5 == 1) options.precision = Precision::texture;
    const Matrix matrix = any_matrix(round % 3 == 0);
    const int width = between(1, options.antialias ? 30 : 150);
    const int height = between(1, options.antialias ? 12 : 40);
    ASSERT_SAME_PIXELS(warp_on(backend(), image, matrix, width, height, options,
                               round < 128 ? Placements{} : any_placements()),
                       warp_on(reference(), image, matrix, width, height, options))
        << "round " << round;
  }
}

// On a GPU, such tiles read their taps from shared memory.
TEST_P(Warp, WholeTilesInsideAndOutsideTheSource) {
  for (int round = 0; round < 96; ++round) {
    const Pixels image =
        noise(kTypes.at(unsigned(round) % 4), {between(150, 170), 150, 1 + round / 4 % 4});
    WarpOptions options{.inverse = true,
                        .filter = kSampleFilters.at(unsigned(round) / 16 % 3),
                        .border = round % 5 < 3 ? Border::wrap : Border::constant,
                        .fill = 1};
    if (options.filter == Filter::linear && round >= 48) options.precision = Precision::texture;
    Matrix matrix = any_matrix(false);
    matrix[2] += round % 5 % 2 == 0 ? 25 : -130;
    matrix[5] += 30;
    matrix[6] = round % 3 == 0 ? 1e-3 : 0;
    const Placements placements{{.offset = round % 7 / 5 * 4, .flipped_y = round % 7 == 1}, {}};
    ASSERT_SAME_PIXELS(warp_on(backend(), image, matrix, 128 + round % 2, 64, options, placements),
                       warp_on(reference(), image, matrix, 128 + round % 2, 64, options))
        << "round " << round;
  }
}

TEST_P(Warp, WholeTilesThroughTheTextureUnit) {
  for (int round = 0; round < 18; ++round) {
    const Pixels image = noise(round % 2 == 0 ? uint8 : uint16, {160, 150, 1 << round % 3});
    const WarpOptions options{.inverse = true,
                              .border = round % 5 < 3 ? Border::wrap : Border::constant,
                              .fill = 1,
                              .precision = Precision::texture,
                              .fetch = Fetch::texture};
    Matrix matrix = any_matrix(false);
    matrix[2] += round % 5 % 2 == 0 ? 25 : -130;
    matrix[5] += 30;
    const Texels texels(backend(), image);
    const Placed output(backend(), Pixels(image.type, {128, 64, image.shape.channels}));
    warp(backend().context(), texels, matrix, output, options);
    expect_kernel("FilteredTexel");
    ASSERT_SAME_PIXELS(output.read(), warp_on(reference(), image, matrix, 128, 64, options))
        << "round " << round;
  }
}

TEST_P(Warp, AWildPointInASmoothMap) {
  const Pixels image = noise(uint8, {150, 80, 3});
  for (const double wild : {20.0, -0.0, -3.0, 149.0, 1e9, double{NAN}, -double{INFINITY}}) {
    std::vector<double> values;
    for (int y = 0; y < 64; ++y) {
      for (int x = 0; x < 192; ++x) values.insert(values.end(), {x * 1.3 + 2, y + x * 0.07 + 1});
    }
    values.at(unsigned(2 * between(0, 63) + between(0, 1))) = wild;
    const auto run = [&](Backend& where) {
      const Placed points(where, Pixels(float32, {192, 64, 2}, values));
      return run_on(where, image, uint8, {192, 64, 3}, {},
                    [&](Context& context, const ImageView& input, const ImageView& output) {
                      remap(context, input, points.view(), output, {.fill = 9});
                    });
    };
    ASSERT_SAME_PIXELS(run(backend()), run(reference())) << wild;
  }
}

TEST_P(Warp, PackedRgbTakesTheDirectKernelAtAnyAlignment) {
  for (int round = 0; round < 24; ++round) {
    const Pixels image = noise(uint8, {between(8, 70), between(4, 30), 3});
    const WarpOptions options{.filter = kSampleFilters.at(unsigned(round) % 3),
                              .border = Border::wrap};
    const Matrix matrix = round < 12 ? kIdentity : any_matrix(false);
    const int width = between(1, 80);
    const Placements placements{{.offset = round % 4}, {.row_gap = round % 2 * (width % 4)}};
    ASSERT_SAME_PIXELS(warp_on(backend(), image, matrix, width, 33, options, placements),
                       warp_on(reference(), image, matrix, width, 33, options));
    expect_kernel("LoadedTaps");
  }
}

TEST_P(Warp, WholePixelsAreCopiedExactly) {
  for (const Type type : kTypes) {
    for (const Filter filter : kSampleFilters) {
      for (const Shape shape : {Shape{17, 13, 3}, {24, 10, 1}, {33, 12, 4}}) {
        const Pixels image = noise(type, shape);
        const WarpOptions options{
            .filter = filter, .fill = type == float32 ? NAN : 1, .antialias = shape.channels == 4};
        EXPECT_SAME_PIXELS(warp_on(backend(), image, kIdentity, shape.width, shape.height, options),
                           image);
        Pixels part(type, {shape.width - 3, shape.height - 2, shape.channels});
        copy(reference().context(), image.view().cropped({3, 2, shape.width, shape.height}),
             part.view());
        EXPECT_SAME_PIXELS(warp_on(backend(), image, {1, 0, -3, 0, 1, -2, 0, 0, 1},
                                   part.shape.width, part.shape.height, options),
                           part);

        const Strides strides = image.view().strides();
        Pixels turned(type, rotated_shape(shape, -270));
        copy(reference().context(),
             ImageView::strided(image.bytes.data(), type, turned.shape,
                                {strides.pixel, strides.row, strides.channel})
                 .flipped_vertically(),
             turned.view());
        EXPECT_SAME_PIXELS(
            run_on(backend(), image, type, turned.shape, {},
                   [&](Context& context, const ImageView& input, const ImageView& output) {
                     rotate(context, input, -270, output, options);
                   }),
            turned);
      }
    }
  }
}

TEST_P(Warp, RemapEqualsTheWarpWithItsPoints) {
  const Matrix matrix{0.75, 0.25, -2, -0.5, 1.5, 3.125, 0, 0, 1};
  std::vector<double> values;
  for (int y = 0; y < 31; ++y) {
    for (int x = 0; x < 133; ++x)
      values.insert(values.end(), {0.75 * x + 0.25 * y - 2, -0.5 * x + 1.5 * y + 3.125});
  }
  for (int round = 0; round < 12; ++round) {
    const Pixels image = noise(one_of(kTypes), {70, 40, between(1, 4)});
    WarpOptions options{.border = one_of(kBorders), .antialias = round % 4 == 0};
    const Placed points(backend(), Pixels(float32, {133, 31, 2}, values),
                        round % 2 == 0 ? Placement{} : Placement::any(random));
    const Pixels result =
        run_on(backend(), image, image.type, {133, 31, image.shape.channels}, {},
               [&](Context& context, const ImageView& input, const ImageView& output) {
                 remap(context, input, points.view(), output, options);
               });
    options.inverse = true;
    ASSERT_SAME_PIXELS(result, warp_on(reference(), image, matrix, 133, 31, options)) << round;
  }
}

TEST_P(Warp, EachImageOfABatchMayHaveItsMatrix) {
  constexpr int kImages = 19;
  const Pixels stack = noise(uint8, {32, 16 * kImages, 4});
  std::vector<Matrix> matrices(kImages);
  for (Matrix& matrix : matrices) matrix = any_matrix(between(0, 9) == 0);
  const WarpOptions options{
      .inverse = true, .precision = Precision::texture, .fetch = Fetch::texture};
  const auto run = [&](Backend& where, bool together) {
    return run_on(where, stack, uint8, stack.shape, {},
                  [&](Context& context, const ImageView& input, const ImageView& output) {
                    std::vector<ImageView> sources;
                    std::vector<ImageView> targets;
                    for (int i = 0; i < kImages; ++i) {
                      sources.push_back(input.cropped({0, 16 * i, 32, 16 * i + 16}));
                      targets.push_back(output.cropped({0, 16 * i, 32, 16 * i + 16}));
                      if (!together)
                        warp(context, sources.back(), matrices.at(unsigned(i)), targets.back(),
                             options);
                    }
                    if (together) warp(context, sources, matrices, targets, options);
                  });
  };
  EXPECT_SAME_PIXELS(run(backend(), true), run(reference(), false));
}

// Waves, which survive the shrinking, under noise, which does not.
Pixels noisy_waves(int side, std::mt19937& random) {
  std::vector<double> values;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const double wave = std::sin(x * 2 * M_PI / side) + std::cos(y * 2 * M_PI / side + 1);
      values.push_back(100 + 45 * wave + static_cast<double>(random() % 60));
    }
  }
  return {uint8, {side, side}, values};
}

TEST_P(Warp, AStrongShrinkOfARepeatedBorderIsCloseToThatOfARepeatedImage) {
  constexpr int kSide = 128;
  const Pixels tile = noisy_waves(kSide, random);
  for (const Border border : {Border::wrap, Border::reflect, Border::reflect101}) {
    // The tile in the middle of five by five, so that every footprint lies inside.
    const Pixels whole =
        warp_on(reference(), tile, {1, 0, 2 * kSide, 0, 1, 2 * kSide, 0, 0, 1}, 5 * kSide,
                5 * kSide, {.filter = Filter::nearest, .border = border});
    const auto shrunk = [&](Backend& where, const Pixels& image, double corner) {
      return warp_on(where, image, {24, 3, corner, -3, 24, corner + 50, 0, 0, 1}, 16, 16,
                     {.inverse = true, .border = border, .antialias = true});
    };
    const Pixels coarse = shrunk(backend(), tile, 70 - 2 * kSide);
    EXPECT_SAME_PIXELS(coarse, shrunk(reference(), tile, 70 - 2 * kSide));
    // The copy's box and its interpolation take 2% off these waves, and each side is rounded.
    EXPECT_THAT(coarse.values(),
                testing::Pointwise(testing::DoubleNear(4), shrunk(reference(), whole, 70).values()))
        << name_of(border);
  }
}

// Sample by sample, each of these pixels would cover hundreds of copies of the source.
TEST_P(Warp, AnExtremeShrinkOfARepeatedBorderGivesTheMean) {
  const Pixels stripes(uint8, {16, 16}, {40, 200});
  const Pixels result = warp_on(backend(), stripes, {300, 0, 5000, 0, 300, 5000, 0, 0, 1}, 60, 40,
                                {.inverse = true, .border = Border::wrap, .antialias = true});
  EXPECT_THAT(result.values(), testing::Each(120));
}

TEST_P(Warp, BadArguments) {
  const Pixels image = noise(uint8, {4, 4, 3});
  const auto with = [&](Matrix matrix, const WarpOptions& options = {}) {
    return [=, this] { warp_on(backend(), image, matrix, 4, 4, options); };
  };
  EXPECT_THAT(with({}), fails_with("singular"));
  EXPECT_THAT(with({0.1, 0.2, 0, 0.3, 0.6, 0, 0, 0, 1}, {.inverse = true}), fails_with("singular"));
  EXPECT_THAT(with({1, 0, NAN, 0, 1, 0, 0, 0, 1}), fails_with("not finite"));
  EXPECT_THAT(with(kIdentity, {.filter = Filter::area}), fails_with("filter='area'"));
  EXPECT_THAT(with(kIdentity, {.filter = Filter::cubic, .precision = Precision::texture}),
              fails_with("precision='texture'"));
  EXPECT_THAT(with(kIdentity, {.fill = 256}), fails_with("fill=256"));
}

}  // namespace
}  // namespace subtexel::harness
