// Encoding on a device gives the whole file that libjpeg gives on the host.
#include <unistd.h>

#include <deque>

#include <fmt/format.h>

#include "files/jpeg_files.hpp"

namespace subtexel::harness {
namespace {

FILE_SUITE(JpegEncode);

constexpr std::array kSubsamplings{Subsampling::yuv444, Subsampling::yuv422, Subsampling::yuv420};

TEST_P(JpegEncode, AnySizeStridesQualityAndSubsampling) {
  for (int round = 0; round < 6; ++round) {
    std::deque<Placed> placed;
    std::vector<ImageView> images;
    std::vector<WriteOptions> options;
    std::vector<Bytes> expected;
    const std::array qualities{between(1, 100), round % 2 == 0 ? 100 : 1};
    for (int index = 0; index < 14; ++index) {
      const int longest = one_of(std::array{9, 40, 200});
      const Shape shape{between(1, longest), between(1, longest), index % 5 == 0 ? 1 : 3};
      const Pixels pixels = picture(shape, one_of(std::array{0, 6, 255}), random);
      const Subsampling subsampling = one_of(kSubsamplings);
      const int quality = one_of(qualities);
      images.push_back(placed.emplace_back(backend(), pixels, Placement::any(random)));
      options.push_back({.quality = quality, .subsampling = subsampling});
      const Factors luma{subsampling == Subsampling::yuv444 ? 1 : 2,
                         subsampling == Subsampling::yuv420 ? 2 : 1};
      expected.push_back(
          jpeg_of(pixels, {.quality = quality, .luma = shape.channels == 1 ? Factors{} : luma}));
    }
    const std::vector<Bytes> files = encode(backend().context(), images, "jpeg", options);
    for (std::size_t index = 0; index < files.size(); ++index)
      ASSERT_TRUE(files[index] == expected[index]) << "round " << round << ", image " << index;
    expect_kernel("StuffRun");
  }
}

// The last run of 64 flat grey blocks has fewer bits than the byte that the run before it began.
TEST_P(JpegEncode, RunsMeetAtEveryBit) {
  for (int level = 0; level < 256; level += 15) {
    const Pixels pixels(Type::uint8, {8, 8 * 64, 1},
                        {128.0 + (level - 128) / (level % 4 * 9 + 1.0)});
    EXPECT_TRUE(encode(backend().context(), Placed(backend(), pixels), "jpg") ==
                jpeg_of(pixels, {.quality = 90, .luma = {}}))
        << level;
  }
}

TEST_P(JpegEncode, OtherTypesAlphaMetadataAndFormatsGiveTheHostsFiles) {
  const WriteOptions options{
      .metadata = read_metadata(jpeg_of(picture({8, 8, 3}, 0, random), {.orientation = 6})),
      .background = 0};
  for (const char* format : {"jpeg", "png", ".TIF", "webp", "pnm", "pfm"}) {
    for (const Type type : kTypes) {
      const Pixels pixels = noise(type, {between(1, 30), between(1, 30), between(1, 4)});
      EXPECT_TRUE(encode(backend().context(), Placed(backend(), pixels), format, options) ==
                  encode(reference().context(), pixels.view(), format, options))
          << format << " " << name_of(type);
    }
  }
}

TEST_P(JpegEncode, AFileThatCannotBeWrittenSpoilsNoOther) {
  const std::filesystem::path good =
      std::filesystem::path(testing::TempDir()) / fmt::format("subtexel-{}.jpg", getpid());
  const Placed image(backend(), picture({20, 20, 3}, 5, random));
  const std::vector<std::filesystem::path> paths{"/no/such/folder/a.jpg", good, "a.unknown"};
  const std::vector<ImageView> images(3, image);
  EXPECT_THAT([&] { write(backend().context(), paths, images); }, fails_with("'a.unknown'"));
  EXPECT_FALSE(std::filesystem::exists(good));
  std::vector<std::size_t> failed;
  write(backend().context(), paths, images, {},
        [&](std::size_t index, const Error&) { failed.push_back(index); });
  EXPECT_THAT(failed, testing::ElementsAre(0, 2));
  EXPECT_EQ(read_metadata(good).shape, (Shape{20, 20, 3}));
  std::filesystem::remove(good);
}

}  // namespace
}  // namespace subtexel::harness
