#include "io/codecs/heif_boxes.hpp"

#include <cmath>

#include "io/orientation.hpp"

namespace subtexel::io {
namespace {

// The data of many boxes begins with a byte of version and three of flags.
constexpr std::size_t kVersionBytes = 4;

struct Box {
  std::string_view name;
  ByteSpan data;
};

// A box begins with a 4-byte size and a 4-byte name. A size of 1 means that an 8-byte size follows,
// and 0 means that the box takes all remaining bytes.
std::vector<Box> boxes_in(ByteSpan rest) {
  std::vector<Box> boxes;
  while (rest.size() >= 8) {
    std::uint64_t size = big_endian(rest, 0, 4);
    const std::size_t head = size == 1 ? 16 : 8;
    if (size <= 1) size = size == 0 ? rest.size() : big_endian(rest, 8, 8);
    if (size < head || size > rest.size()) break;
    boxes.push_back({text_of(slice(rest, 4, 4)), slice(rest, head, size - head)});
    rest = tail(rest, size);
  }
  return boxes;
}

ByteSpan find_box(ByteSpan parent, std::string_view name) {
  const std::vector<Box> boxes = boxes_in(parent);
  const auto found = std::ranges::find(boxes, name, &Box::name);
  return found == boxes.end() ? ByteSpan() : found->data;
}

// Returns an item's property boxes. `ipco` holds the properties of all items, and `ipma` lists each
// item's as indices into `ipco` that count from 1. The top bit of an index only marks the property
// as essential.
std::vector<Box> boxes_of_item(ByteSpan file, std::uint32_t item) {
  const ByteSpan parent = find_box(tail(find_box(file, "meta"), kVersionBytes), "iprp");
  const std::vector<Box> all = boxes_in(find_box(parent, "ipco"));
  std::vector<Box> own;
  for (const auto& [name, data] : boxes_in(parent)) {
    if (name != "ipma") continue;
    const std::size_t item_bytes = big_endian(data, 0, 1) == 0 ? 2 : 4;
    const std::size_t number_bytes = 1 + (big_endian(data, 3, 1) & 1);
    for (ByteSpan rest = tail(data, kVersionBytes + 4); !rest.empty();) {
      const std::uint64_t count = big_endian(rest, item_bytes, 1);
      const ByteSpan numbers = slice(rest, item_bytes + 1, count * number_bytes);
      for (std::size_t at = 0; big_endian(rest, 0, item_bytes) == item && at < numbers.size();
           at += number_bytes) {
        const std::uint64_t number =
            big_endian(numbers, at, number_bytes) & (number_bytes == 1 ? 0x7FU : 0x7FFFU);
        if (number >= 1 && number <= all.size()) own.push_back(all[number - 1]);
      }
      rest = tail(rest, item_bytes + 1 + count * number_bytes);
    }
  }
  return own;
}

// Transforms apply in the order of their boxes, so the aperture refers to the picture after any
// earlier rotation or mirroring. It is mapped back to coded pixels here.
void crop(ByteSpan data, HeifProperties& properties) {
  Aperture aperture{};
  for (std::size_t i = 0; i < aperture.size(); ++i)
    aperture.at(i) = static_cast<std::uint32_t>(big_endian(data, 4 * i, 4));
  const Shape turned = upright(properties.coded, properties.orientation);
  properties.shown = as_stored(shown_part(aperture, turned), turned, properties.orientation);
}

}  // namespace

bool has_brand(ByteSpan head, std::initializer_list<std::string_view> brands) {
  if (!starts_with(tail(head, 4), "ftyp")) return false;
  const std::uint64_t end = std::min<std::uint64_t>(big_endian(head, 0, 4), kHeadBytes);
  for (std::uint64_t at = 8; at + 4 <= end; at += 4) {
    if (std::ranges::count(brands, text_of(slice(head, at, 4))) > 0) return true;
  }
  return false;
}

Rect shown_part(const Aperture& aperture, Shape coded) {
  const auto fraction = [&](std::size_t index) {
    const std::uint32_t denominator = aperture.at(2 * index + 1);
    return denominator == 0
               ? 0
               : static_cast<std::int32_t>(aperture.at(2 * index)) / double(denominator);
  };
  const double width = std::round(fraction(0));
  const double height = std::round(fraction(1));
  const double left = std::floor(fraction(2) + (coded.width - width) / 2);
  const double top = std::floor(fraction(3) + (coded.height - height) / 2);
  if (std::min(width, height) < 1 || std::min(left, top) < 0 || left + width > coded.width ||
      top + height > coded.height) {
    return {0, 0, coded.width, coded.height};
  }
  return {int(left), int(top), int(left + width), int(top + height)};
}

HeifProperties properties_of(ByteSpan file, std::uint32_t item) {
  const std::vector<Box> boxes = boxes_of_item(file, item);
  const auto size = std::ranges::find(boxes, "ispe", &Box::name);
  if (size == boxes.end()) throw Damage("the HEIF data is damaged (an image has no size)");
  const auto side = [&](unsigned axis) {
    return static_cast<std::int64_t>(big_endian(size->data, kVersionBytes + 4 * axis, 4));
  };
  const Shape coded = checked_shape(side(0), side(1), 1);
  HeifProperties properties{coded, {0, 0, coded.width, coded.height}};
  for (const auto& [name, data] : boxes) {
    const auto number = [&data = data](std::size_t offset, std::size_t bytes = 1) {
      return static_cast<int>(big_endian(data, offset, bytes));
    };
    int& orientation = properties.orientation;
    if (name == "clap") crop(data, properties);
    if (name == "irot") orientation = turned(orientation, number(0) & 3);
    if (name == "imir") orientation = mirrored(orientation, (number(0) & 1) != 0);
    // Grey shows as chroma format 0 in hvcC, the HEVC decoder's configuration. A grid of tiles has
    // no hvcC, but its pixi box counts the channels.
    if ((name == "hvcC" && (number(16) & 3) == 0) || (name == "pixi" && number(kVersionBytes) == 1))
      properties.is_grey = true;
    if (name == "colr" && starts_with(data, "nclx"))
      properties.code_points = CodePoints{number(4, 2) & 255, number(6, 2) & 255};
  }
  return properties;
}

}  // namespace subtexel::io
