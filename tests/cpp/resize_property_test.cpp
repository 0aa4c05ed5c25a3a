// Seeded random resizes give the reference's bytes, floats included, in any placement.
#include <set>

#include <fmt/format.h>

#include "cpp/conformance.hpp"

namespace subtexel::harness {
namespace {

struct Case {
  Type type = Type::uint8;
  Shape source;
  int width = 0;
  int height = 0;
  ResizeOptions options = {};
  Placements placements = {};

  [[nodiscard]] std::string describe() const {
    return fmt::format(
        "{} {}x{}x{} to {}x{}, {}, antialias {}, fit {}, alpha {}, linear light {}, match {}, "
        "box {}; from {}; to {}",
        name_of(type), source.width, source.height, source.channels, width, height,
        name_of(options.filter), options.antialias, name_of(options.fit), name_of(options.alpha),
        options.linear_light, name_of(options.match), options.box.has_value(),
        placements.source.describe(), placements.target.describe());
  }
};

class ResizeProperty : public Conformance {
 protected:
  int any_side(int most) { return between(1, one_of(std::array{6, most / 4, most, most})); }

  Case any_case(Type type, int most) {
    return {.type = type,
            .source = {any_side(most), any_side(most), between(1, 4)},
            .width = any_side(most),
            .height = any_side(most),
            .options = {.filter = one_of(kFilters)},
            .placements = any_placements()};
  }

  void check(const Case& resize) {
    const Pixels source = noise(resize.type, resize.source);
    SCOPED_TRACE(resize.describe());
    const Pixels expected =
        resize_on(reference(), source, resize.width, resize.height, resize.options);
    EXPECT_SAME_PIXELS(resize_on(backend(), source, resize.width, resize.height, resize.options,
                                 resize.placements),
                       expected);
    plans_.insert(backend().last_plan());
  }

  bool ran(const std::string& kernel) {
    const std::string start = (backend().is_gpu() ? "gpu resize: " : "cpu resize: ") + kernel;
    return std::ranges::any_of(plans_, [&](const auto& plan) { return plan.starts_with(start); });
  }

  std::string fast_kernel() { return backend().is_gpu() ? "tensor cores" : "fixed point"; }

 private:
  std::set<std::string> plans_;
};

INSTANTIATE_TEST_SUITE_P(, ResizeProperty, testing::ValuesIn(backend_names()),
                         [](const auto& instance) { return instance.param; });

TEST_P(ResizeProperty, Bytes) {
  for (int round = 0; round < 400 && !HasFailure(); ++round) {
    Case resize = any_case(Type::uint8, 200);
    resize.options.antialias = between(0, 3) > 0;
    check(resize);
  }
  for (const auto& kernel : {fast_kernel(), {"fixed point"}, {"floating point"}, {"nearest"}}) {
    EXPECT_TRUE(ran(kernel)) << kernel;
  }
}

TEST_P(ResizeProperty, AlignedRowsAtEveryRatio) {
  for (const int width : {2000, 1040, 720, 480, 336, 240, 160, 112, 64, 32}) {
    for (int channels = 1; channels <= 4; ++channels) {
      const Shape source{960, between(40, 300), channels};
      const int height = std::clamp(source.height * width / source.width, 1, 150);
      for (const Filter filter : {Filter::lanczos, Filter::linear, Filter::area}) {
        check({.source = source,
               .width = width,
               .height = height,
               .options = {.filter = filter, .antialias = filter != Filter::linear}});
      }
    }
  }
  EXPECT_TRUE(ran(fast_kernel()));
}

TEST_P(ResizeProperty, AreaAtEveryAlignment) {
  for (int round = 0; round < 100 && !HasFailure(); ++round) {
    Case resize = any_case(Type::uint8, 60);
    resize.source = {resize.width * between(10, 120) / 10, resize.height * between(10, 120) / 10,
                     one_of(std::array{1, 2, 3, 4, 4})};
    resize.options = {.filter = Filter::area};
    if (resize.source.channels % 2 == 0 && round % 2 == 0) resize.options.alpha = Alpha::straight;
    check(resize);
  }
  EXPECT_TRUE(ran(backend().is_gpu() ? "area" : "floating point"));
}

TEST_P(ResizeProperty, EveryTypeAndOption) {
  for (int round = 0; round < 500 && !HasFailure(); ++round) {
    Case resize = any_case(one_of(kFilterTypes), 100);
    const bool has_brightness = resize.type != Type::int16;
    ResizeOptions& options = resize.options;
    options.antialias = between(0, 3) > 0;
    options.linear_light = has_brightness && between(0, 3) == 0;
    options.fit = one_of(std::array{Fit::stretch, Fit::stretch, Fit::cover, Fit::pad});
    options.fill = 1;
    if (between(0, 9) == 0) resize.source.channels = between(5, 7);
    if (has_brightness && (resize.source.channels == 2 || resize.source.channels == 4)) {
      options.alpha = one_of(std::array{Alpha::none, Alpha::straight});
    }
    if (between(0, 3) == 0) {
      const double width = resize.source.width / 100.0;
      const double height = resize.source.height / 100.0;
      options.box = {width * between(0, 40), height * between(0, 40), width * between(60, 99),
                     height * between(60, 99)};
    }
    check(resize);
  }
  EXPECT_TRUE(ran("floating point"));
}

TEST_P(ResizeProperty, OtherLibraries) {
  for (int round = 0; round < 200 && !HasFailure(); ++round) {
    Case resize = any_case(Type::uint8, 100);
    resize.options.match = one_of(std::array{Match::pillow, Match::opencv, Match::torch});
    resize.options.filter = one_of(std::array{Filter::nearest, Filter::linear, Filter::cubic});
    if (resize.source.channels == 4 && round % 2 == 0) resize.options.alpha = Alpha::straight;
    check(resize);
  }
  EXPECT_TRUE(ran(backend().is_gpu() ? "pairs of taps" : "OpenCV"));
}

TEST_P(ResizeProperty, LongWindows) {
  for (int round = 0; round < 60 && !HasFailure(); ++round) {
    Case resize = any_case(one_of(kTypes), 12);
    const int length = between(300, 6000);
    (round % 2 == 0 ? resize.source.width : resize.source.height) = length;
    if (round % 10 == 0) resize.source = {between(200, 400), between(200, 400), between(1, 4)};
    if (resize.source.channels == 4 && round % 3 == 0) resize.options.alpha = Alpha::straight;
    check(resize);
  }
}

TEST_P(ResizeProperty, ThumbnailsHaveALaunchForEachPass) {
  for (int round = 0; round < 12 && !HasFailure(); ++round) {
    Case resize = any_case(Type::uint8, 40);
    resize.width = round % 3 == 0 ? 32 : resize.width + 16;
    resize.height += 2;
    resize.source = {resize.width * between(11, 13), resize.height * between(11, 13),
                     round % 4 + 1};
    resize.options.filter = Filter::lanczos;
    if (round % 2 == 0) resize.placements = {};
    backend().take_launches();
    check(resize);
    if (backend().is_gpu() && round % 2 == 0) {
      EXPECT_EQ(backend().take_launches().size(), 2) << resize.describe();
    }
  }
}

TEST_P(ResizeProperty, TwoTapsOfFloats) {
  for (int round = 0; round < 120 && !HasFailure(); ++round) {
    Case resize = any_case(one_of(kFilterTypes), 150);
    resize.options = {.filter = Filter::linear, .antialias = false};
    check(resize);
  }
  EXPECT_TRUE(ran(backend().is_gpu() ? "floating point, pairs" : "floating point"));
}

// Every third output lies on a source pixel, and its other tap has no weight.
TEST_P(ResizeProperty, ATapWithoutWeightSpreadsNoInfinity) {
  const Pixels source(Type::float32, {3, 3, 1}, {1, 1, 1, 1, INFINITY, 1, 1, 1, 1});
  const std::vector<double> values =
      resize_on(backend(), source, 9, 9, {.filter = Filter::linear}).values();
  EXPECT_EQ(std::ranges::count(values, INFINITY), 5 * 5);
  EXPECT_EQ(std::ranges::count(values, 1), 9 * 9 - 5 * 5);
}

}  // namespace
}  // namespace subtexel::harness
