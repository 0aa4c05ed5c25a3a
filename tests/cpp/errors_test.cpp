// Bad arguments get an error that names the value, and leave the output as it was.
#include <cmath>

#include "cpp/conformance.hpp"

namespace subtexel::harness {
namespace {

using enum Type;

CONFORMANCE_SUITE(Errors);

TEST_P(Errors, BadResizeOptions) {
  const Pixels before = noise(uint8, {4, 4, 3});
  const Placed source(backend(), noise(uint8, {8, 2, 3}));
  const Placed target(backend(), before);
  const std::pair<ResizeOptions, std::string> cases[] = {
      {{.filter = static_cast<Filter>(99)}, "99"},
      {{.crop = Rect{0, 0, 9, 2}}, "crop=(0, 0, 9, 2)"},
      {{.crop = Rect{3, 0, 3, 2}}, "crop=(3, 0, 3, 2)"},
      {{.box = Box{0, 0, NAN, 2}}, "box=(0, 0, nan, 2)"},
      {{.box = Box{-0.5, 0, 4, 2}}, "box=(-0.5, 0, 4, 2)"},
      {{.fit = Fit::contain}, "resized_shape()"},
      {{.enlarge = false}, "enlarge is off"},
      {{.fit = Fit::pad, .fill = 256}, "fill=256"},
      {{.fit = Fit::pad, .fill = {1, 2}}, "fill has 2 values"},
      {{.alpha = Alpha::straight}, "needs 2 or 4 channels"},
      {{.filter = Filter::mitchell, .match = Match::opencv}, "filter='mitchell'"},
      {{.antialias = false, .match = Match::pillow}, "always antialiases"}};
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { resize(backend().context(), source, target, bad.first); },
                fails_with(bad.second));
  }
  EXPECT_SAME_PIXELS(target.read(), before);
}

TEST_P(Errors, MismatchedImages) {
  Context& context = backend().context();
  const Image rgb(context, uint8, {4, 4, 3});
  const Image rgba(context, uint8, {5, 4, 4});
  const Image deep(context, uint16, {4, 4, 3});
  EXPECT_THAT([&] { resize(context, rgb, rgba); }, fails_with("3 channels but the output has 4"));
  EXPECT_THAT([&] { resize(context, rgb, deep); },
              fails_with("uint16", ErrorCode::unsupported_type));
  EXPECT_THAT([&] { convert(context, rgb, rgba, {}); }, fails_with("4x4 but the output is 5x4"));
  EXPECT_THAT([&] { convert(context, rgba, rgba, {}); }, fails_with("source='rgb'"));
  EXPECT_THAT([&] { copy(context, rgb, deep); }, fails_with("uint16"));
  EXPECT_THAT([&] { resize(context, std::span(&rgb.view(), 1), {}); },
              fails_with("1 inputs and 0 outputs"));
}

TEST_P(Errors, OutputsThatCannotBeWritten) {
  Context& context = backend().context();
  const Image source(context, uint8, {4, 4});
  const Image target(context, uint8, {2, 2});
  const void* constant = target.view().data();
  EXPECT_THAT(
      [&] {
        resize(context, source, ImageView::interleaved(constant, uint8, {2, 2}));
      },
      fails_with("read-only"));
  const auto broadcast = ImageView::strided(target.view().data(), uint8, {2, 2}, {0, 1, 1});
  EXPECT_THAT([&] { resize(context, source, broadcast); }, fails_with("overlap"));
}

TEST_P(Errors, PixelsOnAnotherDevice) {
  Pixels host(uint8, {4, 4});
  const Image own(backend().context(), uint8, {2, 2});
  const ImageView foreign = backend().is_gpu() ? host.view() : host.view().on(Device::cuda());
  EXPECT_THAT([&] { resize(backend().context(), foreign, own); }, fails_with("with copy()"));
}

TEST(Views, RefuseWhatCannotBeAnImage) {
  alignas(4) std::uint8_t bytes[64] = {};
  const auto make = [](void* data, Type type, Shape shape, std::int64_t pitch = 0) {
    return [=] { ImageView::interleaved(data, type, shape, pitch); };
  };
  EXPECT_THAT(make(nullptr, uint8, {1, 1}), fails_with("null"));
  EXPECT_THAT(make(bytes, uint8, {0, 1}), fails_with("empty"));
  EXPECT_THAT(make(bytes, uint8, {kMaxSide + 1, 1}), fails_with("limit of 16777216"));
  EXPECT_THAT(make(bytes, uint8, {4, 2, 3}, 4), fails_with("pitch=4"));
  EXPECT_THAT(make(bytes + 1, float32, {2, 2}), fails_with("multiples of 4"));
}

TEST(Views, SliceOnlyTheChannelsThatThereAre) {
  const std::uint8_t bytes[24] = {};
  const ImageView planes = ImageView::planar(bytes, uint8, {3, 2, 4});
  const ImageView middle = planes.sliced_channels(1, 2);
  EXPECT_EQ(middle.data(), bytes + 6);
  EXPECT_EQ(middle.shape(), (Shape{3, 2, 2}));
  EXPECT_FALSE(middle.writable());
  const auto slice = [&](int first, int count) {
    return [=] { std::ignore = planes.sliced_channels(first, count); };
  };
  EXPECT_THAT(slice(-1, 1), fails_with("first=-1"));
  EXPECT_THAT(slice(0, 0), fails_with("count=0"));
  EXPECT_THAT(slice(3, 2), fails_with("4 channels"));
}

TEST(Sizes, RefuseWhatCannotBeAnImage) {
  const auto ask = [](SizeRequest request) { return [=] { resized_shape({8, 8}, request); }; };
  EXPECT_THAT(ask({}), fails_with("no size was given"));
  EXPECT_THAT(ask({.width = 4, .scale = 2}), fails_with("more than one way"));
  EXPECT_THAT(ask({.width = 0}), fails_with("width=0"));
  EXPECT_THAT(ask({.scale = NAN}), fails_with("scale=nan"));
  EXPECT_THAT(ask({.scale = 1e300}), fails_with("past the limit"));
}

}  // namespace
}  // namespace subtexel::harness
