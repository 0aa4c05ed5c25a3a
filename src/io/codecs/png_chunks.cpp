#include "io/codecs/png_chunks.hpp"

#include <charconv>
#include <cmath>
#include <map>

#include <zlib.h>

#include "base/integers.hpp"
#include "io/metadata/color_tags.hpp"
#include "io/metadata/exif.hpp"

namespace subtexel::io {
namespace {

using namespace std::string_view_literals;

// A chunk has its length and its name in front of its data, and a checksum behind.
constexpr std::size_t kFrameBytes = 12;
constexpr std::string_view kXmpKeyword = "XML:com.adobe.xmp";
constexpr std::size_t kMostInflatedBytes = 16 << 20;

std::uint64_t checksum_of(ByteSpan name_and_data) {
  return crc32_z(0, c_bytes(name_and_data), name_and_data.size());
}

bool is_sound(const PngChunk& chunk) {
  const std::size_t size = chunk.data.size();
  return chunk.whole.size() == size + kFrameBytes &&
         checksum_of(slice(chunk.whole, 4, size + 4)) == big_endian(chunk.whole, size + 8, 4);
}

// Inflates a zlib stream. The result is empty if the stream is damaged or exceeds
// kMostInflatedBytes.
Bytes inflated(ByteSpan stream) {
  for (std::size_t room = 1 << 14; room <= kMostInflatedBytes; room *= 4) {
    Bytes data(room);
    uLongf size = room;
    const int status =
        uncompress(reinterpret_cast<Bytef*>(data.data()), &size, c_bytes(stream), stream.size());
    if (status == Z_OK) return bytes_from(slice(data, 0, size));
    if (status != Z_BUF_ERROR) break;
  }
  return {};
}

void append_deflated(Bytes& target, ByteSpan data) {
  uLongf size = compressBound(data.size());
  Bytes stream(size);
  if (compress(reinterpret_cast<Bytef*>(stream.data()), &size, c_bytes(data), data.size()) != Z_OK)
    throw std::bad_alloc();
  append(target, slice(stream, 0, size));
}

ByteSpan after_null(ByteSpan data) { return tail(tail(data, text_of(data).find('\0')), 1); }

// Returns the text of a tEXt, zTXt or iTXt chunk. Between the keyword and the text, zTXt has a
// compression method. iTXt has a compression flag, a method, a language and a translated keyword.
Bytes text_in(const PngChunk& chunk) {
  const ByteSpan rest = after_null(chunk.data);
  if (chunk.name == "tEXt") return bytes_from(rest);
  if (chunk.name == "zTXt") return inflated(tail(rest, 1));
  const ByteSpan text = after_null(after_null(tail(rest, 2)));
  return big_endian(rest, 0, 1) != 0 ? inflated(text) : bytes_from(text);
}

// Decodes ImageMagick's "raw profile": an empty line, a line with a name, one with a length, and
// then lines of hexadecimal digits.
Bytes from_raw_profile(ByteSpan text) {
  for (int line = 0; line < 3; ++line) text = tail(tail(text, text_of(text).find('\n')), 1);
  std::string digits(text_of(text));
  std::erase(digits, '\n');
  Bytes data;
  for (std::size_t at = 0; at + 2 <= digits.size(); at += 2) {
    std::uint8_t value = 0;
    if (std::from_chars(&digits[at], &digits[at + 2], value, 16).ec != std::errc()) return {};
    data.push_back(std::byte{value});
  }
  return data;
}

/// The metadata chunks of a file. Only the first of each kind is kept, which bounds the amount of
/// data that a file can make us inflate.
struct Found {
  void take(const PngChunk& chunk, FileHeader& header) {
    std::string_view kind = chunk.name;
    if (kind == "tEXt" || kind == "zTXt" || kind == "iTXt") {
      kind = text_of(chunk.data).substr(0, text_of(chunk.data).find('\0'));
      if (kind != kXmpKeyword && kind != kRawExif && kind != kRawXmp) {
        header.unread_metadata.emplace("text");
        return;
      }
    } else if (std::ranges::count(kKinds, kind) == 0) {
      return;
    }
    if (is_sound(chunk)) {
      chunks.emplace(kind, chunk);
    } else {
      header.losses.emplace("damaged metadata");
    }
  }

  [[nodiscard]] ByteSpan data(std::string_view kind) const {
    return chunks.contains(kind) ? chunks.at(kind).data : ByteSpan();
  }

  [[nodiscard]] Bytes text(std::string_view keyword) const {
    return chunks.contains(keyword) ? text_in(chunks.at(keyword)) : Bytes();
  }

  static constexpr std::string_view kRawExif = "Raw profile type exif";
  static constexpr std::string_view kRawXmp = "Raw profile type xmp";
  static constexpr std::string_view kKinds[] = {"cICP", "iCCP", "sRGB", "gAMA",
                                                "cHRM", "eXIf", "pHYs"};
  std::map<std::string_view, PngChunk> chunks;
};

// The PNG standard's order of precedence is cICP, iCCP, sRGB, and then gAMA with cHRM.
void read_colours(const Found& found, FileHeader& header) {
  if (found.chunks.contains("iCCP")) {
    header.icc_profile = inflated(tail(after_null(found.data("iCCP")), 1));
    if (header.icc_profile.empty()) header.losses.emplace("damaged metadata");
  }
  ColorTags tags;
  if (const ByteSpan points = found.data("cICP"); points.size() == 4) {
    tags.code_points = {std::to_integer<int>(points[0]), std::to_integer<int>(points[1]),
                        points[3] != std::byte{0}};
    if (tags_in(header.icc_profile).code_points == tags.code_points) return;
  } else if (!header.icc_profile.empty() || found.chunks.contains("sRGB")) {
    return;
  }
  tags.gamma = static_cast<std::uint32_t>(big_endian(found.data("gAMA"), 0, 4));
  for (std::size_t i = 0; i < tags.chromaticities.size(); ++i)
    tags.chromaticities.at(i) =
        static_cast<std::uint32_t>(big_endian(found.data("cHRM"), 4 * i, 4));
  header.icc_profile = profile_from(tags, profile_channels(header));
}

// libpng drops a profile that is longer than its header states, and one of ICC version 4 or later
// whose size is not a multiple of 4. This trims or pads the profile, and corrects its stated size.
Bytes as_libpng_accepts(ByteSpan profile) {
  const std::uint64_t stated = big_endian(profile, 0, 4);
  if (stated > 4 && stated < profile.size()) profile = profile.first(stated);
  const std::size_t multiple = big_endian(profile, 8, 1) >= 4 ? 4 : 1;
  const std::size_t size = detail::round_up(profile.size(), multiple);
  Bytes tidy;
  append_big_endian(tidy, size, 4);
  append(tidy, tail(profile, 4));
  append_big_endian(tidy, 0, size - profile.size());
  return tidy;
}

void append_words(Bytes& file, std::string_view name, std::span<const std::uint32_t> words) {
  Bytes data;
  for (const std::uint32_t word : words) append_big_endian(data, word, 4);
  append_png_chunk(file, name, data);
}

void append_colours(Bytes& file, ByteSpan profile) {
  const auto [points, gamma, chromaticities] = tags_in(profile);
  if (gamma != 0) append_words(file, "gAMA", {&gamma, 1});
  if (chromaticities[1] != 0) append_words(file, "cHRM", chromaticities);
  if (gamma != 0 || chromaticities[1] != 0) return;
  // Many viewers ignore cICP, so the profile is written as well.
  if (points) {
    append_png_chunk(file, "cICP",
                     std::array{std::byte(points->primaries), std::byte(points->transfer),
                                std::byte{0}, std::byte{points->full_range}});
  }
  Bytes data;
  append(data, "ICC profile\0\0"sv);
  append_deflated(data, as_libpng_accepts(profile));
  append_png_chunk(file, "iCCP", data);
}

}  // namespace

std::vector<PngChunk> chunks_of_png(ByteSpan file) {
  std::vector<PngChunk> chunks;
  for (ByteSpan rest = tail(file, kPngSignature.size()); rest.size() >= 8;) {
    const std::size_t size = std::min<std::size_t>(big_endian(rest, 0, 4), rest.size() - 8);
    const ByteSpan whole = rest.first(std::min(size + kFrameBytes, rest.size()));
    chunks.push_back({text_of(slice(rest, 4, 4)), slice(rest, 8, size), whole});
    if (chunks.back().name == "IEND") break;
    rest = tail(rest, whole.size());
  }
  return chunks;
}

void append_png_chunk(Bytes& file, std::string_view name, ByteSpan data) {
  append_big_endian(file, data.size(), 4);
  const std::size_t start = file.size();
  append(file, name);
  append(file, data);
  append_big_endian(file, checksum_of(tail(file, start)), 4);
}

void read_png_metadata(std::span<const PngChunk> chunks, FileHeader& header) {
  Found found;
  for (const PngChunk& chunk : chunks) found.take(chunk, header);
  read_colours(found, header);
  header.exif = bytes_from(found.data("eXIf"));
  if (header.exif.empty()) header.exif = from_raw_profile(found.text(Found::kRawExif));
  header.xmp = found.text(kXmpKeyword);
  if (header.xmp.empty()) header.xmp = from_raw_profile(found.text(Found::kRawXmp));
  // The last byte is 1 for metres. With 0 the numbers give only the aspect ratio.
  if (const ByteSpan size = found.data("pHYs"); big_endian(size, 8, 1) == 1)
    header.resolution = resolution_from_metres(big_endian(size, 0, 4), big_endian(size, 4, 4));
}

Bytes png_metadata(const Metadata& metadata) {
  Bytes chunks;
  if (!metadata.icc_profile.empty()) append_colours(chunks, metadata.icc_profile);
  if (!metadata.exif.empty()) append_png_chunk(chunks, "eXIf", metadata.exif);
  if (!metadata.xmp.empty()) {
    Bytes data;
    append(data, kXmpKeyword);
    append(data, "\0\0\0\0\0"sv);
    append(data, metadata.xmp);
    append_png_chunk(chunks, "iTXt", data);
  }
  if (metadata.resolution) {
    Bytes data;
    for (const double dots : *metadata.resolution)
      append_big_endian(data, static_cast<std::uint64_t>(std::llround(dots / kMetresInAnInch)), 4);
    data.push_back(std::byte{1});
    append_png_chunk(chunks, "pHYs", data);
  }
  return chunks;
}

}  // namespace subtexel::io
