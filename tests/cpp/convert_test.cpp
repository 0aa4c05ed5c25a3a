#include <cmath>

#include <fmt/format.h>

#include "cpp/conformance.hpp"

namespace subtexel::harness {
namespace {

using testing::ElementsAre;
using enum Format;
using enum Type;

CONFORMANCE_SUITE(Convert);

TEST_P(Convert, MovesChannels) {
  const Pixels pixel(uint8, {1, 1, 3}, {10, 20, 30});
  EXPECT_THAT(convert_on(backend(), pixel, uint8, {rgb, rgba}).values(),
              ElementsAre(10, 20, 30, 255));
  EXPECT_THAT(convert_on(backend(), pixel, uint8, {rgb, bgra, 7}).values(),
              ElementsAre(30, 20, 10, 7));
  EXPECT_THAT(convert_on(backend(), pixel, uint8, {rgb, gray}).values(), ElementsAre(18));
  EXPECT_THAT(convert_on(backend(), pixel, uint8, {bgr, gray}).values(), ElementsAre(22));
  EXPECT_THAT(convert_on(backend(), {float32, {1, 1}, {0.5}}, float32, {gray, rgba}).values(),
              ElementsAre(0.5, 0.5, 0.5, 1));
}

TEST_P(Convert, MapsFullRangeToFullRange) {
  const auto as = [&](Type from, const std::vector<double>& values, Type to) {
    const Pixels row(from, {static_cast<int>(values.size()), 1}, values);
    return convert_on(backend(), row, to, {gray, gray}).values();
  };
  EXPECT_THAT(as(uint16, {0, 255, 256, 32768, 65535}, uint8), ElementsAre(0, 1, 1, 128, 255));
  EXPECT_THAT(as(uint8, {0, 1, 255}, uint16), ElementsAre(0, 257, 65535));
  EXPECT_THAT(as(float32, {-1, NAN, 0.5, 2, INFINITY}, uint8), ElementsAre(0, 0, 128, 255, 255));
  EXPECT_THAT(as(float32, {-1, 2}, float16), ElementsAre(-1, 2));
}

TEST_P(Convert, EveryPairEqualsTheReferenceInAnyPlacement) {
  for (int round = 0; round < 1200; ++round) {
    const ConvertOptions options{one_of(kFormats), one_of(kFormats)};
    const Type from = round % 3 == 0 ? uint8 : one_of(kTypes);
    const Type to = round % 2 == 0 ? from : one_of(kTypes);
    const Pixels source =
        noise(from, {between(1, 150), between(1, 12), channels_of(options.source)});
    const Placements placements = round % 5 == 0 ? Placements{} : any_placements();
    const Pixels expected = convert_on(reference(), source, to, options);
    ASSERT_SAME_PIXELS(convert_on(backend(), source, to, options, placements), expected)
        << fmt::format("{} {} to {} {}, width {}; from {}; to {}", name_of(from),
                       name_of(options.source), name_of(to), name_of(options.target),
                       source.shape.width, placements.source.describe(),
                       placements.target.describe());
  }
}

TEST_P(Convert, PackedRgbTakesTheWideKernelAtAnyAlignment) {
  for (const auto& [from, to] : {std::pair{rgb, rgba}, {rgba, rgb}}) {
    const Pixels source = noise(uint8, {1001, 7, channels_of(from)});
    const Pixels expected = convert_on(reference(), source, uint8, {from, to});
    for (int offset = 0; offset < 32; ++offset) {
      const Placements placements{{.offset = offset % 16, .row_gap = offset / 16},
                                  {.offset = offset * 7 % 16}};
      ASSERT_SAME_PIXELS(convert_on(backend(), source, uint8, {from, to}, placements), expected);
      expect_kernel("ConvertChunks");
    }
  }
}

TEST_P(Convert, UploadsAndExpandsInOneCall) {
  const Pixels host = noise(uint8, {37, 9, 3});
  const Image device(backend().context(), uint8, {37, 9, 4});
  convert(backend().context(), host.view(), device, {rgb, rgba});
  Pixels expanded(uint8, {37, 9, 4});
  copy(backend().context(), device, expanded.view());
  EXPECT_SAME_PIXELS(expanded, convert_on(reference(), host, uint8, {rgb, rgba}));

  Pixels back(uint8, host.shape);
  convert(backend().context(), device, back.view(), {rgba, rgb});
  EXPECT_SAME_PIXELS(back, host);
}

TEST_P(Convert, CopiesHostViewsOfAnyLayoutAndType) {
  for (int round = 0; round < 120; ++round) {
    const Pixels source = noise(static_cast<Type>(round % 8), {between(1, 21), 6, between(1, 5)});
    const Pixels blank(source.type, source.shape);
    const Placed host(reference(), source, Placement::any(random));
    const Placed device(backend(), blank, Placement::any(random));
    const Placed back(reference(), blank, Placement::any(random));
    copy(backend().context(), host, device);
    copy(backend().context(), device, back);
    ASSERT_SAME_PIXELS(device.read(), source);
    ASSERT_SAME_PIXELS(back.read(), source);
  }
}

}  // namespace
}  // namespace subtexel::harness
