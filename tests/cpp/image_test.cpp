// Images that own their pixels, typed rows, and the version.
#include <complex>

#include <fmt/format.h>

#include "cpp/conformance.hpp"
#include "subtexel/sampler.cuh"

namespace subtexel::harness {
namespace {

using enum Type;

CONFORMANCE_SUITE(Images);

TEST(Rows, ARowFollowsThePitch) {
  float values[] = {1, 2, -1, 3, 4, -1};
  const auto view = ImageView::interleaved(values, float32, {2, 2}, 12);
  EXPECT_EQ(view.row<float>(1)[1], 4);
  EXPECT_EQ(view.flipped_vertically().row<const float>(1), values);
  view.row<float>(1)[0] = 7;
  EXPECT_EQ(values[3], 7);
}

TEST(Rows, EachTypeHasItsElement) {
  const auto has_row = []<class T>(Type type, T /*element*/) {
    const Image image(type, {1, 1});
    return image.view().row<T>(0) == image.view().data();
  };
  EXPECT_TRUE(has_row(uint16, std::uint16_t{}) && has_row(int8, std::int8_t{}));
  EXPECT_TRUE(has_row(int64, std::int64_t{}) && has_row(float64, 0.0) && has_row(boolean, true));
  EXPECT_TRUE(has_row(float16, Float16{}) && has_row(complex64, std::complex<float>{}));
  const auto wrong = fails_with("ask for that type", ErrorCode::unsupported_type);
  EXPECT_THAT([&] { has_row(int32, 0.0F); }, wrong);
  EXPECT_THAT([&] { has_row(int16, std::uint16_t{}); }, wrong);
  EXPECT_THAT([&] { has_row(float16, std::uint16_t{}); }, wrong);
  EXPECT_THAT([&] { has_row(float32, 0.0); }, wrong);
}

TEST(Rows, MissingAndReadOnlyRowsAreRefused) {
  const float values[] = {1, 2};
  const auto view = ImageView::interleaved(values, float32, {1, 2});
  EXPECT_THAT([&] { return view.row<const float>(2); }, fails_with("give 0 to 1"));
  EXPECT_THAT([&] { return view.row<const float>(-1); }, fails_with("y=-1"));
  EXPECT_THAT([&] { return view.row<float>(0); }, fails_with("read-only"));
}

TEST_P(Images, AnImageMayBeEmpty) {
  std::vector<Image> images(2);
  EXPECT_TRUE(images[0].empty());
  EXPECT_EQ(images[0].shape(), (Shape{0, 0, 0}));
  EXPECT_THAT([&] { return images[0].view(); }, fails_with("empty"));
  images[0] = Image(backend().context(), uint16, {5, 4, 3});
  images[1] = std::move(images[0]);
  EXPECT_EQ(images[1].width(), 5);
  EXPECT_EQ(images[1].height(), 4);
  EXPECT_EQ(images[1].channels(), 3);
  EXPECT_TRUE(images[0].empty() && !images[1].empty());
  EXPECT_EQ(images[0].width(), 0);
}

TEST_P(Images, PinnedPixelsAreOnTheHostAndCrossBothWays) {
  Context& context = backend().context();
  const Pixels source = noise(uint8, {31, 9, 3});
  const Image before = Image::pinned(context, uint8, source.shape);
  const Image after = Image::pinned(context, uint8, source.shape);
  EXPECT_EQ(before.view().device(), Device::cpu());
  std::memcpy(before.view().data(), source.bytes.data(), source.bytes.size());
  const Image between(context, uint8, source.shape);
  copy(context, before, between);
  copy(context, between, after);
  context.synchronize();
  EXPECT_EQ(std::memcmp(after.view().data(), source.bytes.data(), source.bytes.size()), 0);
}

TEST(Version, TheMacrosAreTheLibrarysVersion) {
  EXPECT_EQ(version(), fmt::format("{}.{}.{}", SUBTEXEL_VERSION / 10000,
                                   SUBTEXEL_VERSION / 100 % 100, SUBTEXEL_VERSION % 100));
}

}  // namespace
}  // namespace subtexel::harness
