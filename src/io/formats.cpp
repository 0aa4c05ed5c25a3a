#include "io/formats.hpp"

#include <algorithm>
#include <array>
#include <locale>

#include <fmt/ranges.h>

#include "base/fail.hpp"

namespace subtexel {
namespace io {
namespace {

constexpr std::array kFormats{&kJpeg, &kPng, &kTiff, &kWebp, &kPnm, &kPfm};

const FileFormat* find_by_extension(std::string extension) {
  // In a Turkish locale, the C library's small I is not i.
  for (char& letter : extension) letter = std::tolower(letter, std::locale::classic());
  for (const FileFormat* format : kFormats) {
    if (std::ranges::count(format->extensions, extension) > 0) return format;
  }
  return nullptr;
}

std::string all_names() {
  std::vector<std::string_view> names(kFormats.size());
  std::ranges::transform(kFormats, names.begin(), &FileFormat::name);
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

const FileFormat& format_with_content(ByteSpan file) {
  if (file.empty()) detail::fail(ErrorCode::file, "the file is empty");
  for (const FileFormat* format : kFormats) {
    for (const std::string_view signature : format->signatures) {
      if (starts_with(file, signature)) return *format;
    }
  }
  detail::fail(ErrorCode::file, "its format is unknown; save it as one of {}", all_names());
}

// Each format's name is one of its extensions.
const FileFormat& format_named(std::string_view name_or_extension) {
  const std::string_view dot = name_or_extension.starts_with('.') ? "" : ".";
  if (const FileFormat* format = find_by_extension(fmt::format("{}{}", dot, name_or_extension)))
    return *format;
  detail::reject("format='{}' is unknown; use one of {}", name_or_extension, all_names());
}

const FileFormat& format_with_extension(const std::filesystem::path& path) {
  if (const FileFormat* format = find_by_extension(path.extension())) return *format;
  std::vector<std::string_view> known;
  for (const FileFormat* format : kFormats) {
    known.insert(known.end(), format->extensions.begin(), format->extensions.end());
  }
  detail::reject("the extension '{}' names no format; use one of {}", path.extension().string(),
                 fmt::join(known, ", "));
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
  const io::FileFormat* format = io::find_by_extension(path.extension());
  return format == nullptr ? std::nullopt : std::optional(format->name);
}

}  // namespace subtexel
