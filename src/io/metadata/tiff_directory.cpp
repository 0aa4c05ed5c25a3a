#include "io/metadata/tiff_directory.hpp"

#include <array>
#include <set>

#include <tiff.h>

namespace subtexel::io {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kBigEndianHeader = "MM\0*"sv;
constexpr std::string_view kLittleEndianHeader = "II*\0"sv;

// The bytes of one value, indexed by TIFF's number for its type. Unused numbers have 0.
constexpr std::array<std::size_t, 19> kValueBytes{0, 1, 1, 2, 4, 8, 1, 1, 2, 4,
                                                  8, 4, 8, 4, 0, 0, 8, 8, 8};

}  // namespace

bool has_tiff_header(ByteSpan bytes) {
  return starts_with(bytes, kBigEndianHeader) || starts_with(bytes, kLittleEndianHeader);
}

TiffReader::TiffReader(ByteSpan file)
    : file_(file), layout_{starts_with(file, "MM"), 4}, unread_(file.size()) {
  if (number(2, 2) == TIFF_VERSION_BIG) layout_.word = 8;
}

std::uint64_t TiffReader::number(std::uint64_t offset, std::size_t size) const {
  return layout_.big_endian ? big_endian(file_, offset, size) : little_endian(file_, offset, size);
}

// The number of a directory's entries, less any that would lie past the end of the file.
std::uint64_t TiffReader::count_in(std::uint64_t directory) const {
  const std::uint64_t listed = directory == 0 ? 0 : number(directory, layout_.count_bytes());
  return std::min(listed,
                  tail(file_, directory + layout_.count_bytes()).size() / layout_.entry_bytes());
}

std::uint64_t TiffReader::link_of(std::uint64_t directory) const {
  return directory + layout_.count_bytes() + count_in(directory) * layout_.entry_bytes();
}

// Valid directories do not overlap, so together they have no more entries than the file has room
// for. Stopping at that number bounds the work for a damaged file.
std::vector<std::uint64_t> TiffReader::chain() const {
  std::vector<std::uint64_t> directories;
  std::set<std::uint64_t> seen;
  std::uint64_t room = file_.size() / layout_.entry_bytes();
  for (std::uint64_t at = first(); seen.insert(at).second; at = number(link_of(at), layout_.word)) {
    const std::uint64_t count = count_in(at);
    if (count == 0 || count > room) break;
    room -= count;
    directories.push_back(at);
  }
  return directories;
}

std::optional<TiffEntry> TiffReader::entry_at(std::uint64_t offset) const {
  const std::size_t word = layout_.word;
  const std::uint64_t type = number(offset + 2, 2);
  const std::uint64_t count = number(offset + 4, word);
  if (type >= kValueBytes.size() || count > file_.size()) return std::nullopt;
  const std::uint64_t size = count * kValueBytes.at(type);
  const std::uint64_t field = offset + 4 + word;
  const ByteSpan values = slice(file_, size <= word ? field : number(field, word), size);
  return values.empty() ? std::nullopt : std::optional(TiffEntry{type, count, values, offset});
}

std::uint64_t TiffReader::offset_of(ByteSpan values) const {
  return static_cast<std::uint64_t>(values.data() - file_.data());
}

std::optional<TiffEntry> TiffReader::find(std::uint64_t directory, std::uint64_t tag) const {
  std::uint64_t at = directory + layout_.count_bytes();
  for (std::uint64_t left = count_in(directory); left > 0; --left, at += layout_.entry_bytes()) {
    if (number(at, 2) == tag) return entry_at(at);
  }
  return std::nullopt;
}

std::uint64_t TiffReader::integer(std::uint64_t directory, std::uint64_t tag) const {
  const std::optional<TiffEntry> entry = find(directory, tag);
  return entry ? number(offset_of(entry->values), kValueBytes.at(entry->type)) : 0;
}

double TiffReader::rational(std::uint64_t directory, std::uint64_t tag) const {
  const std::optional<TiffEntry> entry = find(directory, tag);
  if (!entry || entry->type != TIFF_RATIONAL) return 0;
  const std::uint64_t at = offset_of(entry->values);
  const std::uint64_t denominator = number(at + 4, 4);
  return denominator == 0 ? 0 : double(number(at, 4)) / double(denominator);
}

TiffDirectory TiffReader::entries(std::uint64_t directory) {
  TiffDirectory found;
  std::uint64_t at = directory + layout_.count_bytes();
  for (std::uint64_t left = count_in(directory); left > 0; --left, at += layout_.entry_bytes()) {
    const std::optional<TiffEntry> entry = entry_at(at);
    if (!entry || entry->values.size() > unread_) continue;
    unread_ -= entry->values.size();
    found.emplace(number(at, 2), *entry);
  }
  return found;
}

TiffTree TiffReader::tree(std::uint64_t directory) {
  const auto follow = [&](TiffTree& parent, std::uint64_t from, std::uint64_t tag) -> TiffTree* {
    parent.entries.erase(tag);
    TiffDirectory found = entries(integer(from, tag));
    return found.empty() ? nullptr : &parent.children.emplace_back(TiffTree{tag, std::move(found)});
  };
  TiffTree root{.entries = entries(directory)};
  if (TiffTree* camera = follow(root, directory, TIFFTAG_EXIFIFD))
    follow(*camera, integer(directory, TIFFTAG_EXIFIFD), TIFFTAG_INTEROPERABILITYIFD);
  follow(root, directory, TIFFTAG_GPSIFD);
  return root;
}

void TiffWriter::put(std::size_t offset, std::size_t size, std::uint64_t value) {
  for (std::size_t i = 0; i < size; ++i) {
    file_.at(offset + i) =
        static_cast<std::byte>(value >> 8 * (layout_.big_endian ? size - 1 - i : i));
  }
}

void TiffWriter::append_first_directory(TiffTree root) {
  put(layout_.word, layout_.word, append(std::move(root)));
}

// Appends `size` zeros at an even offset, as TIFF requires, and returns that offset.
std::size_t TiffWriter::extend(std::size_t size) {
  const std::size_t offset = file_.size() + file_.size() % 2;
  file_.resize(offset + size);
  return offset;
}

std::size_t TiffWriter::append(TiffTree tree) {
  const std::size_t word = layout_.word;
  for (const TiffTree& child : tree.children)
    tree.entries[child.tag] = {word == 8 ? TIFF_IFD8 : TIFF_LONG, 1, {}};
  const std::size_t count = tree.entries.size();
  const std::size_t start = extend(layout_.count_bytes() + count * layout_.entry_bytes() + word);
  put(start, layout_.count_bytes(), count);
  std::size_t at = start + layout_.count_bytes();
  for (const auto& [tag, entry] : tree.entries) {
    put(at, 2, tag);
    put(at + 2, 2, entry.type);
    put(at + 4, word, entry.count);
    const std::size_t field = at + 4 + word;
    const std::size_t place = entry.values.size() > word ? extend(entry.values.size()) : field;
    if (place != field) put(field, word, place);
    std::ranges::copy(entry.values, file_.data() + place);
    const auto child = std::ranges::find(tree.children, tag, &TiffTree::tag);
    if (child != tree.children.end()) put(field, word, append(std::move(*child)));
    at += layout_.entry_bytes();
  }
  return start;
}

Bytes exif_with(TiffTree root, bool big_endian) {
  Bytes exif;
  append(exif, big_endian ? kBigEndianHeader : kLittleEndianHeader);
  exif.resize(8);
  TiffWriter({big_endian, 4}, exif).append_first_directory(std::move(root));
  return exif;
}

}  // namespace subtexel::io
