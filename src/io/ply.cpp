// Point clouds as binary PLY.
#include <algorithm>
#include <cmath>

#include "base/interrupt.hpp"
#include "base/plane.hpp"
#include "io/file.hpp"
#include "io/host_pixels.hpp"
#include "subtexel/convert.hpp"

namespace subtexel {
namespace {

using namespace detail;

void check_cloud(const ImageView& points, const ImageView& colours) {
  io::check_on_host(points);
  if (points.type() != Type::float32 || points.channels() != 3) {
    reject("the points are {}, {}; give float32 with 3 channels", name_of(points.type()),
           describe(points.shape()));
  }
  if (colours.width() != points.width() || colours.height() != points.height() ||
      colours.channels() > 4) {
    reject("the colours are {}; give a grey or RGB image of the points' size",
           describe(colours.shape()));
  }
}

Image as_rgb8(const ImageView& image) {
  Image rgb(Type::uint8, {image.width(), image.height(), 3});
  Context context = Context::cpu(1);
  for (int c = 0; c < 3; ++c) {
    convert(context, image.sliced_channels(image.channels() < 3 ? 0 : c),
            rgb.view().sliced_channels(c), {Format::gray, Format::gray});
  }
  return rgb;
}

io::Bytes encode(const Batch& points, const Batch& rgb) {
  constexpr std::size_t kVertexBytes = 3 * sizeof(float) + 3;
  io::Bytes file;
  for (int y = 0; y < points.height; ++y) {
    allow_interrupt();
    for (int x = 0; x < points.width; ++x) {
      const auto axis = [&](int c) { return element_at<float>(points, x, y, c); };
      const std::array point{axis(0), axis(1), axis(2)};
      if (!std::ranges::all_of(point, [](float it) { return std::isfinite(it); })) continue;
      std::ranges::copy(std::as_bytes(std::span(point)), std::back_inserter(file));
      std::copy_n(&element_at<std::byte>(rgb, x, y), 3, std::back_inserter(file));
    }
  }
  const std::string header = fmt::format(
      "ply\nformat binary_little_endian 1.0\nelement vertex {}\n"
      "property float x\nproperty float y\nproperty float z\n"
      "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
      file.size() / kVertexBytes);
  const io::ByteSpan bytes = std::as_bytes(std::span(header));
  file.insert(file.begin(), bytes.begin(), bytes.end());
  return file;
}

}  // namespace

void stereo::write_cloud(const std::filesystem::path& path, const ImageView& points,
                         const ImageView& colors) {
  io::naming_file("write", path, [&] {
    check_cloud(points, colors);
    io::replace_file(path, encode(batch_of(points), batch_of(as_rgb8(colors))));
  });
}

}  // namespace subtexel
