// Each of the matcher's planes against its plain definition.
#include "cpp/pairs.hpp"
#include "cpp/plain_matcher.hpp"
#include "engines/regions/job.hpp"
#include "engines/stencil/job.hpp"
#include "engines/stereo/matcher.hpp"

namespace subtexel::harness {
namespace {

using namespace stereo;
using plain::Grid;

class MatchStages : public Conformance {
 protected:
  // Blotches with grain and flat bands, in layers of two depths.
  Pair scene(Shape shape, const MatchOptions& options) {
    Pixels left =
        resize_on(reference(),
                  noise(Type::uint8, {shape.width / 6 + 1, shape.height / 6 + 1, shape.channels}),
                  shape.width, shape.height);
    for (std::size_t i = 0; i < left.bytes.size(); ++i)
      left.bytes[i] = i % 211 < 30 ? 90 : static_cast<std::uint8_t>(left.bytes[i] ^ random() % 4);
    const auto any = [&] {
      return options.min_disparity +
             between(0, std::min(options.num_disparities - 1, shape.width / 2));
    };
    const int depths[] = {any(), any()};
    Pair pair = pair_from(left, random, [&](int x, int y) { return depths[(x / 45 + y / 9) % 2]; });
    for (std::uint8_t& byte : pair.right.bytes)
      byte = static_cast<std::uint8_t>(byte ^ random() % 8 / 7);
    return pair;
  }

  template <class T>
  Grid unmirrored(const detail::Plane<T>& plane, Shape shape) {
    std::vector<T> values(static_cast<std::size_t>(plane.pitch * shape.height));
    const Shape bytes{static_cast<int>(values.size() * sizeof(T)), 1};
    copy(backend().context(), ImageView::interleaved(plane.origin, Type::uint8, bytes),
         ImageView::interleaved(values.data(), Type::uint8, bytes));
    backend().context().synchronize();
    return {shape.width, shape.height, [&](int x, int y) {
              return values[static_cast<std::size_t>(y * plane.pitch + shape.width - 1 - x)];
            }};
  }

  void check_stages(Shape shape, const MatchOptions& options) {
    SCOPED_TRACE(testing::Message()
                 << shape.width << "x" << shape.height << ", " << name_of(options.method) << ", "
                 << options.num_disparities << " from " << options.min_disparity);
    const Pair pair = scene(shape, options);
    const Placed left(backend(), pair.left, Placement::any(random));
    const Placed right(backend(), pair.right, Placement::any(random));
    const Placed output(backend(), Pixels(Type::float32, {shape.width, shape.height}),
                        Placement::any(random));
    using namespace detail;
    ContextState& state = ContextState::of(backend().context());
    const matching::Matcher matcher(
        state, matching::match_job_for(batch_of(left), batch_of(right), batch_of(output), options));
    matcher.run(
        [&](const Batch& source, const Batch& target) {
          run_job(state, StencilJob{source, target, 3, Border::replicate, {}}, Median{});
        },
        [&](const PixelBits& bits, int most_dropped) {
          run_job(state, SieveJob{bits, false, static_cast<std::uint32_t>(most_dropped)});
        });
    const detail::matching::MatchJob& job = matcher.job();
#define ASSERT_PLANE(plane, expected) \
  ASSERT_EQ(unmirrored(job.plane, shape).values, (expected).values)
    const Grid levels[] = {plain::levels_of(pair.left), plain::levels_of(pair.right)};
    ASSERT_PLANE(left_levels, levels[0]);
    ASSERT_PLANE(right_levels, levels[1]);
    const plain::Volume totals =
        (options.method == Method::sgm ? plain::sgm_totals : plain::bm_totals)(levels[0], levels[1],
                                                                               options);
    Grid result = plain::chosen_from(totals, options.subpixel);
    ASSERT_PLANE(chosen, result);
    ASSERT_PLANE(is_unique, plain::unique_in(totals, options.uniqueness));
    const Grid smoothed = plain::median_of(result);
    ASSERT_PLANE(smoothed, smoothed);
    result = plain::checked_from(smoothed, totals, options);
    ASSERT_PLANE(checked, result);
    result = plain::despeckled_from(result, options);
    ASSERT_PLANE(despeckled, result);
    if (options.fill_holes) result = plain::filled_from(result, smoothed);
    ASSERT_PLANE(filled, result);
    if (options.quality == Quality::best) result = plain::guided_median_of(result, pair.left);
    ASSERT_PLANE(refined, result);
#undef ASSERT_PLANE
    const std::vector<double> written = output.read().values();
    for (std::size_t i = 0; i < written.size(); ++i) {
      const int value = result.values[i];
      ASSERT_THAT(written[i],
                  testing::NanSensitiveDoubleEq(
                      value == plain::kUnknown ? NAN : options.min_disparity + value / 64.0));
    }
  }

  MatchOptions any_options(Method method) {
    const int p1 = between(0, 40);
    return {.num_disparities = between(1, 70),
            .min_disparity = between(-9, 4),
            .method = method,
            .quality = static_cast<Quality>(between(0, 2)),
            .window = 2 * between(0, 6) + 1,
            .fill_holes = between(0, 1) == 1,
            .p1 = p1,
            .p2 = between(p1, 191),
            .uniqueness = between(0, 3) * 7,
            .max_lr_difference = between(0, 3) == 0 ? std::nullopt : std::optional(between(0, 2)),
            .speckle_size = one_of(std::array{0, 1, 9, 33, 70}),
            .speckle_range = between(0, 4) / 2.0,
            .subpixel = between(0, 3) > 0};
  }
};

INSTANTIATE_TEST_SUITE_P(, MatchStages, testing::ValuesIn(backend_names()),
                         [](const auto& instance) { return instance.param; });

TEST_P(MatchStages, AnySizeAndOptions) {
  for (int round = 0; round < 24 && !HasFailure(); ++round) {
    const Shape shape{between(1, round < 6 ? 5 : 110), between(1, round % 3 == 0 ? 4 : 20),
                      between(1, 4)};
    check_stages(shape, any_options(round % 2 == 0 ? Method::sgm : Method::bm));
  }
}

TEST_P(MatchStages, EachNumberOfCellsInALane) {
  for (const int count : {128, 129, 256, 301, 512, 1000, 1024}) {
    for (const Method method : {Method::sgm, Method::bm}) {
      MatchOptions options = any_options(method);
      options.num_disparities = count;
      options.min_disparity = between(0, 1) * (12 - count);
      check_stages({between(20, 45), 4}, options);
    }
  }
}

TEST_P(MatchStages, DefaultsOnBandsOfRowsAndLongRuns) {
  check_stages({200, 40, 3}, {.num_disparities = 100});
  check_stages({200, 40}, {.num_disparities = 100, .method = Method::bm});
}

TEST_P(MatchStages, TheWidestWindows) {
  for (const Method method : {Method::sgm, Method::bm}) {
    for (const int window : {21, 23, 63})
      check_stages({40, 9}, {.num_disparities = 12, .method = method, .window = window});
  }
}

}  // namespace
}  // namespace subtexel::harness
