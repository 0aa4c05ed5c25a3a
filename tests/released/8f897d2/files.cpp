// Everything in <subtexel/io.hpp>.
#include <cstring>
#include <fstream>
#include <iterator>
#include <random>

#include <subtexel/io.hpp>

#include "program.hpp"

using namespace subtexel;

namespace {

namespace fs = std::filesystem;

std::span<const std::byte> bytes_of(std::string_view text) {
  return std::as_bytes(std::span(text));
}

fs::path holding(const fs::path& path, std::string_view text) {
  std::ofstream(path) << text;
  return path;
}

bool has_pixels(const ImageView& image, Shape shape, std::string_view bytes) {
  return image.shape() == shape && std::memcmp(image.data(), bytes.data(), bytes.size()) == 0;
}

void check_images(const fs::path& folder) {
  const auto text = bytes_of("P5 3 1 255 abc");
  const Image grey = read(text);
  const Metadata header = read_metadata(text);
  EXPECT(has_pixels(grey, {3, 1}, "abc") && header.format == "pnm" && header.shape == Shape{3, 1});
  EXPECT(fails_with(ErrorCode::file, [&] { read(text, {.max_pixels = 2}); }));
  write(folder / "a.png", grey);
  EXPECT(has_pixels(read(folder / "a.png"), {3, 1}, "abc"));
  EXPECT(read_metadata(folder / "a.png").format == "png");
  EXPECT(format_of("a.jpg") == "jpeg" && !format_of("a.txt"));

  const std::uint8_t opaque_and_clear[] = {'a', 255, 'b', 0};
  const ImageView layer = ImageView::interleaved(opaque_and_clear, Type::uint8, {2, 1, 2});
  EXPECT(has_pixels(flattened(layer, 'z'), {2, 1}, "az"));
  write(folder / "a.pgm", layer, {.metadata = header, .background = 'y'});
  EXPECT(has_pixels(read(folder / "a.pgm", {.orient = false}), {2, 1}, "ay"));
}

void check_tables(const fs::path& folder) {
  constexpr std::string_view kCube = "LUT_1D_SIZE 2\n0 0 0\n1 0.5 0.25\n";
  for (const Lut& lut : {read_lut(bytes_of(kCube)), read_lut(holding(folder / "a.cube", kCube))}) {
    EXPECT(lut.table_1d().value_or(LutTable{}).values == std::vector<float>{0, 0, 0, 1, 0.5, 0.25});
  }
}

void check_geometry(const fs::path& folder) {
  const fs::path paths[] = {
      holding(folder / "calib.txt",
              "P0: 8 0 2 0 0 8 1 0 0 0 1 0\nP1: 8 0 2 -16 0 8 1 0 0 0 1 0\n"
              "P2: 8 0 2 0 0 8 1 0 0 0 1 0\nP3: 8 0 2 -32 0 8 1 0 0 0 1 0\n")};
  EXPECT(read_camera(paths[0]).parameters().K == Matrix{8, 0, 2, 0, 8, 1, 0, 0, 1});
  EXPECT(stereo::read_calibration(paths).Q()[14] == 0.25);
  EXPECT(stereo::read_calibration(paths, {.kitti_gray = true}).Q()[14] == 0.5);

  const float point[] = {1, 2, 3};
  stereo::write_cloud(folder / "a.ply", ImageView::interleaved(point, Type::float32, {1, 1, 3}),
                      ImageView::interleaved("rgb", Type::uint8, {1, 1, 3}));
  std::ifstream file(folder / "a.ply", std::ios::binary);
  const std::string cloud(std::istreambuf_iterator<char>(file), {});
  EXPECT(cloud.starts_with("ply") &&
         cloud.ends_with(std::string(reinterpret_cast<const char*>(point), sizeof point) + "rgb"));
}

}  // namespace

void check_files() {
  const fs::path folder =
      fs::temp_directory_path() / ("subtexel-" + std::to_string(std::random_device()()));
  fs::create_directory(folder);
  check_images(folder);
  check_tables(folder);
  check_geometry(folder);
  fs::remove_all(folder);
}
