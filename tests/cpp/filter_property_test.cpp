// Every back end equals the reference, over shapes, types, borders and placements.
#include "cpp/filtering.hpp"

namespace subtexel::harness {
namespace {

using enum Type;

class FilterProperty : public Conformance {
 protected:
  struct Case {
    Operation operation;
    std::optional<Type> type = {};
  };

  /// Calls make(round, border, fill, channels) for a Case of each type and number of channels.
  template <class Make>
  void check(int rounds, const Make& make) {
    for (int round = 0; round < rounds; ++round) {
      const int channels = 1 + round / 5 % 4 + (round % 29 == 28 ? 4 : 0);
      // Some images have tiles that touch no border, and some have aligned rows.
      const Shape shape = round % 7 == 3 ? Shape{round % 2 + 16 * (44 / channels), 75, channels}
                                         : Shape{between(1, 70), between(1, 40), channels};
      const Pixels image = noise(kFilterTypes.at(unsigned(round) % 5), shape);
      std::vector<double> fill(round % 3 == 0 ? unsigned(channels) : 1);
      for (double& value : fill) value = between(0, 9);
      const Case one = make(round, one_of(kBorders), Fill(fill), channels);
      const Placements placements = round % 4 < 2 ? Placements{} : any_placements();
      ASSERT_SAME_PIXELS(filter_on(backend(), image, one.operation, one.type, placements),
                         filter_on(reference(), image, one.operation, one.type))
          << "round " << round;
    }
  }

  /// Now and then too long for a GPU's tile.
  Window any_window(int round, int most) {
    if (round % 7 != 3 && round % 9 == 4) return {between(1, 9), between(600, 640)};
    if (round % 7 != 3 && round % 9 == 8) return {between(400, 440), between(1, 20)};
    return {between(1, most), between(1, most)};
  }

  static Window odd(Window size) { return {size.width | 1, size.height | 1}; }

  std::vector<float> weights(int count) {
    std::vector<float> values(static_cast<std::size_t>(count));
    for (float& value : values)
      value = static_cast<float>(between(-500, 999)) / 250 / static_cast<float>(count);
    return values;
  }
};

INSTANTIATE_TEST_SUITE_P(, FilterProperty, testing::ValuesIn(backend_names()),
                         [](const auto& instance) { return instance.param; });

TEST_P(FilterProperty, Gaussian) {
  check(100, [&](int round, Border border, const Fill& fill, int channels) {
    const Alpha alpha =
        (channels == 2 || channels == 4) && round % 3 == 1 ? Alpha::straight : Alpha::none;
    const Window size = odd(any_window(round, 33));
    const Sigma sigma{size.width / 4.0, size.height / 5.0};
    return Case{WITH_ARGUMENT(gaussian_blur, sigma, size, border, fill, alpha)};
  });
}

TEST_P(FilterProperty, SmallFloatGaussian) {
  for (int round = 0; round < 20; ++round) {
    const Pixels image = noise(float32, {between(1, 200), between(1, 9), 1 + round % 4});
    const Window size(2 * between(1, 3) + 1, 2 * between(1, 3) + 1);
    const Border border = one_of(kBorders);
    const Operation blur = WITH_ARGUMENT(gaussian_blur, 1.2, size, border);
    ASSERT_SAME_PIXELS(filter_on(backend(), image, blur, {}, any_placements()),
                       filter_on(reference(), image, blur))
        << "round " << round;
  }
}

TEST_P(FilterProperty, Box) {
  check(100, [&](int round, Border border, const Fill& fill, int channels) {
    const Alpha alpha = channels == 2 && round % 5 == 0 ? Alpha::straight : Alpha::none;
    const Window size = round % 20 == 1 ? Window(200) : any_window(round, 40);
    return Case{WITH_ARGUMENT(box_blur, size, border, fill, alpha)};
  });
}

TEST_P(FilterProperty, ErodeAndDilate) {
  check(100, [&](int round, Border border, const Fill& fill, int /*channels*/) {
    const Window size = any_window(round, 24);
    return Case{round % 2 == 0 ? WITH_ARGUMENT(erode, size, border, fill)
                               : WITH_ARGUMENT(dilate, size, border, fill)};
  });
}

TEST_P(FilterProperty, SmallSquaresOfBytes) {
  for (int round = 0; round < 64; ++round) {
    const Pixels image = noise(uint8, {between(1, 300), between(1, 40), 1 + round / 4 % 4});
    const Window size(3 + round % 4 * 2);
    const Border border = one_of(kBorders);
    const Operation rank = round >= 48      ? WITH_ARGUMENT(median, 9, border, 80)
                           : round % 3 == 0 ? WITH_ARGUMENT(erode, size, border, 80)
                                            : WITH_ARGUMENT(dilate, size, border, 200);
    ASSERT_SAME_PIXELS(filter_on(backend(), image, rank, {}, any_placements()),
                       filter_on(reference(), image, rank))
        << "round " << round;
  }
}

TEST_P(FilterProperty, Median) {
  check(100, [&](int round, Border border, const Fill& fill, int /*channels*/) {
    const bool small = round < 60 || round % 7 == 3;
    const Window size = small ? Window(3 + round % 3 * 2) : odd({between(1, 11), between(1, 9)});
    return Case{WITH_ARGUMENT(median, size, border, fill)};
  });
}

TEST_P(FilterProperty, Sobel) {
  check(140, [&](int round, Border border, const Fill& fill, int /*channels*/) {
    const SobelOptions options{static_cast<Gradient>(between(0, 2)), 3 + round % 3 * 2, border,
                               fill};
    const Type usual = sobel_type(kFilterTypes.at(unsigned(round) % 5), options.size);
    return Case{sobel_with(options), round < 90 ? usual : one_of(kFilterTypes)};
  });
}

TEST_P(FilterProperty, Correlate) {
  check(60, [&](int round, Border border, const Fill& fill, int /*channels*/) {
    const Window size =
        round % 11 == 5 && round % 7 != 3 ? Window(29, 30) : Window(between(1, 8), between(1, 18));
    return Case{correlate_with(weights(size.width * size.height), size, {border, fill}),
                one_of(kFilterTypes)};
  });
}

TEST_P(FilterProperty, CorrelateSeparable) {
  check(80, [&](int round, Border border, const Fill& fill, int /*channels*/) {
    const Window size = any_window(round, 20);
    return Case{separable_with(weights(size.width), weights(size.height), {border, fill}),
                one_of(kFilterTypes)};
  });
}

TEST_P(FilterProperty, Integral) {
  for (int round = 0; round < 60; ++round) {
    const Pixels image = noise(kFilterTypes.at(unsigned(round) % 5),
                               {between(1, round % 7 == 0 ? 1200 : 99),
                                between(1, round % 7 == 1 ? 600 : 70), 1 + round / 5 % 6});
    const Type wide = integral_type(image.type);
    const Type type = wide == int64 ? one_of(std::array{int32, int64, float32, float64})
                                    : one_of(std::array{float32, float64});
    ASSERT_SAME_PIXELS(integral_on(backend(), image, type, any_placements()),
                       integral_on(reference(), image, type))
        << "round " << round;
  }
}

}  // namespace
}  // namespace subtexel::harness
