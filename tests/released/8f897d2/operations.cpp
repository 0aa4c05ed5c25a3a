// Every overload of every operation, on pictures that are small enough to work out by hand.
#include <algorithm>
#include <cmath>
#include <vector>

#include "program.hpp"

using namespace subtexel;

namespace {

using Bytes = std::vector<std::uint8_t>;
using Floats = std::vector<float>;
using Views = std::span<const ImageView>;

template <class T>
constexpr Type kTypeOf = sizeof(T) == 1 ? Type::uint8 : Type::float32;

template <class T>
Image uploaded(Context& context, const std::vector<T>& values, Shape shape) {
  Image image(context, kTypeOf<T>, shape);
  copy(context, ImageView::interleaved(values.data(), kTypeOf<T>, shape), image);
  context.synchronize();
  return image;
}

/// What `work` writes to a new image.
template <class T, class Work>
std::vector<T> result(Context& context, Shape shape, const Work& work, Type type = kTypeOf<T>) {
  const Image target(context, type, shape);
  work(target.view());
  std::vector<T> values(static_cast<std::size_t>(shape.width * shape.height * shape.channels));
  copy(context, target, ImageView::interleaved(values.data(), type, shape));
  return values;
}

/// Whether `work(source, target)` gives `expected`, both for one image and for a list of images.
template <class T, class Work>
bool gives(Context& context, const ImageView& source, Shape shape, const std::vector<T>& expected,
           const Work& work) {
  const auto alone = [&](const ImageView& target) { work(source, target); };
  const auto listed = [&](const ImageView& target) { work(Views(&source, 1), Views(&target, 1)); };
  return result<T>(context, shape, alone) == expected &&
         result<T>(context, shape, listed) == expected;
}

/// A matrix or a grid of points, in the form that goes with one image or with a list.
template <class T>
T like(const ImageView& /*one*/, const T& parameter) {
  return parameter;
}

template <class T>
std::span<const T> like(Views /*list*/, const T& parameter) {
  return {&parameter, 1};
}

// The call sees `in` and `out`, which are either two views or two lists of views.
#define EXPECT_GIVES(source, shape, expected, ...) \
  EXPECT(gives(context, source, shape, expected, [&](auto in, auto out) { __VA_ARGS__; }))

constexpr Shape kRow{4, 1};
constexpr Shape kPair{2, 1};
constexpr Shape kColour{1, 1, 3};

void check_resizing(Context& context, const ImageView& row, const ImageView& colour) {
  EXPECT_GIVES(row, kPair, Bytes({20, 50}), resize(context, in, out, {.filter = Filter::area}));
  EXPECT_GIVES(row, kRow, Bytes({10, 30, 80, 20}), resize(context, in, out));
  EXPECT_GIVES(colour, kColour, Bytes({0, 51, 255}),
               convert(context, in, out, {Format::rgb, Format::bgr}));

  const Image luma = uploaded(context, Bytes{16, 235, 16, 235}, {2, 2});
  const Image chroma = uploaded(context, Bytes{128, 128}, {1, 1, 2});
  const Frame frames[] = {{luma, chroma}};
  const Bytes stripes{0, 255, 0, 255};
  const ConvertOptions to_gray{Format::nv12, Format::gray};
  EXPECT(stripes == result<std::uint8_t>(context, {2, 2}, [&](const Frame& out) {
           convert(context, frames[0], out, to_gray);
         }));
  EXPECT(stripes == result<std::uint8_t>(context, {2, 2}, [&](const Frame& out) {
           convert(context, frames, std::span(&out, 1), to_gray);
         }));
  const PreprocessOptions options{.flips = {true},
                                  .source = Format::nv12,
                                  .target = Format::gray,
                                  .mean = {0.5},
                                  .std = {0.25}};
  EXPECT(Floats{2, -2, 2, -2} == result<float>(context, {2, 2}, [&](const ImageView& out) {
           preprocess(context, frames, {&out, 1}, options);
         }));
  // These are 1, 0.2 and 0 as bfloat16.
  const auto plain = [&](const ImageView& out) {
    preprocess(context, Views(&colour, 1), {&out, 1});
  };
  EXPECT(result<std::uint16_t>(context, {1, 1, 3}, plain, Type::bfloat16) ==
         std::vector<std::uint16_t>{0x3F80, 0x3E4D, 0});
}

void check_sampling(Context& context, const ImageView& row) {
  const Point places[] = {{0.5, 0}, {2.25, 0}};
  const Points points(places);
  const Matrix shift{1, 0, 1, 0, 1, 0, 0, 0, 1};
  EXPECT_GIVES(row, kPair, Floats({20, 65}), sample(context, in, points, out));
  EXPECT_GIVES(row, kPair, Bytes({20, 65}), remap(context, in, like(in, points), out));
  EXPECT_GIVES(row, kRow, Bytes({7, 10, 30, 80}),
               warp(context, in, like(in, shift), out, {.fill = 7}));
  EXPECT_GIVES(row, kRow, Bytes({20, 80, 30, 10}), rotate(context, in, 180, out));
  const Image x = uploaded(context, Floats{1, 99}, kPair);
  EXPECT(Floats{20, 20} == result<float>(context, kPair, [&](const ImageView& out) {
           lookup(context, row, x.view(), out, {Domain{0, 6}});
         }));
}

void check_filters(Context& context, const ImageView& row) {
  const Floats across{1, 0, -1};
  const Floats down{2};
  EXPECT_GIVES(row, kRow, Bytes({14, 33, 68, 33}),
               gaussian_blur(context, in, 0.5, out, {.size = 3}));
  EXPECT_GIVES(row, kRow, Bytes({23, 40, 43, 60}), box_blur(context, in, 3, out));
  EXPECT_GIVES(row, kRow, Bytes({10, 30, 30, 20}), median(context, in, {3, 1}, out));
  EXPECT_GIVES(row, kRow, Bytes({10, 10, 20, 20}), erode(context, in, 3, out));
  EXPECT_GIVES(row, kRow, Bytes({99, 80, 80, 99}),
               dilate(context, in, {3, 1}, out, {Border::constant, 99}));
  EXPECT_GIVES(row, kRow, Floats({0, 280, -40, 0}), sobel(context, in, out, {Gradient::x}));
  EXPECT_GIVES(row, kRow, Floats({0, -70, 10, 0}), correlate(context, in, across, {3, 1}, out));
  EXPECT_GIVES(row, kRow, Floats({20, -140, 20, 80}),
               correlate_separable(context, in, across, down, out, {Border::constant, 40}));
  EXPECT_GIVES(row, Shape({5, 2}), Floats({0, 0, 0, 0, 0, 0, 10, 40, 120, 140}),
               integral(context, in, out));
  const Image sums(context, Type::int64, kRow);
  EXPECT(fails_with(ErrorCode::unsupported_type, [&] { median(context, sums, 3, sums); }));
}

void check_tables(Context& context, const ImageView& colour) {
  const Lut negative(LutTable{{1, 1, 1, 0, 0, 0}}, std::nullopt);
  EXPECT(negative.table_1d().has_value() && !negative.table_3d().has_value());
  EXPECT_GIVES(colour, kColour, Bytes({0, 204, 255}), apply_lut(context, in, out, negative));
  // This table moves green to red, blue to green and red to blue.
  const Lut turn(
      {}, LutTable{{0, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1, 1, 1, 0, 1, 1, 1}});
  Lut shared = negative;
  shared = turn;
  EXPECT_GIVES(colour, kColour, Bytes({51, 0, 255}),
               apply_lut(context, in, out, shared, {LutFilter::linear}));
  Bytes levels(256, 9);
  levels[51] = 4;
  const ImageView table = ImageView::interleaved(levels.data(), Type::uint8, {256, 1});
  EXPECT_GIVES(colour, kColour, Bytes({9, 4, 9}), apply_lut(context, in, out, table));
}

void check_cameras(Context& context, const ImageView& row) {
  const Matrix k{8, 0, 2, 0, 8, 0, 0, 0, 1};
  const Camera moved({.K = k, .P = Projection{8, 0, 1, 0, 0, 8, 0, 0, 0, 0, 1, 0}});
  EXPECT(moved.parameters().K == k);
  Floats map(4);
  moved.write_map(ImageView::interleaved(map.data(), Type::float32, {2, 1, 2}));
  EXPECT(map == Floats{1, 0, 2, 0});
  EXPECT_GIVES(row, kRow, Bytes({30, 80, 20, 7}), moved.undistort(context, in, out, {.fill = 7}));

  // The focal length is 8 and the baseline 2, so the depth is 16 over the disparity.
  const stereo::Rig rig(Camera({.K = k, .P = Projection{8, 0, 2, 0, 0, 8, 0, 0, 0, 0, 1, 0}}),
                        Camera({.K = k, .P = Projection{8, 0, 2, -16, 0, 8, 0, 0, 0, 0, 1, 0}}));
  EXPECT(rig.Q()[14] == 0.5 &&
         rig.left_camera().parameters().K == rig.right_camera().parameters().K);
  const Image disparity = uploaded(context, Floats{4, 2}, kPair);
  EXPECT(Floats{4, 8} == result<float>(context, kPair, [&](const ImageView& out) {
           rig.depth(context, disparity, out);
         }));
  EXPECT(Floats{-1, 0, 4, -1, 0, 8} == result<float>(context, {2, 1, 3}, [&](const ImageView& out) {
           rig.points(context, disparity, out);
         }));
  const Image other(context, Type::uint8, kRow);
  EXPECT(Bytes{10, 30, 80, 20} == result<std::uint8_t>(context, kRow, [&](const ImageView& out) {
           rig.rectify(context, row, row, other, out, {.filter = Filter::nearest});
         }));
  const Camera sized({.K = k, .width = 4, .height = 2});
  const stereo::Rig computed(sized, sized, {.T = {{-2, 0, 0}}});
  EXPECT(std::abs(computed.Q()[14] - 0.5) < 1e-12);
}

void check_stereo(Context& context, const ImageView& row) {
  EXPECT(Floats{0, 20, 50, 60} == result<float>(context, kRow, [&](const ImageView& out) {
           stereo::cost_volume(context, row, row, out, {.min_disparity = 1});
         }));

  // The right view is the left one moved by 3 pixels. A better matcher still finds that.
  constexpr Shape kView{48, 16};
  Bytes texture(51 * 16);
  std::ranges::generate(texture, [state = 1U]() mutable {
    return static_cast<std::uint8_t>((state = state * 1664525 + 1013904223) >> 24);
  });
  const Image scene = uploaded(context, texture, {51, 16});
  const ImageView left = scene.view().cropped({0, 0, 48, 16});
  const ImageView right = scene.view().cropped({3, 0, 51, 16});
  const stereo::MatchOptions options{.num_disparities = 8};
  const Floats alone = result<float>(context, kView, [&](const ImageView& out) {
    stereo::match(context, left, right, out, options);
  });
  const Floats listed = result<float>(context, kView, [&](const ImageView& out) {
    stereo::match(context, Views(&left, 1), Views(&right, 1), Views(&out, 1), options);
  });
  constexpr std::size_t kCentre = 8 * 48 + 24;
  EXPECT(std::abs(alone[kCentre] - 3) < 0.25F && listed[kCentre] == alone[kCentre]);
}

}  // namespace

void check_operations(Context& context) {
  const Image row = uploaded(context, Bytes{10, 30, 80, 20}, kRow);
  const Image colour = uploaded(context, Bytes{255, 51, 0}, kColour);
  check_resizing(context, row, colour);
  check_sampling(context, row);
  check_filters(context, row);
  check_tables(context, colour);
  check_cameras(context, row);
  check_stereo(context, row);
}
