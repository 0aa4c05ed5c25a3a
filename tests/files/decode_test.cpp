// Reading onto a device gives the pixels of libjpeg on the host, or its error.
#include <cstdlib>

#include <fmt/format.h>

#include "files/jpeg_files.hpp"
#include "io/decode.hpp"

namespace subtexel::harness {
namespace {

FILE_SUITE(JpegDecode);

constexpr int kStartOfFrame = 0xC0;
constexpr int kHuffmanTables = 0xC4;
constexpr int kFirstRestart = 0xD0;
constexpr int kStartOfScan = 0xDA;
constexpr int kQuantisationTables = 0xDB;

/// SUBTEXEL_JPEG_ROUNDS makes the random tests that many times as long.
int rounds() {
  const char* asked = std::getenv("SUBTEXEL_JPEG_ROUNDS");
  return asked == nullptr ? 1 : std::stoi(asked);
}

Bytes inserted(Bytes file, std::size_t offset, std::initializer_list<int> bytes) {
  for (const int byte : bytes)
    file.insert(file.begin() + static_cast<std::ptrdiff_t>(offset++), static_cast<std::byte>(byte));
  return file;
}

TEST_P(JpegDecode, AnySizeSamplingTablesRestartsAndDraft) {
  for (int round = 0; round < 8 * rounds(); ++round) {
    std::vector<Bytes> files;
    std::string kinds;
    for (int index = 0; index < 12; ++index) {
      const int longest = one_of(std::array{5, 20, 70, 170});
      const Shape shape{between(1, longest), between(1, longest), between(0, 4) == 0 ? 1 : 3};
      const JpegKind kind = JpegKind::any(random);
      files.push_back(jpeg_of(picture(shape, one_of(std::array{0, 4, 40}), random), kind));
      kinds += fmt::format("\n{}: {}x{}x{}, {}", index, shape.width, shape.height, shape.channels,
                           kind.describe());
    }
    ReadOptions options;
    if (round % 2 == 1) options.draft = one_of(std::array{1, 2, 6, 20});
    if (round % 4 != 0) options.target = one_of(kFormats);
    if (round % 8 == 6) options.type = one_of(kTypes);
    SCOPED_TRACE(fmt::format("round {}, draft {}{}", round, options.draft.value_or(0), kinds));
    EXPECT_EQ(expect_as_on_host(files, options), 0);
  }
}

TEST_P(JpegDecode, StreamsOfSeveralGroups) {
  const Pixels photo = picture({400, 330, 3}, 25, random);
  EXPECT_EQ(expect_as_on_host({jpeg_of(photo, {.quality = 95}),
                               jpeg_of(photo, {.luma = {1, 1}, .optimised = true}),
                               jpeg_of(photo, {.luma = {2, 1}, .restart_mcus = 25})}),
            0);
}

// No block ends early, so a wrong guess stays wrong for a long way.
TEST_P(JpegDecode, NoiseAtTheHighestQuality) {
  EXPECT_EQ(expect_as_on_host({jpeg_of(noise(Type::uint8, {200, 170, 3}), {.quality = 100})}), 0);
}

// With optimised tables each flat block is two zeros, so only counting tells the place in the MCU.
TEST_P(JpegDecode, FlatAreasNeedNoCpu) {
  Pixels page(Type::uint8, {2600, 2000, 3}, {250, 245, 240});
  const Pixels text = picture({100, 30, 3}, 30, random);
  for (const int top : {100, 1500})
    copy(reference().context(), text.view(), page.view().cropped({300, top, 400, top + 30}));
  EXPECT_EQ(expect_as_on_host({jpeg_of(page), jpeg_of(page, {.optimised = true})}, {.draft = 1}),
            0);
}

TEST_P(JpegDecode, WhatRealFilesHaveAroundTheirScans) {
  const Pixels photo = picture({50, 40, 3}, 9, random);
  const Bytes plain = jpeg_of(photo);
  const Bytes restarted = jpeg_of(photo, {.restart_mcus = 2});
  Bytes with_second_image = plain;
  with_second_image.insert(with_second_image.end(), restarted.begin(), restarted.end());
  Bytes motion_jpeg(plain.begin(),
                    plain.begin() + std::ptrdiff_t(offset_of_marker(plain, kHuffmanTables)));
  motion_jpeg.insert(motion_jpeg.end(),
                     plain.begin() + std::ptrdiff_t(offset_of_marker(plain, kStartOfScan)),
                     plain.end());
  EXPECT_EQ(expect_as_on_host(
                {with_second_image, motion_jpeg, Bytes(plain.begin(), plain.end() - 2),
                 inserted(plain, plain.size() - 2, {0, 0, 0, 0, 0, 0, 0, 0, 0}),
                 inserted(plain, offset_of_marker(plain, kStartOfScan), {0xFF, 0xFF}),
                 inserted(restarted, offset_of_marker(restarted, kFirstRestart + 1), {0xFF, 0xFF}),
                 inserted(restarted, restarted.size() - 2, {0xFF, kFirstRestart + 5})}),
            0);
}

TEST_P(JpegDecode, OtherKindsGoThroughTheCpuAndAreCounted) {
  const Pixels photo = picture({40, 30, 3}, 9, random);
  const Bytes restarted = jpeg_of(photo, {.restart_mcus = 2});
  const std::vector<Bytes> files{
      jpeg_of(photo), jpeg_of(photo, {.progressive = true, .orientation = 6}),
      jpeg_of(photo, {.luma = {4, 1}}),
      inserted(restarted, offset_of_marker(restarted, kFirstRestart), {1, 2, 3}),
      encode(reference().context(), noise(Type::uint16, {9, 7, 2}).view(), "png")};
  const std::int64_t on_gpu = decode_counts().on_gpu;
  EXPECT_EQ(expect_as_on_host(files, {.target = Format::bgra, .type = Type::uint8}),
            backend().is_gpu() ? 4 : 0);
  EXPECT_EQ(decode_counts().on_gpu - on_gpu, backend().is_gpu() ? 1 : 0);
  EXPECT_TRUE(io::describe(files[0], {}).decodes_on_gpu);
  EXPECT_FALSE(io::describe(files[1], {}).decodes_on_gpu);
}

TEST_P(JpegDecode, ADoubledExifPrefixKeepsTheOrientation) {
  const Bytes plain = jpeg_of(picture({40, 30, 3}, 9, random), {.orientation = 6});
  const std::size_t segment = offset_of_marker(plain, 0xE1);
  Bytes file = inserted(plain, segment + 4, {'E', 'x', 'i', 'f', 0, 0});
  std::byte& length = file[segment + 3];
  length = static_cast<std::byte>(std::to_integer<int>(length) + 6);
  EXPECT_EQ(read_metadata(file).orientation, 6);
  EXPECT_EQ(expect_as_on_host({file}, {}), 0);
}

// Larger quantisers than the encoder used give levels on which libjpeg's own variants disagree.
TEST_P(JpegDecode, OverflowingBlocksGoThroughTheCpu) {
  std::vector<Bytes> files;
  for (const int quantiser : {9, 40, 255}) {
    Bytes& file = files.emplace_back(jpeg_of(noise(Type::uint8, {32, 32, 1}), {.quality = 100}));
    std::fill_n(&file[offset_of_marker(file, kQuantisationTables) + 5], 64, std::byte(quantiser));
  }
  EXPECT_EQ(expect_as_on_host(files), backend().is_gpu() ? 3 : 0);
  for (const int draft : {16, 8, 4}) expect_as_on_host(files, {.draft = draft});
}

TEST_P(JpegDecode, AHeaderThatLiesAboutItsSizeIsTheCpusError) {
  std::vector<Bytes> files;
  for (const int high_byte : {1, 16, 255}) {
    Bytes& file = files.emplace_back(jpeg_of(picture({64, 64, 3}, 30, random)));
    const std::size_t frame = offset_of_marker(file, kStartOfFrame);
    file[frame + 5] = file[frame + 7] = std::byte(high_byte);
  }
  expect_as_on_host(files);
  EXPECT_THAT([&] { read(backend().context(), std::span<const std::byte>(files[0])); },
              fails_with("cut short", ErrorCode::file));
}

TEST_P(JpegDecode, MutatedFilesGiveTheCpusPixelsOrItsError) {
  for (int round = 0; round < 10 * rounds(); ++round) {
    const Shape shape{between(8, 90), between(8, 90), round % 5 == 0 ? 1 : 3};
    const Bytes sound = jpeg_of(picture(shape, between(0, 30), random), JpegKind::any(random));
    const auto scan = static_cast<int>(offset_of_marker(sound, kStartOfScan));
    std::vector<Bytes> files(25, sound);
    for (Bytes& file : std::span(files).subspan(1)) {
      for (int change = between(1, 2); change > 0 && std::ssize(file) > scan; --change) {
        const int first = between(0, 2) == 0 ? 2 : scan;
        const auto at = file.begin() + between(first, static_cast<int>(file.size()) - 1);
        switch (between(0, 6)) {
          case 0: file.erase(at, file.end()); break;
          case 1: file.erase(at); break;
          case 2: *at = std::byte(one_of(std::array{0, 0xFF, 1, 0x11})); break;
          case 3:
            file.insert(at, {std::byte{0xFF}, std::byte(one_of(std::array{0, 0xFF, 0xD0, 0xD1}))});
            break;
          default: *at ^= std::byte(1 << between(0, 7));
        }
      }
    }
    SCOPED_TRACE(fmt::format("round {}", round));
    ReadOptions options{.max_pixels = 1 << 16};
    if (round % 3 == 2) options.draft = one_of(std::array{1, 6, 20});
    expect_as_on_host(files, options);
  }
}

}  // namespace
}  // namespace subtexel::harness
