#include "files/jpeg_files.hpp"

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>

#include <fmt/ranges.h>
#include <jpeglib.h>

namespace subtexel::harness {

JpegKind JpegKind::any(std::mt19937& random) {
  const auto below = [&](unsigned count) { return static_cast<int>(random() % count); };
  JpegKind kind{.quality = below(4) == 0 ? 100 : 1 + below(100),
                .luma = {1 + below(2), 1 + below(2)},
                .optimised = below(2) == 0,
                .restart_mcus = below(3) == 0 ? 1 + below(12) : 0,
                .orientation = below(4) == 0 ? 1 + below(8) : 1};
  if (below(6) == 0)
    kind.chroma = below(2) == 0 ? Factors{1, kind.luma.down} : Factors{kind.luma.across, 1};
  if (below(6) == 0) kind.tables = {0, below(2), below(kind.optimised ? 3 : 2)};
  return kind;
}

std::string JpegKind::describe() const {
  return fmt::format(
      "quality {}, {}x{} and {}x{}, optimised {}, restart {}, orientation {}, tables {}", quality,
      luma.across, luma.down, chroma.across, chroma.down, optimised, restart_mcus, orientation,
      tables);
}

Bytes jpeg_of(const Pixels& pixels, const JpegKind& kind) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  unsigned char* memory = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&jpeg, &memory, &size);
  const auto [width, height, channels] = pixels.shape;
  jpeg.image_width = static_cast<JDIMENSION>(width);
  jpeg.image_height = static_cast<JDIMENSION>(height);
  jpeg.input_components = channels;
  jpeg.in_color_space = channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, kind.quality, TRUE);
  for (int c = 0; c < channels; ++c) {
    jpeg_component_info& component = jpeg.comp_info[c];
    component.h_samp_factor = (c == 0 ? kind.luma : kind.chroma).across;
    component.v_samp_factor = (c == 0 ? kind.luma : kind.chroma).down;
    component.dc_tbl_no = component.ac_tbl_no = kind.tables.at(static_cast<std::size_t>(c));
  }
  jpeg.optimize_coding = kind.optimised ? TRUE : FALSE;
  jpeg.restart_interval = static_cast<unsigned>(kind.restart_mcus);
  if (kind.progressive) jpeg_simple_progression(&jpeg);
  jpeg_start_compress(&jpeg, TRUE);
  if (kind.orientation != 1) {
    // A big-endian TIFF directory with the one tag 274.
    JOCTET exif[] = "Exif\0\0MM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0?\0\0\0\0\0";
    *std::ranges::find(exif, '?') = static_cast<JOCTET>(kind.orientation);
    jpeg_write_marker(&jpeg, JPEG_APP0 + 1, exif, sizeof exif);
  }
  for (int y = 0; y < height; ++y) {
    auto* row = const_cast<JSAMPROW>(pixels.bytes.data() + y * width * channels);
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  const std::unique_ptr<void, decltype(&std::free)> owner(memory, std::free);
  const auto* first = reinterpret_cast<const std::byte*>(memory);
  return {first, first + size};
}

Pixels picture(Shape shape, int grain, std::mt19937& random) {
  Pixels pixels(Type::uint8, shape);
  const double pace = 0.02 + static_cast<double>(random() % 100) / 400;
  std::uint8_t* next = pixels.bytes.data();
  for (int y = 0; y < shape.height; ++y) {
    for (int x = 0; x < shape.width; ++x) {
      for (int c = 0; c < shape.channels; ++c) {
        const double wave = 90 * std::sin(pace * (x * (c + 1) + y * (2 - c)));
        const int edge = (x / 13 + y / 9 + c) % 3 * 50 - 50;
        const int noise = static_cast<int>(random() % static_cast<unsigned>(2 * grain + 1)) - grain;
        *next++ = static_cast<std::uint8_t>(std::clamp(128 + int(wave) + edge + noise, 0, 255));
      }
    }
  }
  return pixels;
}

Pixels downloaded(Context& context, const ImageView& image) {
  Pixels pixels(image.type(), image.shape());
  copy(context, image, pixels.view());
  return pixels;
}

std::size_t offset_of_marker(const Bytes& file, int marker) {
  const std::array wanted{std::byte{0xFF}, static_cast<std::byte>(marker)};
  const auto found = std::search(file.begin(), file.end(), wanted.begin(), wanted.end());
  return static_cast<std::size_t>(found - file.begin());
}

std::vector<FileSource> sources_of(const std::vector<Bytes>& files) {
  std::vector<FileSource> sources;
  sources.reserve(files.size());
  for (const Bytes& file : files) sources.emplace_back(std::span(file));
  return sources;
}

std::int64_t FileConformance::expect_as_on_host(const std::vector<Bytes>& files,
                                                const ReadOptions& options) {
  const std::int64_t before = decode_counts().on_cpu;
  std::map<std::size_t, std::string> errors;
  const std::vector<std::optional<Image>> images =
      read_batch(backend().context(), sources_of(files), options,
                 [&](std::size_t index, const Error& error) { errors[index] = error.what(); });
  for (std::size_t index = 0; index < files.size(); ++index) {
    SCOPED_TRACE(fmt::format("file {}", index));
    try {
      const Image expected = read(files[index], options);
      EXPECT_EQ(errors[index], "");
      if (!images[index]) continue;
      EXPECT_SAME_PIXELS(downloaded(backend().context(), *images[index]),
                         downloaded(reference().context(), expected));
    } catch (const Error& error) {
      EXPECT_FALSE(images[index].has_value());
      EXPECT_EQ(errors[index], fmt::format("cannot read sources[{}]: {}", index, error.what()));
    }
  }
  return decode_counts().on_cpu - before;
}

}  // namespace subtexel::harness
