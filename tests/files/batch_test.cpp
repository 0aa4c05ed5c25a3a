// Groups of files, their errors, and preprocess() straight from them.
#include <fmt/format.h>

#include "files/jpeg_files.hpp"
#include "io/batch_reader.hpp"

namespace subtexel::harness {
namespace {

using testing::ElementsAre;

FILE_SUITE(FileBatch);

/// The results, one below the other.
template <class Run>
Pixels preprocessed(Backend& backend, Shape shape, std::size_t count, const Run& run) {
  const Placed output(
      backend,
      Pixels(Type::float32, {shape.width, shape.height * int(count), shape.channels}, {77}));
  std::vector<ImageView> targets;
  for (int top = 0; targets.size() < count; top += shape.height)
    targets.push_back(output.view().cropped({0, top, shape.width, top + shape.height}));
  run(backend.context(), targets);
  return output.read();
}

TEST_P(FileBatch, PreprocessOfFilesEqualsThatOfTheirWholeImages) {
  for (int round = 0; round < 9; ++round) {
    PreprocessOptions options{
        .filter = one_of(kFilters), .target = one_of(kFormats), .mean = {0.5}};
    if (round % 3 == 1) options.shorter_side = between(20, 60);
    if (round % 3 == 2) options.fit = Fit::cover;
    std::vector<Bytes> files;
    std::vector<Image> images;
    for (int index = 0; index < 6; ++index) {
      JpegKind kind = JpegKind::any(random);
      kind.orientation = between(1, 8);
      kind.progressive = index == 5;
      files.push_back(jpeg_of(
          picture({between(30, 200), between(30, 200), index == 4 ? 1 : 3}, 20, random), kind));
      const Shape shape =
          images.emplace_back(read(files.back(), {.target = options.target})).view().shape();
      const int left = between(0, shape.width - 1);
      const int top = between(0, shape.height - 1);
      if (round % 2 == 0)
        options.crops.emplace_back(
            Rect{left, top, between(left + 1, shape.width), between(top + 1, shape.height)});
      options.flips.push_back(between(0, 1) == 1);
    }
    const Shape shape{between(4, 24), between(4, 24), channels_of(options.target)};
    const Pixels actual =
        preprocessed(backend(), shape, files.size(), [&](Context& context, const auto& targets) {
          preprocess(context, sources_of(files), targets, options);
        });
    options.source = options.target;
    const Pixels expected =
        preprocessed(reference(), shape, files.size(), [&](Context& context, const auto& targets) {
          preprocess(context, std::vector<ImageView>(images.begin(), images.end()), targets,
                     options);
        });
    ASSERT_SAME_PIXELS(actual, expected) << "round " << round;
  }
}

TEST_P(FileBatch, AFileThatFailsGivesTheFillAndSpoilsNoOther) {
  const Bytes sound = jpeg_of(Pixels(Type::uint8, {40, 40, 3}, {255}));
  const Bytes cut(sound.begin(), sound.end() - 20);
  const std::vector<FileSource> sources{std::span(cut), std::span(sound), "/no/such/file.jpg"};
  std::vector<std::string> errors;
  const Pixels result =
      preprocessed(backend(), {1, 1, 3}, 3, [&](Context& context, const auto& targets) {
        preprocess(context, sources, targets, {.fill = {0, 255, 0}, .mean = {0.5}}, {},
                   [&](std::size_t index, const Error& error) {
                     errors.push_back(fmt::format("{} {}", index, error.what()));
                   });
        EXPECT_THAT([&] { preprocess(context, sources, targets); },
                    fails_with("sources[0]: the JPEG data is cut short", ErrorCode::file));
      });
  EXPECT_THAT(result.values(), ElementsAre(-0.5, 0.5, -0.5, 0.5, 0.5, 0.5, -0.5, 0.5, -0.5));
  EXPECT_THAT(errors, ElementsAre("0 cannot read sources[0]: the JPEG data is cut short; "
                                  "damaged=\"recover\" (--damaged recover) reads what is left",
                                  "2 cannot read '/no/such/file.jpg': No such file or directory"));
}

TEST_P(FileBatch, WritingEarlyMendsTheFilesThatTheGpuRefuses) {
  const Bytes sound = jpeg_of(picture({40, 40, 3}, 20, random));
  std::vector<Bytes> files(40, sound);
  for (Bytes& file : std::span(files).subspan(1))
    *(file.end() - between(3, 400)) ^= std::byte(1 << between(0, 7));
  const PreprocessOptions options{.fill = 9};
  const auto on = [&](Backend& where) {
    return preprocessed(where, {7, 7, 3}, files.size(), [&](Context& context, const auto& targets) {
      const detail::OptionsFramer framer(detail::ContextState::of(context), files.size(), targets,
                                         options);
      io::preprocess_files(
          context, sources_of(files), framer, {options, Type::uint8, Type::float32},
          {.target = Format::rgb, .type = Type::uint8}, [](std::size_t, const io::Failure&) {},
          &where != &reference());
    });
  };
  const std::int64_t on_cpu = decode_counts().on_cpu;
  EXPECT_SAME_PIXELS(on(backend()), on(reference()));
  EXPECT_EQ(decode_counts().on_cpu > on_cpu, backend().is_gpu());
}

TEST_P(FileBatch, ManyFilesComeInBoundedGroupsAndInOrder) {
  constexpr std::size_t kFiles = 1100;
  // A plain grey block decodes exactly. Most files here are empty, which keeps the test quick.
  std::vector<Bytes> files(kFiles);
  for (std::size_t index = 0; index < kFiles; index += 50)
    files[index] = jpeg_of(Pixels(Type::uint8, {1, 1}, {double(index) / 5}), {.quality = 100});
  std::size_t next = 0;
  std::size_t failures = 0;
  read_in_groups(
      backend().context(), sources_of(files),
      [&](std::size_t first, std::span<const std::optional<ImageView>> images) {
        EXPECT_EQ(first, next);
        EXPECT_LE(images.size(), 512U);
        for (const std::optional<ImageView>& image : images) {
          ASSERT_EQ(image.has_value(), next % 50 == 0);
          if (image) {
            EXPECT_THAT(downloaded(backend().context(), *image).values(), ElementsAre(next / 5));
          }
          ++next;
        }
      },
      {}, [&](std::size_t, const Error&) { ++failures; });
  EXPECT_EQ(next, kFiles);
  EXPECT_EQ(failures, kFiles - 22);
}

TEST_P(FileBatch, GroupsShrinkToFitTheMemoryBudget) {
  const std::vector<Bytes> files(
      24, jpeg_of(picture({128, 96, 3}, 9, random), {.quality = 100, .luma = {1, 1}}));
  const auto on = [&](Backend& where) {
    return preprocessed(where, {16, 12, 3}, files.size(), [&](Context& context, auto& targets) {
      preprocess(context, sources_of(files), targets);
    });
  };
  backend().context().set_memory_budget(2 << 20);
  EXPECT_SAME_PIXELS(on(backend()), on(reference()));
}

TEST_P(FileBatch, BadArgumentsAreNotBlamedOnAFile) {
  const std::vector<Bytes> files(2, jpeg_of(picture({20, 10, 3}, 0, random)));
  const OnError ignore = [](std::size_t, const Error&) {};
  EXPECT_THAT(
      [&] { read_batch(backend().context(), sources_of(files), {.target = Format::nv12}, ignore); },
      fails_with("target='nv12'"));
  preprocessed(backend(), {4, 4, 3}, 2, [&](Context& context, const auto& targets) {
    EXPECT_THAT(
        [&] {
          preprocess(context, sources_of(files), targets,
                     {.crops = {std::nullopt, Rect{0, 0, 21, 5}}}, {}, ignore);
        },
        fails_with("image 1"));
  });
}

TEST_P(FileBatch, AGraphCannotReadOrWriteFiles) {
  if (!backend().is_gpu()) GTEST_SKIP() << "graphs are a GPU's";
  Context& context = backend().context();
  const Bytes file = jpeg_of(picture({8, 8, 3}, 0, random));
  const Image image = read(context, std::span(file));
  context.synchronize();
  const auto stream = create_stream();
  context.set_stream(stream.get());
  capture_graph(stream.get(), [&] {
    EXPECT_THAT([&] { read(context, std::span(file)); }, fails_with("graph", ErrorCode::device));
    EXPECT_THAT([&] { encode(context, image, "jpeg"); }, fails_with("graph", ErrorCode::device));
  });
  context.set_stream(nullptr);
}

}  // namespace
}  // namespace subtexel::harness
