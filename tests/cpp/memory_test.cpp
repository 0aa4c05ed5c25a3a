// Long sides, huge pitches, batches and overlap.
#include "cpp/operations.hpp"

namespace subtexel::harness {
namespace {

using enum Type;

CONFORMANCE_SUITE(Memory);

TEST_P(Memory, LongSidesAreRightToTheLastPixel) {
  // The emulator takes a tenth of a millisecond for each row of an area resize.
  const int rows = backend().is_emulated() ? 70000 : 700000;
  const std::pair<Shape, Shape> sizes[] = {{{40000, 2, 3}, {30001, 3}},
                                           {{1, 3 * rows, 1}, {1, 2 * rows + 3}}};
  for (const auto& [from, to] : sizes) {
    const Pixels source = noise(uint8, from);
    for (const Filter filter : {Filter::nearest, Filter::area, Filter::linear}) {
      const Pixels expected =
          resize_on(reference(), source, to.width, to.height, {.filter = filter});
      EXPECT_SAME_PIXELS(resize_on(backend(), source, to.width, to.height, {.filter = filter}),
                         expected)
          << name_of(filter);
    }
    const ConvertOptions options{from.channels == 1 ? Format::gray : Format::rgb, Format::bgra};
    const Pixels expected = convert_on(reference(), source, uint8, options);
    EXPECT_SAME_PIXELS(convert_on(backend(), source, uint8, options, {{.row_gap = 1}}), expected);
  }
}

TEST_P(Memory, ABatchMayHoldMoreImagesThanAGridAxis) {
  constexpr int kCount = 70000;
  const Pixels source = noise(uint8, {2, 2 * kCount});
  for (const Filter filter : {Filter::cubic, Filter::area}) {
    Pixels expected(uint8, {1, kCount});
    resize(reference().context(), slices(source.view(), kCount), slices(expected.view(), kCount),
           {.filter = filter});
    const Placed input(backend(), source);
    const Placed output(backend(), Pixels(uint8, {1, kCount}));
    resize(backend().context(), slices(input, kCount), slices(output, kCount), {.filter = filter});
    EXPECT_SAME_PIXELS(output.read(), expected);
  }
}

TEST_P(Memory, ABatchMayMixSizes) {
  std::vector<Pixels> sources;
  std::vector<Placed> placed;
  std::vector<ImageView> inputs;
  std::vector<ImageView> outputs;
  for (int index = 0; index < 5; ++index) {
    sources.push_back(noise(uint8, {between(10, 60), between(10, 60), 3}));
    inputs.push_back(placed.emplace_back(backend(), sources.back()));
    outputs.push_back(placed.emplace_back(backend(), Pixels(uint8, {24, 16, 3})));
  }
  resize(backend().context(), inputs, outputs);
  for (std::size_t index = 0; index < sources.size(); ++index) {
    EXPECT_SAME_PIXELS(placed[2 * index + 1].read(),
                       resize_on(reference(), sources[index], 24, 16));
  }
}

TEST_P(Memory, OffsetsMayPass2To31) {
  constexpr std::int64_t kPitch = std::int64_t{1} << 30;
  const Buffer buffer(backend(), 2 * kPitch + 1024);
  const auto sparse = ImageView::interleaved(buffer.data(), uint8, {100, 3, 3}, kPitch);
  const Pixels source = noise(uint8, sparse.shape());
  const Placed packed(backend(), source);
  for (const Filter filter : {Filter::nearest, Filter::area, Filter::cubic}) {
    const Pixels expected = resize_on(reference(), source, 70, 3, {.filter = filter});
    const Pixels taller = resize_on(reference(), source, 70, 5, {.filter = filter});
    const Placed result(backend(), Pixels(uint8, taller.shape));
    copy(backend().context(), packed, sparse);
    resize(backend().context(), sparse, result, {.filter = filter});
    EXPECT_SAME_PIXELS(result.read(), taller);

    const Placed back(backend(), Pixels(uint8, expected.shape));
    resize(backend().context(), packed, sparse.cropped({0, 0, 70, 3}), {.filter = filter});
    copy(backend().context(), sparse.cropped({0, 0, 70, 3}), back);
    EXPECT_SAME_PIXELS(back.read(), expected);
  }
}

TEST_P(Memory, UnalignedViewsEqualAlignedCopies) {
  const Pixels source = noise(uint8, {7, 5, 3});
  for (int pixels_in = 0; pixels_in <= 3; ++pixels_in) {
    for (const Filter filter : kFilters) {
      const Pixels expected = resize_on(reference(), source, 5, 4, {.filter = filter});
      const Placement placement{.offset = 3 * pixels_in};
      EXPECT_SAME_PIXELS(
          resize_on(backend(), source, 5, 4, {.filter = filter}, {placement, placement}), expected);
    }
  }
}

TEST_P(Memory, OverlapGivesTheOutOfPlaceResult) {
  const Pixels source = noise(uint8, {48, 64, 3});
  const Rect upper{0, 0, 48, 60};
  const Rect lower{0, 4, 40, 64};
  const Placed both(backend(), source);
  resize(backend().context(), both.view().cropped(upper), both.view().cropped(lower));
  const Pixels written = both.read();
  EXPECT_SAME_PIXELS(resize_on(reference(), written, 40, 60, {.crop = lower}),
                     resize_on(reference(), source, 40, 60, {.crop = upper}));

  const ConvertOptions swap{Format::rgb, Format::bgr};
  const Placed in_place(backend(), source);
  convert(backend().context(), in_place, in_place, swap);
  EXPECT_SAME_PIXELS(in_place.read(), convert_on(reference(), source, uint8, swap));
}

}  // namespace
}  // namespace subtexel::harness
