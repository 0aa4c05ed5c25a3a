#include "io/codecs/jpeg_segments.hpp"

#include "io/metadata/exif.hpp"
#include "io/metadata/tiff_directory.hpp"

namespace subtexel::io {
namespace {

using namespace std::string_view_literals;

enum Marker {
  kFirstRestart = 0xD0,
  kEndOfImage = 0xD9,
  kStartOfScan = 0xDA,
  kApp1 = 0xE1,
  kApp2 = 0xE2,
  kApp13 = 0xED,
  kComment = 0xFE,
};

// Calls visit(marker, data) for each segment until a call returns false. Like libjpeg, it skips any
// bytes between segments, which include a scan's entropy-coded data. Returns the bytes after the
// end marker, or an empty span if that was not reached.
template <class Visit>
ByteSpan for_each_segment(ByteSpan file, const Visit& visit) {
  for (ByteSpan rest = file; !rest.empty();) {
    rest = tail(rest, text_of(rest).find('\xFF'));
    rest = tail(rest, text_of(rest).find_first_not_of('\xFF'));
    const auto marker = static_cast<int>(big_endian(rest, 0, 1));
    rest = tail(rest, 1);
    if (marker == kEndOfImage) return rest;
    const bool stands_alone = marker <= 1 || (marker >= kFirstRestart && marker < kEndOfImage);
    if (stands_alone) continue;
    const std::uint64_t length = std::max<std::uint64_t>(big_endian(rest, 0, 2), 2);
    if (!visit(marker, slice(rest, 2, length - 2))) break;
    rest = tail(rest, length);
  }
  return {};
}

// The data after `prefix` in the first segment that has the `wanted` marker and begins with
// `prefix`. The search ends at the first scan.
ByteSpan find_segment(ByteSpan file, int wanted, std::string_view prefix) {
  ByteSpan found;
  for_each_segment(file, [&](int marker, ByteSpan data) {
    if (marker == wanted && starts_with(data, prefix)) found = tail(data, prefix.size());
    return marker != kStartOfScan && found.empty();
  });
  return found;
}

ByteSpan image_after(ByteSpan image) {
  const ByteSpan rest = for_each_segment(image, [](int, ByteSpan) { return true; });
  return tail(rest, text_of(rest).find("\xFF\xD8\xFF"));
}

// Whether the image is marked as a gain map or a depth map, in Android's, Apple's or ISO 21496's
// way.
bool is_auxiliary(ByteSpan image) {
  const std::string_view head = text_of(image).substr(0, kHeadBytes);
  return std::ranges::any_of(
      std::array{"hdrgm:"sv, "apdi:AuxiliaryImageType"sv, "urn:iso:std:iso:ts:21496"sv},
      [&](std::string_view mark) { return head.find(mark) != std::string_view::npos; });
}

}  // namespace

void read_jpeg_metadata(ByteSpan file, FileHeader& header) {
  for_each_segment(file, [&](int marker, ByteSpan data) {
    if (marker == kApp1 && starts_with(data, kExifPrefix)) {
      // Data that is too long for one segment goes on in the next.
      const ByteSpan part = tail(data, kExifPrefix.size());
      if (header.exif.empty() || !has_tiff_header(part)) append(header.exif, part);
    } else if (marker == kApp1 && starts_with(data, kXmpPrefix)) {
      if (header.xmp.empty()) header.xmp = bytes_from(tail(data, kXmpPrefix.size()));
    } else if (marker == kApp1 && starts_with(data, "http://ns.adobe.com/xmp/extension/")) {
      header.unread_metadata.emplace("extended XMP data");
    } else if (marker == kApp13) {
      header.unread_metadata.emplace("IPTC and Photoshop data");
    } else if (marker == kComment) {
      header.unread_metadata.emplace("comment");
    }
    return marker != kStartOfScan;
  });
}

// The MPF index is defined in CIPA DC-007. Each 16-byte entry begins with the image's kind, its
// size and its offset from the index, as 4 bytes each. An edited file may have lost its other
// images, or have wrong offsets, in which case the next image is sought after the end of the
// previous one.
std::vector<ByteSpan> jpeg_pages(ByteSpan file, FileHeader& header) {
  constexpr std::uint64_t kEntriesTag = 0xB002;
  constexpr std::uint64_t kEntryBytes = 16;
  constexpr std::uint64_t kPreviewClass = 1;
  std::vector<ByteSpan> pages{file};
  const ByteSpan index = find_segment(file, kApp2, "MPF\0"sv);
  const TiffReader reader(index);
  const std::optional<TiffEntry> entries = reader.find(reader.first(), kEntriesTag);
  if (!entries) return pages;
  const auto first = static_cast<std::uint64_t>(entries->values.data() - index.data());
  const ByteSpan from_index = tail(file, static_cast<std::uint64_t>(index.data() - file.data()));
  ByteSpan image = file;
  for (std::uint64_t at = kEntryBytes; at + kEntryBytes <= entries->values.size();
       at += kEntryBytes) {
    const ByteSpan listed = tail(from_index, reader.number(first + at + 8, 4));
    const bool is_right = kJpeg.recognises(listed) && listed.size() < image.size();
    image = is_right ? listed : image_after(image);
    if (image.empty()) break;
    if ((reader.number(first + at, 4) >> 16 & 255) == kPreviewClass) continue;
    if (is_auxiliary(image)) {
      header.unread_metadata.emplace("map of HDR gain or depth");
    } else {
      pages.push_back(image);
    }
  }
  return pages;
}

int count_jpeg_scans(ByteSpan file) {
  int scans = 0;
  for_each_segment(file, [&](int marker, ByteSpan /*data*/) {
    if (marker == kStartOfScan) ++scans;
    return scans < INT32_MAX;
  });
  return scans;
}

}  // namespace subtexel::io
