// augment() gives the same bytes everywhere. tests/python holds those to Pillow's.
#include <deque>

#include "cpp/operations.hpp"
#include "subtexel/detail/spellings.hpp"

namespace subtexel::harness {
namespace {

using Steps = std::vector<Step>;

class Augment : public Conformance {
 protected:
  Step any_step(StepKind kind) {
    const auto part = [&](int least, int most) { return between(least, most) / 100.0; };
    Step step{kind, part(0, 250)};
    if (kind == StepKind::hue) step.amount = part(-50, 50);
    if (kind == StepKind::posterize) step.amount = between(0, 8);
    if (kind == StepKind::solarize) step.amount = between(0, 256);
    const double shear = between(0, 2) == 0 ? 0 : 1;
    step.coefficients = {part(50, 150),         shear * part(-50, 50), part(-900, 900),
                         shear * part(-50, 50), part(50, 150),         part(-900, 900)};
    step.filter = one_of(std::array{Filter::nearest, Filter::linear, Filter::cubic});
    step.fill = between(0, 255);
    return step;
  }

  Steps any_steps(int most) {
    Steps steps;
    for (int count = between(0, most); count > 0; --count)
      steps.push_back(any_step(one_of(detail::kEnumerators<StepKind>)));
    return steps;
  }

  static Pixels augment_on(Backend& backend, const Pixels& source, const Steps& steps,
                           const Placements& placements = {}) {
    return run_on(backend, source, source.type, source.shape, placements,
                  [&](Context& context, const ImageView& input, const ImageView& output) {
                    augment(context, input, output, steps);
                  });
  }
};
INSTANTIATE_TEST_SUITE_P(, Augment, testing::ValuesIn(backend_names()),
                         [](const auto& instance) { return instance.param; });

TEST_P(Augment, EachStepAtAnySizeAndPlacement) {
  for (const StepKind kind : detail::kEnumerators<StepKind>) {
    for (const auto& [width, height] :
         {std::pair(4, 4), std::pair(40, 90), std::pair(700, 30), std::pair(9000, 3)}) {
      const Shape shape{between(1, width), between(1, height), between(0, 2) == 0 ? 1 : 3};
      // Narrower levels give autocontrast something to do.
      const Pixels source =
          augment_on(reference(), noise(Type::uint8, shape), {{StepKind::contrast, 0.7}});
      const Steps steps{any_step(kind)};
      ASSERT_SAME_PIXELS(augment_on(backend(), source, steps, any_placements()),
                         augment_on(reference(), source, steps))
          << name_of(kind) << " " << shape.width << "x" << shape.height;
    }
  }
}

TEST_P(Augment, EachImageOfAListGetsItsOwnStepsOneByOne) {
  for (int round = 0; round < 3; ++round) {
    std::deque<Placed> placed;
    std::vector<ImageView> sources;
    std::vector<ImageView> targets;
    std::vector<Steps> steps;
    std::vector<Pixels> expected;
    for (int index = 0; index < 10; ++index) {
      Pixels pixels = noise(Type::uint8, {between(1, 80), between(1, 80), index == 3 ? 1 : 3});
      sources.push_back(placed.emplace_back(backend(), pixels, Placement::any(random)));
      targets.push_back(placed.emplace_back(backend(), pixels, Placement::any(random)));
      for (const Step& step : steps.emplace_back(any_steps(4)))
        pixels = augment_on(reference(), pixels, {step});
      expected.push_back(pixels);
    }
    augment(backend().context(), sources, round == 2 ? sources : targets, steps);
    for (std::size_t index = 0; index < expected.size(); ++index)
      ASSERT_SAME_PIXELS(placed[2 * index + (round == 2 ? 0 : 1)].read(), expected[index]) << index;
  }
}

// All pixels fall into one bin, and there are enough of them for the largest tiles.
TEST_P(Augment, AFlatBatchOverflowsNoCount) {
  const bool is_real_gpu = GetParam() == "cuda";
  const Pixels flat(Type::uint8, {1024, is_real_gpu ? 16384 : 512, 3}, {255, 200, 255});
  const Pixels result =
      run_on(backend(), flat, flat.type, flat.shape, {},
             [](Context& context, const ImageView& from, const ImageView& to) {
               const std::vector<Steps> steps{{{StepKind::equalize}, {StepKind::contrast, 0}}};
               augment(context, slices(from, 2), slices(to, 2), steps);
             });
  EXPECT_SAME_PIXELS(result, Pixels(Type::uint8, flat.shape, {223}));
}

TEST_P(Augment, LaunchesDoNotGrowWithTheBatch) {
  if (!backend().is_gpu()) GTEST_SKIP() << "only a GPU has launches";
  const auto launches_for = [&](int count) {
    const Placed source(backend(), noise(Type::uint8, {8, 8 * count, 3}));
    const Placed target(backend(), noise(Type::uint8, {8, 8 * count, 3}));
    std::vector<Steps> steps;
    for (std::size_t index = 0; std::ssize(steps) < count; ++index) {
      const auto& kinds = detail::kEnumerators<StepKind>;
      steps.push_back({any_step(kinds[index % kinds.size()]), any_step(StepKind::hue)});
    }
    backend().take_launches();
    augment(backend().context(), slices(source, count), slices(target, count), steps);
    return backend().take_launches().size();
  };
  EXPECT_EQ(launches_for(56), launches_for(14));
}

TEST_P(Augment, BadStepsAndImagesAreNamed) {
  const Pixels image = noise(Type::uint8, {4, 4, 3});
  const auto taking = [&](const Step& step) {
    return [&, step] { augment_on(backend(), image, {{StepKind::invert}, step}); };
  };
  EXPECT_THAT(taking({StepKind::hue, 0.6}),
              fails_with("step 1 of image 0: hue has the amount 0.6"));
  EXPECT_THAT(taking({StepKind::contrast, NAN}), fails_with("contrast has the amount nan"));
  EXPECT_THAT(taking({StepKind::posterize, 2.5}), fails_with("whole number"));
  EXPECT_THAT(taking({StepKind::affine, 0, {1, 1, 4e4, 0, 1, 0}}), fails_with("past 32768"));
  EXPECT_THAT(taking({.kind = StepKind::affine, .filter = Filter::box}), fails_with("'box'"));
  EXPECT_THAT(
      [&] {
        augment_on(backend(), noise(Type::uint8, {4, 4, 4}), {});
      },
      fails_with("grey or RGB"));
  EXPECT_THAT(
      [&] {
        augment_on(backend(), noise(Type::uint16, {4, 4, 3}), {});
      },
      fails_with("uint16", ErrorCode::unsupported_type));
}

}  // namespace
}  // namespace subtexel::harness
