#include <cmath>
#include <future>

#include "cpp/conformance.hpp"

namespace subtexel::harness {
namespace {

CONFORMANCE_SUITE(Cameras);

constexpr Matrix kMatrix{100, 0, 50, 0, 100, 50, 0, 0, 1};

Pixels undistort_on(Backend& backend, const Camera& camera, const Pixels& image,
                    const WarpOptions& options = {}) {
  return run_on(backend, image, image.type, image.shape, {},
                [&](Context& context, const ImageView& input, const ImageView& output) {
                  camera.undistort(context, input, output, options);
                });
}

// r (1 - r^2 / 2) rises up to r = sqrt(2/3), which the new focal length puts at 20.4 pixels.
TEST_P(Cameras, FillsBeyondTheFold) {
  const Camera camera(
      {.K = kMatrix, .D = {-0.5}, .P = Projection{25, 0, 50, 0, 0, 25, 50, 0, 0, 0, 1, 0}});
  const Pixels result = undistort_on(backend(), camera, Pixels(Type::uint8, {101, 101}, {200}),
                                     {.border = Border::replicate, .fill = 7});
  for (int i = 0; i < 101 * 101; ++i) {
    const double radius = std::hypot(i % 101 - 50, i / 101 - 50);
    ASSERT_EQ(result.bytes[unsigned(i)], radius < 25 * std::sqrt(2 / 3.0) ? 200 : 7) << radius;
  }
}

TEST_P(Cameras, OneCameraServesEachDeviceAndSize) {
  const Camera camera({.K = {100, 0, 25, 0, 100, 20, 0, 0, 1}, .D = {-0.2, 0.05, 0.001, 0.002}});
  for (const int width : {70, 33, 70}) {
    const Pixels image = noise(Type::uint8, {width, 40, 3});
    EXPECT_SAME_PIXELS(undistort_on(backend(), camera, image),
                       undistort_on(reference(), camera, image));
  }
}

TEST_P(Cameras, ProjectionsEqualTheReference) {
  for (const CameraModel model : {CameraModel::pinhole, CameraModel::fisheye}) {
    const Camera camera({.K = kMatrix, .D = {-0.2, 0.01, 0.001, 0.002}, .model = model});
    std::vector<double> values{NAN, 1, INFINITY, 0, 0, 0};
    for (int i = 0; i < 400; ++i) values.push_back(between(-2000, 2000) / 9.0);
    for (const Type type : {Type::float32, Type::float64}) {
      for (const int channels : {2, 3}) {
        const auto on = [&](Backend& device) {
          return run_on(device, Pixels(type, {37, 3, channels}, values), type,
                        {37, 3, 5 - channels}, any_placements(),
                        [&](Context& context, const ImageView& input, const ImageView& output) {
                          (camera.*(channels == 3 ? &Camera::project : &Camera::unproject))(
                              context, input, output);
                        });
        };
        EXPECT_SAME_PIXELS(on(backend()), on(reference()));
      }
    }
  }
}

TEST_P(Cameras, DepthsBecomePoints) {
  const Camera camera({.K = {2, 0, 1, 0, 4, -4, 0, 0, 1}, .width = 3, .height = 1});
  const Pixels points = run_on(
      backend(), Pixels(Type::uint16, {3, 1}, {4000, 0, 1000}), Type::float32, {3, 1, 3},
      any_placements(), [&](Context& context, const ImageView& depth, const ImageView& output) {
        camera.points(context, depth, output, {.scale = 0.001});
      });
  EXPECT_SAME_PIXELS(points,
                     Pixels(Type::float32, {3, 1, 3}, {-2, 4, 4, NAN, NAN, NAN, 0.5, 1, 1}));
}

TEST_P(Cameras, ARigKnowsNothingOffItsSensors) {
  const Camera camera({.K = {60, 0, 40, 0, 60, 20, 0, 0, 1}, .D = {0.4}});
  const stereo::Rig rig(camera, camera, {.T = {{-1, 0, 0}}});
  const Pixels image = noise(Type::uint8, {80, 40});
  const auto on = [&](Backend& device) {
    return run_on(device, image, Type::float32, image.shape, any_placements(),
                  [&](Context& context, const ImageView& input, const ImageView& output) {
                    rig.match(context, input, input, output,
                              {.num_disparities = 8, .fill_holes = true});
                  });
  };
  const Pixels found = on(backend());
  EXPECT_SAME_PIXELS(found, on(reference()));
  std::vector<std::array<float, 2>> map(std::size_t{80} * 40);
  rig.left_camera().write_map(ImageView::interleaved(map.data(), Type::float32, {80, 40, 2}));
  const std::vector<double> values = found.values();
  for (std::size_t i = 0; i < map.size(); ++i) {
    const float outside = std::max({-map[i][0], -map[i][1], map[i][0] - 79, map[i][1] - 39});
    ASSERT_EQ(std::isnan(values[i]), outside > 1 / 64.0) << i;
  }
}

TEST_P(Cameras, AnImageOfAnotherScaleGivesAWarning) {
  std::vector<std::string> warnings;
  const WarningScope scope([&](std::string_view message) { warnings.emplace_back(message); });
  const Camera camera({.K = kMatrix});
  undistort_on(backend(), camera, noise(Type::uint8, {100, 100}));
  undistort_on(backend(), camera.scaled(0.5), noise(Type::uint8, {50, 50}));
  EXPECT_THAT(warnings, testing::IsEmpty());
  undistort_on(backend(), camera, noise(Type::uint8, {50, 50}));
  undistort_on(backend(), camera, noise(Type::uint8, {200, 200}));
  EXPECT_THAT(warnings,
              testing::ElementsAre(testing::HasSubstr("50x50"), testing::HasSubstr("scaled()")));
}

// There are more sizes than the camera keeps maps for, so each thread evicts the other's.
TEST_P(Cameras, TwoThreadsShareItsMaps) {
  const CameraParameters parameters{.K = {20, 0, 7, 0, 20, 4, 0, 0, 1}, .D = {-0.2}};
  std::vector<std::pair<Pixels, Pixels>> cases;
  for (int width = 10; width < 30; ++width) {
    const Pixels image = noise(Type::uint8, {width, 9});
    cases.emplace_back(image, undistort_on(reference(), Camera(parameters), image));
  }
  const Camera camera(parameters);
  backend().context();
  const auto mismatches = [&] {
    Backend own(GetParam());
    return std::ranges::count_if(cases, [&](const auto& one) {
      return undistort_on(own, camera, one.first).bytes != one.second.bytes;
    });
  };
  auto other = std::async(std::launch::async, mismatches);
  EXPECT_EQ(mismatches(), 0);
  EXPECT_EQ(other.get(), 0);
}

TEST_P(Cameras, AnImageOfAnotherSizeIsAnError) {
  const Camera camera({.K = kMatrix, .width = 10, .height = 8});
  EXPECT_THAT(
      [&] {
        undistort_on(backend(), camera, Pixels(Type::uint8, {8, 10}));
      },
      fails_with("calibrated at 10x8"));
}

TEST_P(Cameras, DepthHasTheOffsetAndIsUnknownBehind) {
  const stereo::Rig rig(
      Camera({.K = kMatrix,
              .P = Projection{100, 0, 1, 0, 0, 50, -1, 0, 0, 0, 1, 0},
              .width = 6,
              .height = 1}),
      Camera({.K = kMatrix, .P = Projection{100, 0, 5, -200, 0, 50, -1, 0, 0, 0, 1, 0}}));
  const Pixels disparity(Type::float32, {6, 1}, {6, 0, -4, -5, NAN, INFINITY});
  const auto reprojected = [&](auto operation, int channels) {
    return run_on(backend(), disparity, Type::float32, {6, 1, channels}, any_placements(),
                  [&](Context& context, const ImageView& input, const ImageView& output) {
                    (rig.*operation)(context, input, output);
                  });
  };
  EXPECT_SAME_PIXELS(reprojected(&stereo::Rig::depth, 1),
                     Pixels(Type::float32, {6, 1}, {20, 50, NAN, NAN, NAN, NAN}));
  std::vector<double> points{-0.2, 0.4, 20, 0, 1, 50};
  points.resize(18, NAN);
  EXPECT_SAME_PIXELS(reprojected(&stereo::Rig::points, 3),
                     Pixels(Type::float32, {6, 1, 3}, points));
}

TEST_P(Cameras, ARefusedPairWritesNeitherTarget) {
  const Camera camera({.K = {50, 0, 4, 0, 50, 3, 0, 0, 1}, .width = 8, .height = 6});
  const stereo::Rig rig(camera, camera, {.T = {{-1, 0, 0}}});
  const Pixels before = noise(Type::uint8, {8, 6});
  const Placed raw(backend(), noise(Type::uint8, {8, 6}));
  const Placed left(backend(), before);
  const Placed right(backend(), Pixels(Type::float32, {8, 6}));
  EXPECT_THROW(rig.rectify(backend().context(), raw, raw, left, right), Error);
  EXPECT_SAME_PIXELS(left.read(), before);
}

}  // namespace
}  // namespace subtexel::harness
