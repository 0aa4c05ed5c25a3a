// Each of the matcher's planes against its plain definition.
#include "cpp/pairs.hpp"
#include "cpp/plain_refinement.hpp"
#include "engines/regions/job.hpp"
#include "engines/stereo/matcher.hpp"

namespace subtexel::harness {
namespace {

using namespace stereo;
using plain::Grid;

class MatchStages : public Conformance {
 protected:
  // Blotches with grain and flat bands, in layers of two depths. Some have black corners.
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
    for (Pixels* image : {&pair.left, &pair.right}) {
      const int reach = between(0, 2) == 0 ? between(1, 60) : 0;
      const Point corner{between(0, 1) * (shape.width - 1.0), between(0, 1) * (shape.height - 1.0)};
      for (std::size_t i = 0; i < image->bytes.size(); ++i) {
        const int pixel = static_cast<int>(i) / shape.channels;
        const int y = pixel / shape.width;
        if (std::abs(pixel % shape.width - corner.x) + 2 * std::abs(y - corner.y) < reach)
          image->bytes[i] = 0;
      }
    }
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
    const Placed confidence(backend(), Pixels(Type::uint8, {shape.width, shape.height}),
                            Placement::any(random));
    Pixels mask(Type::uint8, {shape.width, shape.height}, {1});
    const bool is_masked = between(0, 2) == 0;
    for (std::size_t i = 0; is_masked && i < mask.bytes.size(); ++i) mask.bytes[i] = i % 97 > 8;
    const Placed placed_mask(backend(), mask, Placement::any(random));
    using namespace detail;
    ContextState& state = ContextState::of(backend().context());
    const matching::Eye left_eye{batch_of(left), is_masked ? Mask(batch_of(placed_mask)) : Mask()};
    const matching::Matcher matcher(
        state, matching::match_job_for(left_eye, {batch_of(right)}, batch_of(output),
                                       batch_of(confidence), options));
    matcher.run([&](const PixelBits& bits, int most_dropped) {
      run_job(state, SieveJob{bits, false, static_cast<std::uint32_t>(most_dropped)});
    });
    const detail::matching::MatchJob& job = matcher.job();
#define ASSERT_PLANE(plane, expected) \
  ASSERT_EQ(unmirrored(job.plane, shape).values, (expected).values)
    const bool is_sgm = options.method == Method::sgm;
    const int radius = std::max(options.window.value_or(9) / 2, is_sgm ? 1 : 0);
    plain::View views[] = {
        plain::view_of(pair.left, 0, radius),
        plain::view_of(pair.right, static_cast<int>(options.row_offset.value() * 64), radius)};
    for (std::size_t i = 0; i < mask.bytes.size(); ++i) {
      if (mask.bytes[i] == 0) views[0].sight.values[i] = plain::kHidden;
    }
    ASSERT_PLANE(left_levels, views[0].levels);
    ASSERT_PLANE(right_levels, views[1].levels);
    ASSERT_PLANE(left_sight, views[0].sight);
    std::optional<Grid> right_view;
    if (is_sgm && options.quality == Quality::best) {
      const Grid in_mirror = plain::median_of(plain::chosen_from(
          plain::sgm_totals(mirrored(views[1]), mirrored(views[0]), options), options.subpixel));
      ASSERT_PLANE(right_view, in_mirror);
      right_view = mirrored(in_mirror);
    }
    const plain::Volume totals = is_sgm
                                     ? plain::sgm_totals(views[0], views[1], options)
                                     : plain::bm_totals(views[0].levels, views[1].levels, options);
    Grid result = plain::chosen_from(totals, options.subpixel);
    ASSERT_PLANE(chosen, result);
    ASSERT_PLANE(is_unique, plain::unique_in(totals, options.uniqueness));
    const Grid smoothed = plain::median_of(result);
    ASSERT_PLANE(smoothed, smoothed);
    result = plain::checked_from(smoothed, totals, views[0], views[1], right_view, options);
    ASSERT_PLANE(checked, result);
    result = plain::despeckled_from(result, options);
    if (is_sgm && options.subpixel)
      result = plain::polished_from(result, views[0], views[1], options);
    const Grid known = result;
    ASSERT_PLANE(polished, known);
    if (options.fill_holes) result = plain::filled_from(known, smoothed);
    if (options.fill_holes && right_view)
      result = plain::with_mismatches_filled(result, known, views[0], *right_view,
                                             options.min_disparity);
    ASSERT_PLANE(filled, result);
    if (options.quality == Quality::best) result = plain::guided_median_of(result, views[0]);
    ASSERT_PLANE(refined, result);
#undef ASSERT_PLANE
    ASSERT_EQ(plain::channel_of(confidence.read(), 0).values,
              plain::confidence_of(result, known).values);
    const std::vector<double> written = output.read().values();
    for (std::size_t i = 0; i < written.size(); ++i) {
      const int value = mask.bytes[i] == 0 ? plain::kUnknown : result.values[i];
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
            .subpixel = between(0, 3) > 0,
            .row_offset = between(0, 2) == 0 ? between(-100, 100) / 64.0 : 0};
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
  check_stages({120, 36, 3}, {.num_disparities = 24, .quality = Quality::best, .fill_holes = true});
  check_stages({200, 40}, {.num_disparities = 100, .method = Method::bm});
}

TEST_P(MatchStages, TheWindowsWithRulesOfTheirOwn) {
  for (const Method method : {Method::sgm, Method::bm}) {
    for (const int window : {5, 21, 23, 63})
      check_stages({40, 9}, {.num_disparities = 12, .method = method, .window = window});
  }
}

}  // namespace
}  // namespace subtexel::harness
