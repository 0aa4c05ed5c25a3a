#include <fmt/format.h>

#include "call/formats.hpp"
#include "cpp/frames.hpp"
#include "subtexel/detail/sampling.hpp"

namespace subtexel::harness {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using enum Format;
using enum Type;

CONFORMANCE_SUITE(Frames);

// The definition, pixel by pixel.
Pixels decoded(const Planes& planes, Shape shape, const ConvertOptions& options) {
  Backend host("portable");
  const PlacedFrame placed(host, planes);
  const auto image = detail::coded_batch_of("source", placed.frame(), options.source);
  const detail::Load load = detail::load_for(options, uint8);
  Pixels result(uint8, shape);
  auto next = result.bytes.begin();
  for (int index = 0; index < shape.width * shape.height; ++index) {
    const auto pixel = detail::decoded_pixel<std::uint8_t, detail::PlainReader>(
        image, load, 0, index % shape.width, index / shape.width);
    for (int c = 0; c < shape.channels; ++c)
      *next++ = detail::converted_channel<std::uint8_t>(load, pixel, c);
  }
  return result;
}

TEST_P(Frames, RedIsRedInEachMatrix) {
  const auto colour_of = [&](double y, double u, double v, YuvMatrix matrix) {
    const Planes planes{{uint8, {1, 1}, {y}}, {uint8, {1, 1, 2}, {u, v}}};
    return convert_frame_on(backend(), planes, uint8, {{1, 1, 3}}, {nv12, rgb, {}, matrix})[0]
        .values();
  };
  const auto red = ElementsAre(DoubleNear(255, 1), DoubleNear(0, 1), DoubleNear(0, 1));
  EXPECT_THAT(colour_of(63, 102, 240, YuvMatrix::bt709), red);
  EXPECT_THAT(colour_of(81, 90, 240, YuvMatrix::bt601), red);
  EXPECT_THAT(colour_of(74, 97, 240, YuvMatrix::bt2020), red);
}

TEST_P(Frames, AnOddPictureHasChromaForItsLastPixels) {
  const Planes planes = convert_frame_on(backend(), {{uint8, {3, 3, 3}, {255, 0, 0}}}, uint8,
                                         {{3, 3}, {2, 2}, {2, 2}}, {rgb, i420});
  EXPECT_THAT(planes[0].values(), testing::Each(63));
  EXPECT_THAT(planes[1].values(), ElementsAre(102, 102, 102, 102));
  EXPECT_THAT(planes[2].values(), ElementsAre(240, 240, 240, 240));
}

TEST_P(Frames, DecodingEqualsItsDefinitionAndTakesTheWideKernelAtAnyAlignment) {
  for (int round = 0; round < 150; ++round) {
    const Format source = round % 2 == 0 ? one_of(kYuvFormats) : one_of(kBayerFormats);
    const ConvertOptions options{source,
                                 one_of(kFormats),
                                 9,
                                 YuvMatrix(between(0, 2)),
                                 YuvRange(between(0, 1)),
                                 Chroma(round % 6 == 0)};
    const Shape shape{between(2, round % 25 == 0 ? 4500 : 600), between(2, 7),
                      channels_of(options.target)};
    const auto shapes = plane_shapes(source, shape.width, shape.height, round % 8 == 0);
    const Planes planes = noise_planes(uint8, shapes, random);
    const Placements placements{{.offset = between(0, 17), .row_gap = between(0, 5)},
                                {.offset = between(0, 17), .row_gap = between(0, 5)}};
    ASSERT_SAME_PIXELS(convert_frame_on(backend(), planes, uint8, {shape}, options, placements)[0],
                       decoded(planes, shape, options))
        << fmt::format("{} to {}, {}x{}", name_of(source), name_of(options.target), shape.width,
                       shape.height);
    const bool plain = options.target != gray && options.chroma == Chroma::nearest &&
                       (source != yuyv || shapes.size() == 1);
    if (plain) expect_kernel("DecodePatches");
  }
}

TEST_P(Frames, EveryPairEqualsTheReferenceInAnyPlacement) {
  for (int round = 0; round < 400; ++round) {
    const ConvertOptions options{
        Format(between(0, 11)),   Format(between(0, 11)),  {},
        YuvMatrix(between(0, 2)), YuvRange(between(0, 1)), Chroma(between(0, 1))};
    const auto type_for = [&](Format format) {
      return is_yuv(format) || between(0, 1) == 0 ? uint8 : one_of(kTypes);
    };
    const int width = between(2, 90);
    const int height = between(2, 9);
    const Planes source =
        noise_planes(type_for(options.source),
                     plane_shapes(options.source, width, height, round % 3 == 0), random);
    const auto shapes = plane_shapes(options.target, width, height, round % 4 == 0);
    const Type type = type_for(options.target);
    const Placements placements = any_placements();
    const Planes expected = convert_frame_on(reference(), source, type, shapes, options);
    const Planes actual = convert_frame_on(backend(), source, type, shapes, options, placements);
    for (std::size_t plane = 0; plane < shapes.size(); ++plane) {
      ASSERT_SAME_PIXELS(actual[plane], expected[plane]) << fmt::format(
          "{} to {}, {}x{}; from {}; to {}", name_of(options.source), name_of(options.target),
          width, height, placements.source.describe(), placements.target.describe());
    }
  }
}

TEST_P(Frames, ABatchEqualsItsImages) {
  for (const Format format : {nv12, i420, yuyv, bayer_grbg}) {
    const Shape one = plane_shapes(format, 22, 6, false)[0];
    const Placed stack(backend(), noise(uint8, {one.width, 3 * one.height, one.channels}));
    const Placed together(backend(), {uint8, {22, 18, 3}});
    const Placed apart(backend(), {uint8, {22, 18, 3}});
    std::vector<ImageView> sources;
    std::vector<ImageView> targets;
    for (int i = 0; i < 3; ++i) {
      const Rect rows{0, 6 * i, 22, 6 * i + 6};
      sources.push_back(stack.view().cropped({0, i * one.height, one.width, (i + 1) * one.height}));
      targets.push_back(together.view().cropped(rows));
      convert(backend().context(), sources.back(), apart.view().cropped(rows), {format, rgb});
    }
    convert(backend().context(), sources, targets, {format, rgb});
    EXPECT_SAME_PIXELS(together.read(), apart.read());
  }
}

TEST_P(Frames, CrossBetweenTheHostAndTheDevice) {
  const Planes planes = noise_planes(uint8, plane_shapes(nv12, 37, 9, true), random);
  const Pixels expected = decoded(planes, {37, 9, 3}, {nv12, rgb});
  const Placed device(backend(), {uint8, expected.shape});
  convert(backend().context(), Frame(planes[0].view(), planes[1].view()), device.view(),
          {nv12, rgb});
  EXPECT_SAME_PIXELS(device.read(), expected);
  Pixels host(uint8, expected.shape);
  convert(backend().context(), PlacedFrame(backend(), planes).frame(), host.view(), {nv12, rgb});
  backend().context().synchronize();
  EXPECT_SAME_PIXELS(host, expected);
}

TEST_P(Frames, AnOverlappingOutputGivesTheOutOfPlaceResult) {
  const Pixels frame = noise(uint8, {40, 30});
  const Placed both(backend(), frame);
  convert(backend().context(), both.view(), both.view(), {nv12, i420});
  EXPECT_SAME_PIXELS(both.read(),
                     convert_frame_on(reference(), {frame}, uint8, {frame.shape}, {nv12, i420})[0]);
}

}  // namespace
}  // namespace subtexel::harness
