// Results of 12 MiB and more go past an x86 CPU's cache, in whole lines.
#include "cpp/filtering.hpp"

namespace subtexel::harness {
namespace {

using enum Format;
using enum Type;

class Streaming : public Conformance {
 protected:
  void SetUp() override {
    if (!GetParam().starts_with("avx")) GTEST_SKIP() << "only x86 streams";
    Conformance::SetUp();
  }

  static Shape large(int width, int channels, int target_pixel_bytes) {
    return {width, (12 << 20) / (width * target_pixel_bytes) + 1, channels};
  }
};

INSTANTIATE_TEST_SUITE_P(, Streaming, testing::ValuesIn(backend_names()),
                         [](const auto& instance) { return instance.param; });

TEST_P(Streaming, ConversionsEqualTheReference) {
  const std::tuple<Type, ConvertOptions, Placement> cases[] = {
      {uint8, {rgb, bgra, 7}, {}},
      {uint8, {rgba, rgb}, {.offset = 1, .row_gap = 5}},
      {uint16, {gray, rgba}, {.offset = 1, .row_gap = 1}},
      {uint16, {rgb, bgr}, {.offset = 1}},
      {float32, {bgra, rgb}, {.row_gap = 2, .flipped_y = true}}};
  for (const auto& [type, options, placement] : cases) {
    const Pixels source = noise(type, large(between(700, 1500), channels_of(options.source),
                                            channels_of(options.target) * size_of(type)));
    EXPECT_SAME_PIXELS(convert_on(backend(), source, type, options, {{.offset = 1}, placement}),
                       convert_on(reference(), source, type, options))
        << placement.describe();
  }
}

TEST_P(Streaming, GradientsEqualTheReference) {
  for (const auto& [width, channels] : {std::pair{1001, 1}, {64, 3}}) {
    const Pixels source = noise(uint8, large(width, channels, 2 * channels));
    const Operation operation = sobel_with({channels == 1 ? Gradient::x : Gradient::y});
    EXPECT_SAME_PIXELS(filter_on(backend(), source, operation, int16, {{}, {.row_gap = 1}}),
                       filter_on(reference(), source, operation, int16));
  }
}

}  // namespace
}  // namespace subtexel::harness
