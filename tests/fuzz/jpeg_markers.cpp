// The GPU decoder's own parser may give up on any file, but libjpeg must agree with what it
// accepts.
#include <algorithm>

#include "harness.hpp"
#include "io/codecs/jpeg.hpp"

void try_file(std::span<const std::byte> file) {
  using namespace subtexel;
  const auto header = io::baseline_header(file);
  if (!header) return;
  Metadata expected;
  try {
    expected = read_metadata(file);
  } catch (const Error&) {
    require(false, "libjpeg accepts the header");
  }
  const Shape upright = expected.shape;
  const Shape stored =
      expected.orientation < 5 ? upright : Shape{upright.height, upright.width, upright.channels};
  require(header->shape == stored, "the shape is libjpeg's");
  require(std::ranges::equal(header->exif, expected.exif), "the EXIF data is libjpeg's");
  require(header->has_profile || expected.icc_profile.empty(), "a profile is noticed");
  require(header->data.data() + header->data.size() == file.data() + file.size(),
          "the scan lies in the file");
  require(header->blocks_in_mcu() <= detail::jpeg::kMostBlocksInMcu, "the MCU fits the kernels");
}
