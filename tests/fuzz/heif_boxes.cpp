#include "io/codecs/heif_boxes.hpp"
#include "harness.hpp"

void try_file(std::span<const std::byte> file) {
  using namespace subtexel::io;
  has_brand(file, {"heic"});
  for (const std::uint32_t item : {1U, 2U}) {
    const auto [coded, shown, orientation, is_grey, code_points] = properties_of(file, item);
    require(shown.left >= 0 && shown.left < shown.right && shown.right <= coded.width &&
                shown.top >= 0 && shown.top < shown.bottom && shown.bottom <= coded.height,
            "what is shown lies within the coded picture");
    require(orientation >= 1 && orientation <= 8, "the orientation is one of EXIF's");
    profile_from({code_points}, is_grey ? 1 : 3);
  }
}
