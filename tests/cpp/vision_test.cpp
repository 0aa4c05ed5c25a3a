// Histograms, thresholds, the bilateral filter, footprints, pyramids and holes: every back end
// gives the portable one's bytes. The Python tests compare those with other libraries.
#include "cpp/filtering.hpp"
#include "cpp/shapes.hpp"

namespace subtexel::harness {
namespace {

using View = const ImageView&;

class Vision : public Conformance {
 protected:
  Shape any_shape(int most_channels = 4) {
    return {between(1, one_of(std::array{9, 70, 300})), between(1, 70), between(1, most_channels)};
  }

  Type any_type() { return between(0, 2) == 0 ? Type::uint8 : one_of(kFilterTypes); }

  static double white_of(Type type) {
    return type == Type::uint8 ? 255 : (type == Type::uint16 || type == Type::int16 ? 30000 : 1);
  }

  /// Noise in which about a third of the elements are `invalid`.
  Pixels with_holes(Type type, Shape shape, double invalid) {
    std::vector<double> values = noise(type, shape).values();
    for (double& value : values) value = between(0, 2) == 0 ? invalid : value;
    return {type, shape, values};
  }

  std::string against_reference(const Pixels& source, Type type, Shape shape,
                                const Operation& operation) {
    return difference(run_on(backend(), source, type, shape, any_placements(), operation),
                      run_on(reference(), source, type, shape, {}, operation));
  }

  std::string against_reference(const Pixels& source, const Operation& operation) {
    return against_reference(source, source.type, source.shape, operation);
  }

  /// `operation(context, source, companion, target)`.
  template <class WithCompanion>
  std::string with_companion(const Pixels& source, const Pixels& companion, Type type, Shape shape,
                             const WithCompanion& operation) {
    const auto on = [&](Backend& where, const Placements& placements) {
      const Placed other(where, companion, placements.target);
      return run_on(where, source, type, shape, placements,
                    [&](Context& context, View from, View to) {
                      operation(context, from, std::span(&other.view(), 1), to);
                      context.synchronize();
                    });
    };
    return difference(on(backend(), any_placements()), on(reference(), {}));
  }
};

INSTANTIATE_TEST_SUITE_P(, Vision, testing::ValuesIn(backend_names()),
                         [](const auto& instance) { return instance.param; });

TEST_P(Vision, Histograms) {
  for (int round = 0; round < 30; ++round) {
    const Pixels image = noise(any_type(), any_shape());
    const Shape counts{one_of(std::array{1, 7, 256, 256, 5000}), image.shape.channels};
    const std::optional range =
        round % 3 == 0 ? std::optional(Domain{-0.25, white_of(image.type) * 0.7}) : std::nullopt;
    const Pixels mask(one_of(kFilterTypes), {image.shape.width, image.shape.height},
                      {0, 1, 1, 0, 1, 0, 0});
    ASSERT_EQ(
        with_companion(image, mask, Type::int64, counts,
                       [&](Context& context, View from, auto masks, View to) {
                         histogram(context, from, to, {range, masks.first(round % 4 == 0 ? 1 : 0)});
                       }),
        "")
        << round;
  }
}

TEST_P(Vision, Thresholds) {
  for (int round = 0; round < 36; ++round) {
    const Pixels image = noise(any_type(), any_shape(round % 3 == 1 ? 2 : 4));
    const double level = white_of(image.type) * 0.3;
    const Window size(1 + 2 * between(0, 16), 1 + 2 * between(0, 16));
    const ThresholdOptions options{round % 2 == 0};
    ASSERT_EQ(against_reference(image, Type::uint8, image.shape,
                                [&](Context& context, View from, View to) {
                                  if (round % 3 == 0) threshold(context, from, level, to, options);
                                  if (round % 3 == 1) threshold_otsu(context, from, to, options);
                                  if (round % 3 == 2)
                                    threshold_adaptive(context, from, size, level / 8, to, options);
                                }),
              "")
        << round;
  }
}

TEST_P(Vision, ThresholdsOfGaplessBytes) {
  for (int level = -258; level <= 258; level += between(1, 40)) {
    const Pixels image = noise(Type::uint8, {between(1, 200), between(1, 90)});
    const ThresholdOptions options{level % 2 == 0};
    for (const bool adapts : {false, true}) {
      const Operation split = [&](Context& context, View from, View to) {
        adapts ? threshold_adaptive(context, from, 3, level, to, options)
               : threshold(context, from, level, to, options);
      };
      ASSERT_SAME_PIXELS(filter_on(backend(), image, split), filter_on(reference(), image, split))
          << level;
      expect_kernel("CompareAlignedBytes");
    }
  }
}

// Symmetric histograms have two best levels, and roundings choose between them.
TEST_P(Vision, OtsuWithTiesAndFlatImages) {
  for (int round = 0; round < 40; ++round) {
    const int levels = 1 + round % 8;
    const int step = between(1, 30);
    const int least = between(0, 30);
    const Pixels image =
        drawn({levels * between(1, 9), 3}, [&](int x, int) { return least + x % levels * step; });
    ASSERT_EQ(against_reference(image, [](Context& context, View from,
                                          View to) { threshold_otsu(context, from, to); }),
              "")
        << round;
  }
}

TEST_P(Vision, Clahe) {
  for (int round = 0; round < 24; ++round) {
    const bool is_deep = round % 6 == 0;
    const ClaheOptions options{one_of(std::array{0.0, 1.0, 2.0, 40.0}),
                               {between(1, is_deep ? 2 : 9), between(1, is_deep ? 2 : 9)}};
    Shape shape = any_shape(is_deep ? 1 : 3);
    if (round % 2 == 1)
      shape = {options.tiles.width * between(1, 40), options.tiles.height * between(1, 9),
               shape.channels};
    const Pixels image =
        noise(is_deep ? kTypes[static_cast<std::size_t>(1 + round / 6 % 3)] : Type::uint8, shape);
    ASSERT_EQ(against_reference(image, [&](Context& context, View from,
                                           View to) { clahe(context, from, to, options); }),
              "")
        << round;
  }
}

TEST_P(Vision, Bilateral) {
  for (int round = 0; round < 24; ++round) {
    const bool has_holes = round % 4 == 3;
    const bool is_guided = round % 3 == 2;
    const Shape shape{between(1, 70), between(1, 40), has_holes ? 1 : between(1, 4)};
    const Pixels image = with_holes(any_type(), shape, 0);
    const Pixels guide = noise(any_type(), {shape.width, shape.height, between(1, 4)});
    const double sigma = white_of((is_guided ? guide : image).type) / between(2, 40);
    const int size = 1 + 2 * between(0, 5);
    ASSERT_EQ(with_companion(image, guide, image.type, shape,
                             [&](Context& context, View from, auto guides, View to) {
                               bilateral(context, from, size, sigma, 2.5, to,
                                         {guides.first(is_guided ? 1 : 0),
                                          has_holes ? std::optional(0.0) : std::nullopt});
                             }),
              "")
        << round;
  }
  for (const auto& [size, kernel] :
       {std::pair(49, "ByteBilateral"), std::pair(51, "AnyBilateral")}) {
    const Pixels image = noise(Type::uint8, {9, 5, 3});
    const Operation filter = [side = size](Context& context, View from, View to) {
      bilateral(context, from, side, 90, 20, to);
    };
    EXPECT_SAME_PIXELS(filter_on(backend(), image, filter), filter_on(reference(), image, filter));
    expect_kernel(kernel);
  }
}

TEST_P(Vision, Footprints) {
  for (int round = 0; round < 30; ++round) {
    const bool is_large = round % 10 == 0;  // past the bars of a launch, or past shared memory
    const Pixels image = noise(any_type(), is_large ? Shape{9, 7, 2} : any_shape());
    const Window size = is_large ? Window(between(40, 150), between(40, 150))
                                 : Window(between(1, 19), between(1, 19));
    std::vector<std::uint8_t> cells(static_cast<std::size_t>(size.width * size.height));
    const int gap = one_of(std::array{1, 4, 400});
    for (std::uint8_t& cell : cells) cell = between(0, gap) == 0 ? 0 : 3;
    cells.back() = 1;
    const RankOptions options{one_of(kBorders), 1, cells};
    ASSERT_EQ(against_reference(image,
                                [&](Context& context, View from, View to) {
                                  round % 2 == 0 ? erode(context, from, size, to, options)
                                                 : dilate(context, from, size, to, options);
                                }),
              "")
        << round;
  }
}

TEST_P(Vision, Pyramids) {
  for (int round = 0; round < 20; ++round) {
    const Pixels image = noise(any_type(), any_shape());
    ASSERT_EQ(against_reference(image, image.type, pyramid_shape(image.shape, 1),
                                [](Context& context, View from, View to) {
                                  const Image first(context, from.type(), from.shape());
                                  pyramid(context, from, std::array{first.view(), to});
                                  context.synchronize();
                                }),
              "")
        << round;
  }
}

TEST_P(Vision, Holes) {
  for (int round = 0; round < 48; ++round) {
    const Type type = one_of(kFilterTypes);
    const bool is_float = type == Type::float16 || type == Type::float32;
    const double invalid = is_float ? one_of(std::array<double, 2>{NAN, -9999}) : 0;
    const Pixels image = with_holes(type, {between(1, 70), between(1, 40), between(1, 5)}, invalid);
    const Border border = one_of(kBorders);
    const Window size(1 + 2 * between(0, 3), 1 + 2 * between(0, 3));
    const Filter filter = one_of(
        std::array{Filter::area, Filter::linear, Filter::box, Filter::hamming, Filter::nearest});
    const Shape shape =
        round % 6 < 3 ? image.shape : Shape{between(1, 50), between(1, 50), image.shape.channels};
    const WarpOptions warping{.filter = filter == Filter::nearest ? filter : Filter::linear,
                              .border = border,
                              .antialias = round % 4 < 2,
                              .invalid = invalid};
    const Operation operation = [&](Context& context, View from, View to) {
      switch (round % 6) {
        case 0: return median(context, from, size, to, {.border = border, .invalid = invalid});
        case 1: return box_blur(context, from, size, to, {.border = border, .invalid = invalid});
        case 2:
          return gaussian_blur(context, from, 1.3, to, {.border = border, .invalid = invalid});
        case 3:
          return resize(context, from, to, {.filter = filter, .fit = Fit::pad, .invalid = invalid});
        case 4: return rotate(context, from, 17, to, warping);
        default: return warp(context, from, {0.4, 0.1, 2, 0, 0.5, 1, 1e-3, 0, 1}, to, warping);
      }
    };
    // docs/numerics.md leaves the bits of a NaN to the device.
    const auto on = [&](Backend& where, const Placements& placements) {
      std::vector<double> values =
          run_on(where, image, type, shape, placements, operation).values();
      std::ranges::replace_if(
          values, [](double value) { return std::isnan(value); }, NAN);
      return Pixels(type, shape, values);
    };
    ASSERT_SAME_PIXELS(on(backend(), any_placements()), on(reference(), {})) << round;
  }
}

TEST_P(Vision, ColourSpacesAndSensorBits) {
  for (int round = 0; round < 48; ++round) {
    const Format space = round % 2 == 0 ? Format::hsv : Format::lab;
    const Format rgb = one_of(kFormats);
    const bool from_rgb = round % 4 < 2;
    Shape shape = any_shape();
    shape.channels = channels_of(from_rgb ? rgb : space);
    const Pixels image = noise(one_of(kTypes), shape);
    const ConvertOptions options{from_rgb ? rgb : space, from_rgb ? space : rgb};
    const Type type = round % 3 == 0 ? one_of(kTypes) : image.type;
    ASSERT_SAME_PIXELS(convert_on(backend(), image, type, options, any_placements()),
                       convert_on(reference(), image, type, options))
        << round;
  }
  for (int round = 0; round < 32; ++round) {
    const bool is_packed = round % 2 == 0;
    const ConvertOptions options{
        .source = one_of(std::array{Format::gray, Format::bayer_rggb, Format::bayer_gbrg}),
        .target = one_of(kFormats),
        .bits = round % 4 < 2 ? 10 : 12,
        .packing = is_packed
                       ? std::optional(one_of(std::array{BitPacking::mipi, BitPacking::genicam}))
                       : std::nullopt,
        .demosaic = one_of(std::array{Demosaic::bilinear, Demosaic::malvar})};
    const Shape shape{4 * between(1, 70), between(2, 20), channels_of(options.target)};
    const Pixels image =
        is_packed
            ? noise(Type::uint8, {shape.width * (round % 4 < 2 ? 10 : 12) / 8, shape.height})
            : Pixels(Type::uint16, {shape.width, shape.height}, {0, 1023, 4095, 77, 5000, 600, 31});
    ASSERT_EQ(against_reference(image, one_of(kTypes), shape,
                                [&](Context& context, View from, View to) {
                                  convert(context, from, to, options);
                                }),
              "")
        << round;
  }
}

TEST_P(Vision, VideoFormatsAndMalvar) {
  constexpr std::array kVideo{Format::nv12, Format::nv21,      Format::i420, Format::yuyv,
                              Format::uyvy, Format::i444,      Format::p010, Format::rgb,
                              Format::bgra, Format::bayer_grbg};
  for (int round = 0; round < 200; ++round) {
    const int width = 2 * between(1, round % 9 == 0 ? 300 : 20);
    const int height = 2 * between(1, 5);
    const auto frame_of = [&](Format format) -> std::pair<Type, Shape> {
      const bool is_420 = format == Format::nv12 || format == Format::nv21 ||
                          format == Format::i420 || format == Format::p010;
      const bool may_be_deep = channels_of(format) > 2 || format == Format::bayer_grbg;
      const int rows = is_420 ? height * 3 / 2 : (format == Format::i444 ? 3 * height : height);
      return {format == Format::p010
                  ? Type::uint16
                  : (may_be_deep && between(0, 1) == 0 ? one_of(kTypes) : Type::uint8),
              {width, rows, channels_of(format)}};
    };
    const ConvertOptions options{.source = kVideo[static_cast<std::size_t>(round % 10)],
                                 .target = kVideo[static_cast<std::size_t>(round / 10 % 10)],
                                 .range = one_of(std::array{YuvRange::limited, YuvRange::full}),
                                 .chroma = round < 100 ? Chroma::nearest : Chroma::linear,
                                 .demosaic = Demosaic::malvar,
                                 .siting = one_of(std::array{Siting::center, Siting::left})};
    const auto [source_type, source_shape] = frame_of(options.source);
    const auto [type, shape] = frame_of(options.target);
    ASSERT_EQ(against_reference(noise(source_type, source_shape), type, shape,
                                [&](Context& context, View from, View to) {
                                  convert(context, from, to, options);
                                }),
              "")
        << name_of(options.source) << " to " << name_of(options.target);
  }
}

}  // namespace
}  // namespace subtexel::harness
