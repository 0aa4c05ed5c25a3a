// What is new in <subtexel/io.hpp>, and warnings.
#include "../8f897d2/files.cpp"  // NOLINT(bugprone-suspicious-include)
#include "program.hpp"

namespace {

constexpr std::string_view kGrey = "P5 3 1 255 abc";

bool holds_abc(Context& context, const ImageView& image) {
  const Image host(Type::uint8, image.shape());
  copy(context, image, host);
  context.synchronize();
  return has_pixels(host, {3, 1}, "abc");
}

void check_reading(Context& context, const fs::path& path) {
  EXPECT(has_pixels(read(path, {.target = Format::rgb}), {3, 1, 3}, "aaabbbccc"));
  EXPECT(read_metadata(path, {.page = 0}).pages == 1);
  EXPECT(read_metadata(bytes_of(kGrey), {.palette = Palette::indices}).palette.empty());
  EXPECT(holds_abc(context, read(context, FileSource(path))));

  const FileSource sources[] = {bytes_of(kGrey), bytes_of("no image")};
  std::vector<std::size_t> failed;
  const OnError note = [&](std::size_t index, const Error& /*error*/) { failed.push_back(index); };
  const std::vector<std::optional<Image>> batch = read_batch(context, sources, {}, note);
  EXPECT(holds_abc(context, batch.at(0).value()) && !batch.at(1));
  std::size_t seen = 0;
  const UseImages use = [&](std::size_t first, std::span<const std::optional<ImageView>> images) {
    EXPECT(first == seen && (first > 0 || holds_abc(context, images[0].value())));
    seen += images.size();
  };
  read_in_groups(context, sources, use, {}, note);
  const Image good(context, Type::uint8, {3, 1}), bad(context, Type::uint8, {3, 1});
  const ImageView targets[] = {good, bad};
  preprocess(context, sources, targets, {.target = Format::gray}, {.orient = false}, note);
  EXPECT(holds_abc(context, good) && seen == 2 && failed == std::vector<std::size_t>{1, 1, 1});
  EXPECT((decode_counts().on_cpu > 0) == context.device().is_cuda());

  int warnings = 0;
  const WarningScope::Handler count = [&](std::string_view /*message*/) { ++warnings; };
  const WarningScope scope(count);
  const Image cut = read(bytes_of("P5 3 2 255 abc"), {.damaged = Damaged::recover});
  EXPECT(has_pixels(cut, {3, 2}, "abc") && warnings > 0);
}

void check_writing(Context& context, const fs::path& folder) {
  const Image image = read(context, FileSource(bytes_of(kGrey)));
  const ImageView images[] = {image, image};
  const fs::path paths[] = {folder / "a.png", folder / "b.tiff"};
  const WriteOptions options[] = {{.quality = 80}};
  write(context, paths, images, options, OnError());
  write(context, folder / "c.pgm", image);
  for (const fs::path& path : {paths[0], paths[1], folder / "c.pgm"}) {
    EXPECT(has_pixels(read(path), {3, 1}, "abc"));
  }
  const std::vector<std::byte> file = encode(context, image, "png");
  EXPECT(has_pixels(read(file), {3, 1}, "abc") &&
         encode(context, images, "png", options).at(1) == file);
}

}  // namespace

void check_added_files(Context& context) {
  const fs::path folder =
      fs::temp_directory_path() / ("subtexel-" + std::to_string(std::random_device()()));
  fs::create_directory(folder);
  check_reading(context, holding(folder / "grey.pgm", kGrey));
  check_writing(context, folder);
  const fs::path cameras =
      holding(folder / "cameras.txt", "1 PINHOLE 4 3 8 8 2 1\n2 PINHOLE 6 5 9 9 3 2\n");
  EXPECT(read_camera(cameras, {.camera = 1}).parameters().width == 6);
  fs::remove_all(folder);
}
