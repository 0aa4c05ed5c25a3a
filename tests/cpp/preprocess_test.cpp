#include <cmath>
#include <cstring>

#include <fmt/format.h>

#include "base/store.hpp"
#include "cpp/frames.hpp"

namespace subtexel::harness {
namespace {

using enum Format;
using enum Type;

struct Picture {
  Planes planes;
  Shape size;
};

Pixels normalised(const Pixels& image, Type type, const PreprocessOptions& options) {
  const float white = image.type == uint8 ? 255.0F : (image.type == uint16 ? 65535.0F : 1.0F);
  std::vector<double> values = image.values();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t c = i % static_cast<unsigned>(image.shape.channels);
    values[i] = (static_cast<float>(values[i]) / white - static_cast<float>(options.mean[c])) /
                static_cast<float>(options.std[c]);
  }
  return {type, image.shape, values};
}

// The steps one by one.
Pixels stepwise(Backend& host, const Picture& picture, std::size_t index, Type type, Shape shape,
                const PreprocessOptions& options) {
  const Type own = picture.planes[0].type;
  const Pixels converted = convert_frame_on(
      host, picture.planes, own, {{picture.size.width, picture.size.height, shape.channels}},
      {options.source, options.target, {}, options.matrix, options.range})[0];
  const Pixels resized =
      resize_on(host, converted, shape.width, shape.height,
                {.filter = options.filter,
                 .antialias = options.antialias,
                 .crop = options.crops.empty() ? std::nullopt : options.crops[index],
                 .fit = options.fit,
                 .fill = options.fill,
                 .match = options.match});
  Pixels flipped = resized;
  if (!options.flips.empty() && options.flips[index])
    copy(host.context(), resized.view().flipped_horizontally(), flipped.view());
  if (type != uint8 && type != uint16) return normalised(flipped, type, options);
  return convert_on(host, flipped, type, {options.target, options.target});
}

class Preprocess : public Conformance {
 protected:
  Picture picture(Type type, Format format, int width, int height) {
    return {noise_planes(type, plane_shapes(format, width, height, false), random),
            {width, height}};
  }

  PreprocessOptions normalising(Format source, Format target) {
    PreprocessOptions options{.source = source, .target = target};
    for (int c = 0; c < channels_of(target); ++c) {
      options.mean.push_back(between(0, 999) / 1e3);
      options.std.push_back(between(100, 999) / 1e3);
    }
    return options;
  }

  void expect_steps(const std::vector<Picture>& pictures, Type type, Shape size,
                    const PreprocessOptions& options, const Placements& placements) {
    const Shape shape{size.width, size.height, channels_of(options.target)};
    std::deque<PlacedFrame> inputs;
    std::deque<Placed> outputs;
    std::vector<Frame> frames;
    std::vector<ImageView> targets;
    for (const Picture& each : pictures) {
      frames.push_back(inputs.emplace_back(backend(), each.planes, placements.source).frame());
      targets.push_back(outputs.emplace_back(backend(), noise(type, shape), placements.target));
    }
    preprocess(backend().context(), frames, targets, options);
    for (std::size_t i = 0; i < pictures.size(); ++i) {
      ASSERT_SAME_PIXELS(outputs[i].read(),
                         stepwise(reference(), pictures[i], i, type, shape, options))
          << fmt::format("image {} of {}: {} {} {}x{} to {} {} {}x{}; {}, {}, {}; from {}; to {}",
                         i, pictures.size(), name_of(pictures[i].planes[0].type),
                         name_of(options.source), pictures[i].size.width, pictures[i].size.height,
                         name_of(type), name_of(options.target), size.width, size.height,
                         name_of(options.filter), name_of(options.match), name_of(options.fit),
                         placements.source.describe(), placements.target.describe());
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, Preprocess, testing::ValuesIn(backend_names()),
                         [](const auto& instance) { return instance.param; });

TEST_P(Preprocess, EqualsItsStepsOneByOne) {
  for (int round = 0; round < 240 && !HasFailure(); ++round) {
    PreprocessOptions options =
        normalising(Format(between(0, round % 2 == 0 ? 4 : 11)), one_of(kFormats));
    options.filter = one_of(kFilters);
    options.antialias = round % 7 != 0;
    if (round % 5 == 0) {
      options.match = round % 10 == 0 ? Match::opencv : Match::torch;
      options.filter = round % 20 == 0 ? Filter::area : Filter::linear;
    }
    options.fit = one_of(std::array{Fit::stretch, Fit::cover, Fit::pad});
    options.fill = 1;
    const Type own = is_yuv(options.source) || round % 4 != 0 ? uint8 : one_of(kTypes);
    std::vector<Picture> pictures;
    for (int count = between(1, 3); count > 0; --count) {
      const Shape size = pictures.empty() || round % 3 != 0 ? Shape{between(2, 70), between(2, 60)}
                                                            : pictures[0].size;
      pictures.push_back(picture(own, options.source, size.width, size.height));
      const Rect crop{between(0, size.width / 2 - 1), between(0, size.height / 2 - 1),
                      between(size.width / 2, size.width), between(size.height / 2, size.height)};
      options.crops.push_back(between(0, 2) == 0 ? std::optional(crop) : std::nullopt);
      options.flips.push_back(between(0, 1) == 0);
    }
    expect_steps(pictures, one_of(kTensorTypes), {between(1, 45), between(1, 30)}, options,
                 any_placements());
  }
}

TEST_P(Preprocess, ImagesOfOneSizeTakeTheTensorCoresWhereverTheyLie) {
  for (const auto& [source, target] :
       {std::pair{bgr, rgb}, {rgba, bgr}, {bgra, rgba}, {gray, gray}}) {
    for (const bool planar : {false, true}) {
      PreprocessOptions options = normalising(source, target);
      options.flips = {true, false, true};
      const auto next = [&, format = source] { return picture(uint8, format, 192, 90); };
      const std::vector pictures{next(), next(), next()};
      expect_steps(pictures, planar ? float16 : float32, {50, 41}, options,
                   {{.offset = planar ? 0 : 3, .planar = planar}, {.planar = true}});
      expect_kernel("TensorResize");
    }
  }
}

TEST_P(Preprocess, EvenlySpacedImagesEqualAList) {
  for (const Format format : {rgb, nv12}) {
    const Shape one = plane_shapes(format, 64, 48, false)[0];
    const Placed stack(backend(), noise(uint8, {one.width, 3 * one.height, one.channels}));
    const Placed together(backend(), {float32, {20, 60, 3}}, {.planar = true});
    const Placed apart(backend(), {float32, {20, 60, 3}});
    PreprocessOptions options = normalising(format, bgr);
    options.fit = Fit::pad;
    std::vector<ImageView> sources;
    std::vector<ImageView> targets;
    for (int i = 0; i < 3; ++i) {
      const Rect rows{0, 20 * i, 20, 20 * i + 20};
      sources.push_back(stack.view().cropped({0, i * one.height, one.width, (i + 1) * one.height}));
      targets.push_back(together.view().cropped(rows));
      preprocess(backend().context(), std::array{sources.back()},
                 std::array{apart.view().cropped(rows)}, options);
    }
    preprocess(backend().context(), sources, targets, options);
    EXPECT_SAME_PIXELS(together.read(), apart.read());
  }
}

TEST_P(Preprocess, LongWindowsTallImagesAndManyStrips) {
  for (const auto& [source, filter] :
       {std::pair{rgb, Filter::cubic}, {nv12, Filter::lanczos}, {bayer_gbrg, Filter::area}}) {
    PreprocessOptions options = normalising(source, rgb);
    options.filter = filter;
    options.flips = {true, false};
    expect_steps({picture(uint8, source, 4, 700), picture(uint8, source, 300, 20)}, float32, {3, 9},
                 options, {});
    expect_steps({picture(uint8, source, 10, 420), picture(uint8, source, 12, 100)}, uint8,
                 {7, 290}, options, {});
  }
}

TEST(Normalisation, DividesExactly) {
  std::mt19937 random(7);
  for (int round = 0; round < 3000; ++round) {
    const float mean = std::uniform_real_distribution<float>(-1, 1)(random);
    const float deviation = std::exp2(std::uniform_real_distribution<float>(-12, 12)(random));
    const detail::Store::Channel normalisation{mean, detail::KnownDivisor::of(deviation)};
    for (int level = 0; level < 256; ++level) {
      const auto deep = static_cast<std::uint16_t>(256 * round + level);
      ASSERT_EQ(normalisation.normalised(static_cast<std::uint8_t>(level)),
                (static_cast<float>(level) / 255 - mean) / deviation);
      ASSERT_EQ(normalisation.normalised(deep),
                (static_cast<float>(deep) / 65535 - mean) / deviation);
    }
  }
}

TEST_P(Preprocess, Bfloat16IsTheRoundedFloat) {
  const Placed source(backend(),
                      {float32, {4, 1}, {1 + 0x1p-8, 1 + 0x3p-8, -2, 0x1p-8 + 0x1.01p0}});
  const Placed target(backend(), {uint16, {4, 1}});
  const ImageView view = ImageView::interleaved(target.view().data(), bfloat16, {4, 1});
  preprocess(backend().context(), std::array{source.view()}, std::array{view},
             {.source = gray, .target = gray});
  EXPECT_THAT(target.read().values(), testing::ElementsAre(0x3F80, 0x3F82, 0xC000, 0x3F81));
}

TEST_P(Preprocess, EveryTypeIsFlippedAndInterleaved) {
  for (const Type type : kTensorTypes) {
    for (const bool planar : {false, true}) {
      PreprocessOptions options = normalising(rgb, rgb);
      options.flips = {true, false};
      expect_steps({picture(uint8, rgb, 40, 30), picture(uint8, rgb, 40, 30)}, type, {21, 9},
                   options, {.target = {.offset = 1, .planar = planar}});
    }
  }
}

TEST_P(Preprocess, ABadImageIsNamedAndNothingIsWritten) {
  const Placed good(backend(), noise(uint8, {9, 9, 3}));
  const Placed grey(backend(), noise(uint8, {9, 9}));
  const Pixels blank(float32, {4, 4, 3});
  const Placed first(backend(), blank);
  const Placed second(backend(), blank);
  const auto run = [&](const Placed& other, const PreprocessOptions& options) {
    return [&, options] {
      preprocess(backend().context(), std::array{good.view(), other.view()},
                 std::array{first.view(), second.view()}, options);
    };
  };
  EXPECT_THAT(run(grey, {}), fails_with("image 1: source='rgb' has 3 channels"));
  EXPECT_THAT(run(good, {.crops = {std::nullopt, Rect{0, 0, 10, 9}}}),
              fails_with("image 1: crop="));
  EXPECT_THAT(run(good, {.std = {0}}), fails_with("std=0 is out of range"));
  EXPECT_SAME_PIXELS(first.read(), blank);
}

TEST_P(Preprocess, OverlapIsRefusedForEverySourceFormat) {
  const Placed image(backend(), noise(Type::uint8, {8, 6, 3}));
  const std::span both(&image.view(), 1);
  for (const Format format : {Format::rgb, Format::hsv, Format::lab}) {
    EXPECT_THAT([&] { preprocess(backend().context(), both, both, {.source = format}); },
                fails_with("overlaps an input"));
  }
}

}  // namespace
}  // namespace subtexel::harness
