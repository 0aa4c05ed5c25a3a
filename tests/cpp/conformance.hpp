// The fixture of tests that run once for each back end.
#pragma once

#include <array>
#include <optional>

#include <gmock/gmock.h>

#include "harness/placed.hpp"
#include "harness/platform.hpp"
#include "subtexel/subtexel.hpp"

namespace subtexel::harness {

inline constexpr std::array kTypes{Type::uint8, Type::uint16, Type::float16, Type::float32};
inline constexpr std::array kFilterTypes{Type::uint8, Type::uint16, Type::float16, Type::float32,
                                         Type::int16};
inline constexpr std::array kTensorTypes{Type::uint8, Type::uint16, Type::float16, Type::float32,
                                         Type::bfloat16};
inline constexpr std::array kFormats{Format::gray, Format::rgb, Format::bgr, Format::rgba,
                                     Format::bgra};
inline constexpr std::array kFilters{Filter::nearest,  Filter::area,    Filter::box,
                                     Filter::linear,   Filter::hamming, Filter::cubic,
                                     Filter::mitchell, Filter::lanczos};
inline constexpr std::array kBorders{Border::constant, Border::replicate, Border::reflect,
                                     Border::reflect101, Border::wrap};

struct Placements {
  Placement source = {};
  Placement target = {};
};

/// Runs `operation(context, source, target)` on a back end, over an output that starts as garbage.
template <class Operation>
Pixels run_on(Backend& backend, const Pixels& source, Type type, Shape shape,
              const Placements& placements, const Operation& operation) {
  const Placed input(backend, source, placements.source);
  const Placed output(backend, Pixels(type, shape, {77, 3, 201}), placements.target);
  operation(backend.context(), input.view(), output.view());
  return output.read();
}

inline Pixels resize_on(Backend& backend, const Pixels& source, int width, int height,
                        const ResizeOptions& options = {}, const Placements& placements = {}) {
  return run_on(backend, source, source.type, {width, height, source.shape.channels}, placements,
                [&](Context& context, const ImageView& input, const ImageView& output) {
                  resize(context, input, output, options);
                });
}

inline Pixels convert_on(Backend& backend, const Pixels& source, Type type,
                         const ConvertOptions& options, const Placements& placements = {}) {
  const Shape shape{source.shape.width, source.shape.height, channels_of(options.target)};
  return run_on(backend, source, type, shape, placements,
                [&](Context& context, const ImageView& input, const ImageView& output) {
                  convert(context, input, output, options);
                });
}

class Conformance : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (!Backend::is_present(GetParam())) GTEST_SKIP() << "this machine has no GPU";
    backend_.emplace(GetParam(), 3);
  }

  Backend& backend() { return *backend_; }
  /// What every back end must equal: one thread of the portable code, on packed images.
  Backend& reference() { return reference_; }

  Pixels noise(Type type, Shape shape) { return Pixels::noise(type, shape, random); }

  /// From `least` to `most`, both included.
  int between(int least, int most) {
    return least + static_cast<int>(random() % static_cast<unsigned>(most - least + 1));
  }

  template <class Choices>
  auto one_of(const Choices& choices) {
    return choices[random() % std::size(choices)];
  }

  Placements any_placements() { return {Placement::any(random), Placement::any(random)}; }

  /// On a GPU, the last kernel that was launched has `name` in its type.
  void expect_kernel(const std::string& name) {
    if (!backend().is_gpu()) return;
    const std::vector<std::string> launches = backend().take_launches();
    ASSERT_FALSE(launches.empty());
    EXPECT_THAT(launches.back(), testing::HasSubstr(name));
  }

  std::mt19937 random{20260};

 private:
  std::optional<Backend> backend_;
  Backend reference_{"portable"};
};

/// Matches a callable that throws Error with `code` and a message that holds `text`.
inline auto fails_with(const std::string& text, ErrorCode code = ErrorCode::invalid_argument) {
  using namespace testing;
  return Throws<Error>(
      AllOf(Property(&Error::code, code), Property(&Error::what, HasSubstr(text))));
}

}  // namespace subtexel::harness

/// Declares a suite whose tests run on each back end.
// NOLINTBEGIN(bugprone-macro-parentheses): a class name takes none.
#define CONFORMANCE_SUITE(Suite)                                        \
  class Suite : public Conformance {};                                  \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(backend_names()), \
                           [](const auto& instance) { return instance.param; })
// NOLINTEND(bugprone-macro-parentheses)

#define EXPECT_SAME_PIXELS(...) EXPECT_EQ(difference(__VA_ARGS__), "")
#define ASSERT_SAME_PIXELS(...) ASSERT_EQ(difference(__VA_ARGS__), "")
