// A list, and a batch with a parameter for each image, give what their images give one by one. On a
// GPU they take a number of launches that does not grow with them.
#include <deque>

#include "cpp/filtering.hpp"
#include "cpp/sampling.hpp"

namespace subtexel::harness {
namespace {

using Views = std::span<const ImageView>;

class Lists : public Conformance {
 protected:
  /// Compares all(context, sources, targets) with one(context, source, target, index) for each.
  template <class All, class One>
  void check(const std::vector<Pixels>& images, Shape shape, std::size_t most_launches,
             const All& all, const One& one) {
    std::deque<Placed> memory;
    std::vector<ImageView> sources;
    std::vector<ImageView> targets;
    const bool planar = between(0, 3) == 0;
    for (const Pixels& image : images) {
      const auto placement = [&] { return Placement{between(0, 9), between(0, 3), 0, planar}; };
      sources.push_back(memory.emplace_back(backend(), image, placement()));
      targets.push_back(memory.emplace_back(backend(), Pixels(image.type, shape), placement()));
    }
    if (backend().is_gpu()) backend().take_launches();
    all(backend().context(), sources, targets);
    if (backend().is_gpu()) {
      EXPECT_LE(backend().take_launches().size(), most_launches);
    }
    for (std::size_t index = 0; index < images.size(); ++index) {
      const auto alone = [&](Context& context, const ImageView& input, const ImageView& output) {
        one(context, input, output, index);
      };
      ASSERT_SAME_PIXELS(memory[2 * index + 1].read(),
                         run_on(reference(), images[index], images[index].type, shape, {}, alone))
          << "image " << index;
    }
  }

  std::vector<Pixels> any_images(Type type, int channels, int most) {
    std::vector<Pixels> images;
    while (images.size() < 12)
      images.push_back(noise(type, {between(2, most), between(2, most), channels}));
    return images;
  }
};

INSTANTIATE_TEST_SUITE_P(, Lists, testing::ValuesIn(backend_names()),
                         [](const auto& instance) { return instance.param; });

TEST_P(Lists, Resize) {
  for (int round = 0; round < 48 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    const Type type = round < 32 ? Type::uint8 : one_of(kFilterTypes);
    const Shape shape{between(2, 50), between(2, 40), between(1, 4)};
    ResizeOptions options{.filter = kFilters.at(unsigned(round) % 8),
                          .antialias = round % 3 > 0,
                          .fit = one_of(std::array{Fit::stretch, Fit::cover, Fit::pad}),
                          .fill = 7};
    if (options.filter == Filter::linear || options.filter == Filter::cubic)
      options.match = one_of(std::array{Match::none, Match::opencv, Match::torch});
    if (shape.channels == 4 && type != Type::int16 && round % 2 == 0)
      options.alpha = Alpha::straight;
    std::vector<Pixels> images = any_images(type, shape.channels, 120);
    images[3] = noise(type, shape);
    check(
        images, shape, 8,
        [&](Context& context, Views in, Views out) { resize(context, in, out, options); },
        [&](Context& context, const ImageView& in, const ImageView& out, std::size_t /*index*/) {
          resize(context, in, out, options);
        });
  }
}

// Its precision differs from one axis and image to the next.
TEST_P(Lists, ResizeAsTorchDoes) {
  for (const Filter filter : {Filter::linear, Filter::cubic, Filter::lanczos}) {
    const ResizeOptions options{.filter = filter, .match = Match::torch};
    check(
        any_images(Type::uint8, 3, 300), {between(2, 50), between(2, 40), 3}, 8,
        [&](Context& context, Views in, Views out) { resize(context, in, out, options); },
        [&](Context& context, const ImageView& in, const ImageView& out, std::size_t /*index*/) {
          resize(context, in, out, options);
        });
  }
}

TEST_P(Lists, Rotate) {
  for (int round = 0; round < 20 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    const Shape shape{between(2, 40), between(2, 30), between(1, 4)};
    const WarpOptions options{
        .filter = one_of(kSampleFilters), .border = one_of(kBorders), .fill = 3};
    std::vector<double> degrees(12);
    for (double& angle : degrees) angle = 15 * between(-12, 12);
    check(
        any_images(kFilterTypes.at(unsigned(round) % 5), shape.channels, 50), shape, 1,
        [&](Context& context, Views in, Views out) { rotate(context, in, degrees, out, options); },
        [&](Context& context, const ImageView& in, const ImageView& out, std::size_t index) {
          rotate(context, in, degrees[index], out, options);
        });
  }
}

TEST_P(Lists, SigmasOfABatch) {
  constexpr int kImages = 9;
  for (int round = 0; round < 30 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    const Type type = round % 2 == 0 ? Type::uint8 : one_of(kFilterTypes);
    const Shape shape{between(1, 50), between(1, 40), between(1, 4)};
    GaussianOptions options{.border = one_of(kBorders), .fill = 5};
    if (round % 3 == 0) options.size = Window(2 * between(1, 11) + 1, 2 * between(1, 11) + 1);
    if (shape.channels == 4 && round % 4 == 0) options.alpha = Alpha::straight;
    std::vector<Sigma> sigmas{0, round % 5 == 0 ? 18 : 1.5};
    while (sigmas.size() < kImages) sigmas.emplace_back(0.1 * between(1, 30), 0.1 * between(1, 30));
    // The images lie one above the other.
    const Pixels stack = noise(type, {shape.width, kImages * shape.height, shape.channels});
    const auto blur_stack = [&](Backend& where, const Placements& placements, const auto& blur) {
      const auto split = [&](const ImageView& whole) {
        std::vector<ImageView> images;
        for (int top = 0; top < whole.height(); top += shape.height)
          images.push_back(whole.cropped({0, top, shape.width, top + shape.height}));
        return images;
      };
      return run_on(where, stack, type, stack.shape, placements,
                    [&](Context& context, const ImageView& input, const ImageView& output) {
                      blur(context, split(input), split(output));
                    });
    };
    const Pixels expected = blur_stack(reference(), {}, [&](Context& context, Views in, Views out) {
      copy(context, in[0], out[0]);
      for (std::size_t index = 1; index < kImages; ++index)
        gaussian_blur(context, in[index], sigmas[index], out[index], options);
    });
    EXPECT_SAME_PIXELS(blur_stack(backend(), any_placements(),
                                  [&](Context& context, Views in, Views out) {
                                    if (backend().is_gpu()) backend().take_launches();
                                    gaussian_blur(context, in, sigmas, out, options);
                                    if (!backend().is_gpu()) return;
                                    EXPECT_LE(backend().take_launches().size(), 8);
                                  }),
                       expected);
  }
}

}  // namespace
}  // namespace subtexel::harness
