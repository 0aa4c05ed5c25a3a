// Pages, palettes and recovery give a device the host's pixels, and warnings that name the file.
#include <gmock/gmock.h>

#include "files/jpeg_files.hpp"
#include "subtexel/warning.hpp"

namespace subtexel::harness {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

FILE_SUITE(FileOptions);

struct Heard {
  std::vector<std::string> warnings;
  WarningScope scope{[this](std::string_view message) { warnings.emplace_back(message); }};
};

TEST_P(FileOptions, ACutFileIsRecoveredAmongSoundOnes) {
  const Bytes whole = jpeg_of(picture({64, 64, 3}, 255, random), {});
  const auto cut = std::span(whole).first(whole.size() / 2);
  const std::array<FileSource, 3> sources{whole, cut, whole};
  const ReadOptions options{.damaged = Damaged::recover};
  Heard heard;
  const auto images = read_batch(backend().context(), sources, options);
  EXPECT_THAT(heard.warnings, ElementsAre(HasSubstr("sources[1]: the JPEG data is cut short")));
  const Image expected = read(cut, options);
  Context host = Context::cpu(1);
  EXPECT_TRUE(encode(backend().context(), *images[1], "pnm") == encode(host, expected, "pnm"));
  EXPECT_THROW(read_batch(backend().context(), sources), Error);
}

TEST_P(FileOptions, AJpegHasNoSecondPage) {
  const Bytes file = jpeg_of(picture({16, 16, 3}, 6, random), {});
  EXPECT_EQ(read_metadata(file).pages, 1);
  EXPECT_THAT([&] { read(backend().context(), file, {.page = 1}); },
              testing::ThrowsMessage<Error>(HasSubstr("no page 1")));
}

TEST_P(FileOptions, IndicesKeepTheirPalette) {
  Context& context = backend().context();
  const Placed indices(backend(), Pixels(Type::uint8, {5, 3, 1}, {1}));
  const Metadata source{.palette = {{0, 0, 0, 255}, {10, 20, 30, 255}}};
  const Bytes file = encode(context, indices, "png", {.metadata = source});
  EXPECT_EQ(read_metadata(file, {.palette = Palette::indices}).palette, source.palette);
  const Image again = read(context, file, {.palette = Palette::indices});
  EXPECT_TRUE(encode(context, again, "png", {.metadata = source}) == file);
  const Placed colours(backend(), Pixels(Type::uint8, {5, 3, 3}, {10, 20, 30}));
  EXPECT_TRUE(encode(context, indices, "jpeg", {.metadata = source}) ==
              encode(context, colours, "jpeg"));
}

TEST_P(FileOptions, ClippingIsCounted) {
  const Placed inside(backend(), Pixels(Type::float32, {5, 3, 3}, {0, 0.5, 1}));
  const Placed outside(backend(), Pixels(Type::float32, {5, 3, 3}, {0, 0.5, 300}));
  for (const char* format : {"jpeg", "png"}) {
    Heard heard;
    encode(backend().context(), std::array<ImageView, 2>{inside, outside}, format);
    EXPECT_THAT(heard.warnings, ElementsAre(HasSubstr("image 1: 15 of its 45 values")));
  }
}

}  // namespace
}  // namespace subtexel::harness
