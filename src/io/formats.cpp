#include "io/formats.hpp"

#include <algorithm>
#include <array>
#include <locale>

#include <fmt/ranges.h>

#include "base/fail.hpp"

namespace subtexel {
namespace io {
namespace {

using namespace std::string_view_literals;

// The first format that recognises a file gets it. AVIF must come before HEIC, which also accepts
// the general HEIF brands that AVIF files list.
constexpr std::array kFormats{&kJpeg, &kPng, &kTiff, &kWebp, &kAvif,
                              &kHeic, &kGif, &kBmp,  &kPnm,  &kPfm};

/// An image format that is known only so that a message can name it.
struct ForeignFormat {
  std::string_view name;
  std::string_view signature;
  std::size_t offset = 0;
};

constexpr std::string_view kRaw = "camera raw";
constexpr ForeignFormat kForeignFormats[] = {
    {kRaw, "IIRO"},
    {kRaw, "IIU\0"sv},
    {kRaw, "FUJIFILMCCD-RAW"},
    {kRaw, "ftypcrx ", 4},
    {"JPEG XL", "\0\0\0\fJXL "sv},
    {"JPEG 2000", "\0\0\0\fjP  "sv},
    {"JPEG 2000", "\xFF\x4F\xFF\x51"},
    {"Photoshop", "8BPS\0"sv},
    {"GIMP", "gimp xcf "},
    {"OpenEXR", "v/1\x01"},
    {"Radiance", "#?RADIANCE"},
    {"DICOM", "DICM", 128},
    {"FITS", "SIMPLE  ="},
    {"DirectDraw", "DDS |"},
    {"QOI", "qoif"},
    {"PAM", "P7\nWIDTH"},
};

// Further extensions of readable formats, and those of unreadable formats that have no reliable
// signature.
constexpr std::string_view kOtherExtensions[] = {".apng", ".avifs", ".mpo", ".ico",
                                                 ".jxl",  ".pcx",   ".tga"};

const FileFormat* find_by_content(ByteSpan head) {
  const auto* const found =
      std::ranges::find_if(kFormats, [&](const FileFormat* it) { return it->recognises(head); });
  return found == kFormats.end() ? nullptr : *found;
}

const ForeignFormat* find_foreign(ByteSpan head) {
  for (const ForeignFormat& format : kForeignFormats) {
    if (starts_with(tail(head, format.offset), format.signature)) return &format;
  }
  return nullptr;
}

const FileFormat* find_by_extension(const std::string& extension) {
  const std::string wanted = in_small_letters(extension);
  for (const FileFormat* format : kFormats) {
    if (std::ranges::count(format->extensions, wanted) > 0) return format;
  }
  return nullptr;
}

const FileFormat* find_writable(const std::string& extension) {
  const FileFormat* format = find_by_extension(extension);
  return format != nullptr && format->encode != nullptr ? format : nullptr;
}

std::string writable_names() {
  std::vector<std::string_view> names;
  for (const FileFormat* format : kFormats) {
    if (format->encode != nullptr) names.push_back(format->name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

std::string in_small_letters(std::string text) {
  // The classic locale is used because in a Turkish one, tolower('I') is not 'i'.
  for (char& letter : text) letter = std::tolower(letter, std::locale::classic());
  return text;
}

const FileFormat& format_with_content(ByteSpan head) {
  if (head.empty()) detail::fail(ErrorCode::file, "the file is empty");
  if (const FileFormat* format = find_by_content(head)) return *format;
  if (const ForeignFormat* format = find_foreign(head)) {
    detail::fail(ErrorCode::file, "{} files cannot be read; save it as one of {}", format->name,
                 writable_names());
  }
  detail::fail(ErrorCode::file, "its format is unknown; save it as one of {}", writable_names());
}

// Each format's name is one of its extensions.
const FileFormat& format_named(std::string_view name_or_extension) {
  const std::string_view dot = name_or_extension.starts_with('.') ? "" : ".";
  if (const FileFormat* format = find_writable(fmt::format("{}{}", dot, name_or_extension)))
    return *format;
  detail::reject("format='{}' cannot be written; use one of {}", name_or_extension,
                 writable_names());
}

const FileFormat& format_with_extension(const std::filesystem::path& path) {
  if (const FileFormat* format = find_writable(path.extension())) return *format;
  std::vector<std::string_view> known;
  for (const FileFormat* format : kFormats) {
    if (format->encode != nullptr)
      known.insert(known.end(), format->extensions.begin(), format->extensions.end());
  }
  detail::reject("the extension '{}' names no format that can be written; use one of {}",
                 path.extension().string(), fmt::join(known, ", "));
}

const FileFormat& writable_for(ByteSpan head) {
  const FileFormat& format = format_with_content(head);
  if (format.encode != nullptr) return format;
  return &format == &kHeic ? kJpeg : kPng;
}

bool has_image_extension(const std::filesystem::path& path) {
  return find_by_extension(path.extension()) != nullptr ||
         std::ranges::count(kOtherExtensions, in_small_letters(path.extension())) > 0;
}

bool looks_like_an_image(ByteSpan head) try {
  const FileFormat* format = find_by_content(head);
  if (format == nullptr) return find_foreign(head) != nullptr;
  // A text file may begin with the two characters of PNM's or PFM's signature, so for those formats
  // the whole header has to parse.
  if (format == &kPnm || format == &kPfm)
    format->decode(head, {}, [](const FileHeader&) { return std::nullopt; });
  return true;
} catch (const Error&) {
  return false;
}

void check_page(int page, int pages) {
  if (page < pages) return;
  detail::fail(ErrorCode::file, "it has no page {}; it has {}, and they count from 0", page, pages);
}

Shape checked_shape(std::int64_t width, std::int64_t height, int channels) {
  if (std::min(width, height) < 1 || std::max(width, height) > kMaxSide) {
    detail::fail(ErrorCode::file, "its header says {}x{}, but a side has 1 to {} pixels", width,
                 height, kMaxSide);
  }
  return {static_cast<int>(width), static_cast<int>(height), channels};
}

void check_decoded_shape(Shape decoded, Shape buffer) {
  if (decoded == buffer) return;
  detail::fail(ErrorCode::file,
               "its data decodes to {}x{} with {} channels, but its header promises {}x{} with {}",
               decoded.width, decoded.height, decoded.channels, buffer.width, buffer.height,
               buffer.channels);
}

}  // namespace io

std::optional<std::string_view> format_of(const std::filesystem::path& path) {
  const io::FileFormat* format = io::find_writable(path.extension());
  return format == nullptr ? std::nullopt : std::optional(format->name);
}

}  // namespace subtexel
