// Outputs that share memory with each other.
#include "call/overlap.hpp"

#include <set>

#include "cpp/conformance.hpp"

namespace subtexel::harness {
namespace {

using enum Type;

std::set<std::int64_t> bytes_of(const ImageView& view) {
  std::set<std::int64_t> addresses;
  const auto [row, pixel, channel] = view.strides();
  for (int y = 0; y < view.height(); ++y) {
    for (int x = 0; x < view.width(); ++x) {
      for (int c = 0; c < view.channels(); ++c) {
        for (int byte = 0; byte < size_of(view.type()); ++byte)
          addresses.insert(detail::address_of(view) + y * row + x * pixel + c * channel + byte);
      }
    }
  }
  return addresses;
}

TEST(SharedBytes, AreFoundExactly) {
  std::mt19937 random(3);
  const auto between = [&](int least, int most) {
    return std::uniform_int_distribution(least, most)(random);
  };
  std::vector<std::uint16_t> memory(4096);
  const auto any_view = [&] {
    const int size = between(1, 2);
    return ImageView::strided(
        reinterpret_cast<std::byte*>(&memory[2048]) + size * between(-30, 30),
        size == 1 ? uint8 : uint16, {between(1, 5), between(1, 4), between(1, 3)},
        {size * between(-40, 40), size * between(-8, 8), size * between(-3, 3)});
  };
  int shared = 0;
  for (int round = 0; round < 3000; ++round) {
    const std::array views{any_view(), any_view()};
    const std::set<std::int64_t> first = bytes_of(views[0]);
    const bool expected =
        std::ranges::any_of(bytes_of(views[1]), [&](auto byte) { return first.contains(byte); });
    ASSERT_EQ(detail::share_a_byte(views[0], views[1]), expected) << "round " << round;
    ASSERT_EQ(detail::find_shared_byte(views).has_value(), expected) << "round " << round;
    shared += expected ? 1 : 0;
  }
  EXPECT_THAT(shared, testing::AllOf(testing::Gt(500), testing::Lt(2500)));
}

CONFORMANCE_SUITE(Outputs);

TEST_P(Outputs, ThatOverlapEachOtherAreRefused) {
  const Placed image(backend(), noise(uint8, {8, 8, 3}));
  const Pixels before = noise(uint8, {8, 15, 3});
  const Placed stack(backend(), before);
  const std::array sources{image.view(), image.view()};
  const std::array targets{stack.view().cropped({0, 0, 8, 8}), stack.view().cropped({0, 7, 8, 15})};
  Context& context = backend().context();
  const std::function<void()> calls[] = {
      [&] { resize(context, sources, targets); }, [&] { preprocess(context, sources, targets); },
      [&] {
        convert(context, sources, targets, {Format::rgb, Format::bgr});
      },
      [&] { rotate(context, sources, 10, targets); },
      [&] { median(context, sources, 3, targets); }};
  for (const auto& call : calls)
    EXPECT_THAT(call, fails_with("outputs 0 and 1 are the same memory"));
  EXPECT_SAME_PIXELS(stack.read(), before);
}

TEST_P(Outputs, MayInterleave) {
  const Pixels pixels = noise(uint8, {9, 7, 2});
  const Placed source(backend(), pixels);
  const Placed target(backend(), {uint8, {5, 4, 2}});
  const auto planes = [](const ImageView& view) {
    return std::array{view.sliced_channels(0), view.sliced_channels(1)};
  };
  resize(backend().context(), planes(source), planes(target));
  EXPECT_SAME_PIXELS(target.read(), resize_on(reference(), pixels, 5, 4));
}

}  // namespace
}  // namespace subtexel::harness
