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
  const Camera camera({.K = kMatrix, .D = {-0.2, 0.05, 0.001, 0.002}});
  for (const int width : {70, 33, 70}) {
    const Pixels image = noise(Type::uint8, {width, 40, 3});
    EXPECT_SAME_PIXELS(undistort_on(backend(), camera, image),
                       undistort_on(reference(), camera, image));
  }
}

// There are more sizes than the camera keeps maps for, so each thread evicts the other's.
TEST_P(Cameras, TwoThreadsShareItsMaps) {
  const CameraParameters parameters{.K = kMatrix, .D = {-0.2}};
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
      Camera({.K = kMatrix, .P = Projection{100, 0, 1, 0, 0, 50, -1, 0, 0, 0, 1, 0}}),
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

}  // namespace
}  // namespace subtexel::harness
