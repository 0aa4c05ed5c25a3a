// Every new overload of an operation, on pictures that are small enough to work out by hand.
#include "../8f897d2/operations.cpp"  // NOLINT(bugprone-suspicious-include)
#include "program.hpp"

namespace {

using Steps = std::vector<Step>;

std::span<const Step> steps_for(const ImageView& /*one*/, const Steps& steps) { return steps; }
std::span<const Steps> steps_for(Views /*list*/, const Steps& steps) { return {&steps, 1}; }

ImageView only(const ImageView& one) { return one; }
ImageView only(Views list) { return list[0]; }

/// As EXPECT_GIVES, for a result whose elements are `T`.
template <class T, class Work>
bool gives_as(Context& context, Type type, const ImageView& source, const std::vector<T>& expected,
              const Work& work) {
  const Shape shape{static_cast<int>(expected.size()), 1};
  const auto alone = [&](const ImageView& target) { work(source, target); };
  const auto listed = [&](const ImageView& target) { work(Views(&source, 1), Views(&target, 1)); };
  return result<T>(context, shape, alone, type) == expected &&
         result<T>(context, shape, listed, type) == expected;
}

void check_levels(Context& context, const ImageView& row) {
  const Steps steps{{StepKind::brightness, 0.5}, {StepKind::invert}};
  EXPECT_GIVES(row, kRow, Bytes({250, 240, 215, 245}),
               augment(context, in, out, steps_for(in, steps)));
  EXPECT_GIVES(row, kRow, Bytes({0, 255, 255, 0}), threshold(context, in, 20, out));
  EXPECT_GIVES(row, kRow, Bytes({255, 255, 0, 255}), threshold_otsu(context, in, out, {true}));
  EXPECT_GIVES(row, kRow, Bytes({255, 0, 255, 0}), threshold_adaptive(context, in, {3, 1}, 8, out));
  EXPECT_GIVES(row, kRow, Bytes({64, 191, 255, 128}), clahe(context, in, out, {0, 1}));
  EXPECT(gives_as<std::int64_t>(context, Type::int64, row, {3, 1}, [&](auto in, auto out) {
    histogram(context, in, out, {Domain{0, 100}});
  }));
}

void check_neighbourhoods(Context& context, const ImageView& row) {
  const Bytes unchanged{10, 30, 80, 20};
  const std::uint8_t left_only[] = {1, 0, 0};
  EXPECT_GIVES(row, kRow, unchanged, bilateral(context, in, 3, 0.5, 1, out));
  EXPECT_GIVES(row, kRow, Bytes({0, 255, 0, 255}), canny(context, in, 100, 200, out));
  EXPECT_GIVES(row, kRow, Bytes({10, 10, 30, 80}),
               erode(context, in, {3, 1}, out, {.footprint = left_only}));
  EXPECT_GIVES(row, kPair, Bytes({20, 20}),
               resize(context, in, out, {.filter = Filter::area, .invalid = 80}));

  const Views rows(&row, 1);
  const Sigma sigmas[] = {0};
  const double degrees[] = {180};
  EXPECT(unchanged == result<std::uint8_t>(context, kRow, [&](const ImageView& out) {
           gaussian_blur(context, rows, sigmas, {&out, 1});
         }));
  EXPECT(Bytes{20, 80, 30, 10} == result<std::uint8_t>(context, kRow, [&](const ImageView& out) {
           rotate(context, rows, degrees, {&out, 1});
         }));
  const Image first(context, Type::uint8, kRow);
  EXPECT(pyramid_shape({5, 3, 2}, 1) == Shape{3, 2, 2});
  EXPECT_GIVES(row, kPair, Bytes({29, 48}),
               pyramid(context, in, std::array{first.view(), only(out)}));
}

void check_regions(Context& context) {
  const Image mask = uploaded(context, Bytes{9, 0, 1, 1}, kRow);
  EXPECT(gives_as<std::int32_t>(context, Type::int32, mask, {1, 0, 2, 2},
                                [&](auto in, auto out) { label(context, in, out, {4}); }));
  const std::vector<Region> found = regions(context, mask);
  EXPECT(found.size() == 9 && found[0].area == 2 && found[0].box.left == 2 &&
         found[0].centroid_x == 2.5);
}

void check_geometry(Context& context) {
  const Placement place =
      placement_in({40, 20}, {20, 20}, {.fit = Fit::pad, .anchor = Anchor::top_left});
  EXPECT(place.matrix() == Matrix{0.5, 0, -0.25, 0, 0.5, -0.25, 0, 0, 1});

  const Camera camera({.K = {8, 0, 2, 0, 8, 1, 0, 0, 1}});
  EXPECT(camera.scaled(2).parameters().K == Matrix{16, 0, 4.5, 0, 16, 2.5, 0, 0, 1});
  const Image point = uploaded(context, Floats{1, 2, 4}, kColour);
  const Image pixel = uploaded(context, Floats{4, 5}, {1, 1, 2});
  const Image depth = uploaded(context, Floats{16}, {1, 1});
  EXPECT(Floats{4, 5} == result<float>(context, {1, 1, 2}, [&](const ImageView& out) {
           camera.project(context, point, out);
         }));
  EXPECT(Floats{0.25, 0.5, 1} == result<float>(context, kColour, [&](const ImageView& out) {
           camera.unproject(context, pixel, out);
         }));
  EXPECT(Floats{-2, -1, 8} == result<float>(context, kColour, [&](const ImageView& out) {
           camera.points(context, depth, out, {.scale = 0.5});
         }));
}

// Estimates may get better, so every pixel is masked, which makes it unknown.
void check_matching(Context& context) {
  constexpr Shape kShape{16, 8};
  const Camera camera({.K = {8, 0, 2, 0, 8, 1, 0, 0, 1}});
  const stereo::Rig rig(camera, camera, {.T = std::array{-1.0, 0.0, 0.0}});
  EXPECT(rig.scaled(2).Q()[11] == 16);
  const Bytes zeros(128);
  const Image image = uploaded(context, zeros, kShape), disparity(context, Type::float32, kShape);
  const Views black(&image.view(), 1);
  const stereo::MatchOptions options{.num_disparities = 4, .masks = black};
  EXPECT_GIVES(image, kShape, zeros,
               stereo::match(context, in, in, like(in, disparity.view()), out, options));
  EXPECT(zeros == result<std::uint8_t>(context, kShape, [&](const ImageView& out) {
           rig.match(context, image, image, disparity, out, options);
         }));
  EXPECT(std::isnan(result<float>(context, kShape, [&](const ImageView& out) {
    rig.match(context, image, image, out, options);
  })[40]));
  EXPECT(std::isnan(stereo::misalignment(context, image, image, {4}).rows));
}

}  // namespace

void check_added_operations(Context& context) {
  const Image row = uploaded(context, Bytes{10, 30, 80, 20}, kRow);
  check_levels(context, row);
  check_neighbourhoods(context, row);
  check_regions(context);
  check_geometry(context);
  check_matching(context);
}
