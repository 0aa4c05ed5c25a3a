// Tags move between directories as bytes. libtiff would drop those that it does not know, and
// libexif sees only a file's first 64 KiB.
#include "io/metadata/tiff_exif.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <tiff.h>

namespace subtexel::io {
namespace {

// Of the first directory's tags, those that say nothing about how the pixels are stored.
constexpr std::array kDescriptiveTags{TIFFTAG_IMAGEDESCRIPTION,
                                      TIFFTAG_MAKE,
                                      TIFFTAG_MODEL,
                                      TIFFTAG_ORIENTATION,
                                      TIFFTAG_XRESOLUTION,
                                      TIFFTAG_YRESOLUTION,
                                      TIFFTAG_RESOLUTIONUNIT,
                                      TIFFTAG_SOFTWARE,
                                      TIFFTAG_DATETIME,
                                      TIFFTAG_ARTIST,
                                      TIFFTAG_COPYRIGHT,
                                      TIFFTAG_EXIFIFD,
                                      TIFFTAG_GPSIFD};

// By TIFF's number for a type; 0 where there is none.
constexpr std::array<std::size_t, 19> kValueBytes{0, 1, 1, 2, 4, 8, 1, 1, 2, 4,
                                                  8, 4, 8, 4, 0, 0, 8, 8, 8};

struct Entry {
  std::uint64_t type;
  std::uint64_t count;
  ByteSpan values;
};
using Directory = std::map<std::uint64_t, Entry>;

/// A directory, and those that its tags point to.
struct Tree {
  std::uint64_t tag = 0;
  Directory entries = {};
  std::vector<Tree> children = {};
};

struct Layout {
  [[nodiscard]] std::size_t count_bytes() const { return word == 8 ? 8 : 2; }
  /// A tag, a type, a count, and the values or their offset.
  [[nodiscard]] std::size_t entry_bytes() const { return 4 + 2 * word; }
  [[nodiscard]] std::size_t shift(std::size_t index, std::size_t size) const {
    return 8 * (big_endian ? size - 1 - index : index);
  }

  bool big_endian;
  std::size_t word;  ///< of an offset: 4, or 8 in BigTIFF. The first directory's is the second word
};

class Reader {
 public:
  explicit Reader(ByteSpan file)
      : file_(file), layout_{starts_with(file, "MM"), 4}, unread_(file.size()) {
    if (number(2, 2) == TIFF_VERSION_BIG) layout_.word = 8;
  }

  [[nodiscard]] Layout layout() const { return layout_; }
  [[nodiscard]] std::uint64_t first_offset() const { return number(layout_.word, layout_.word); }

  Directory directory(std::uint64_t offset) {
    Directory entries;
    const std::size_t word = layout_.word;
    const std::uint64_t listed = number(offset, layout_.count_bytes());
    std::uint64_t at = offset + layout_.count_bytes();
    for (std::uint64_t i = 0; i < listed && !slice(at, layout_.entry_bytes()).empty();
         ++i, at += layout_.entry_bytes()) {
      const std::uint64_t type = number(at + 2, 2);
      const std::uint64_t count = number(at + 4, word);
      if (type >= kValueBytes.size() || count > file_.size()) continue;
      const std::uint64_t size = count * kValueBytes.at(type);
      const std::uint64_t field = at + 4 + word;
      const ByteSpan values = slice(size <= word ? field : number(field, word), size);
      if (values.empty() || size > unread_) continue;
      unread_ -= size;
      entries.emplace(number(at, 2), Entry{type, count, values});
    }
    return entries;
  }

  Tree exif() {
    Tree root{.entries = directory(first_offset())};
    std::erase_if(root.entries, [](const auto& entry) {
      return std::ranges::count(kDescriptiveTags, static_cast<int>(entry.first)) == 0;
    });
    if (Tree* exif = follow(root, TIFFTAG_EXIFIFD)) follow(*exif, TIFFTAG_INTEROPERABILITYIFD);
    follow(root, TIFFTAG_GPSIFD);
    return root;
  }

 private:
  /// Empty if it leaves the file.
  [[nodiscard]] ByteSpan slice(std::uint64_t offset, std::uint64_t size) const {
    const bool inside = offset <= file_.size() && size <= file_.size() - offset;
    return inside ? file_.subspan(offset, size) : ByteSpan();
  }

  [[nodiscard]] std::uint64_t number(ByteSpan bytes) const {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i)
      value |= std::to_integer<std::uint64_t>(bytes[i]) << layout_.shift(i, bytes.size());
    return value;
  }

  [[nodiscard]] std::uint64_t number(std::uint64_t offset, std::size_t size) const {
    return number(slice(offset, size));
  }

  Tree* follow(Tree& parent, std::uint64_t tag) {
    const auto pointer = parent.entries.extract(tag);
    if (!pointer || pointer.mapped().count != 1) return nullptr;
    const std::uint64_t offset = number(pointer.mapped().values);
    Directory entries = offset == 0 ? Directory() : directory(offset);
    if (entries.empty()) return nullptr;
    return &parent.children.emplace_back(Tree{tag, std::move(entries)});
  }

  ByteSpan file_;
  Layout layout_;
  std::uint64_t unread_;  // so that tags which share their values cannot multiply the file's size
};

class Writer {
 public:
  Writer(Layout layout, Bytes& file) : layout_(layout), file_(file) {}

  void append_first_directory(Tree root) {
    put(layout_.word, layout_.word, append(std::move(root)));
  }

 private:
  void put(std::size_t offset, std::size_t size, std::uint64_t value) {
    for (std::size_t i = 0; i < size; ++i)
      file_[offset + i] = static_cast<std::byte>(value >> layout_.shift(i, size));
  }

  /// Zeros, at an even offset.
  std::size_t extend(std::size_t size) {
    const std::size_t offset = file_.size() + file_.size() % 2;
    file_.resize(offset + size);
    return offset;
  }

  std::size_t append(Tree tree) {
    const std::size_t word = layout_.word;
    for (const Tree& child : tree.children)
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
      const auto child = std::ranges::find(tree.children, tag, &Tree::tag);
      if (child != tree.children.end()) put(field, word, append(std::move(*child)));
      at += layout_.entry_bytes();
    }
    return start;
  }

  Layout layout_;
  Bytes& file_;
};

}  // namespace

Bytes exif_of_tiff(ByteSpan file) {
  Reader reader(file);
  Tree root = reader.exif();
  // Outside photos, it is where ImageJ, OME and tifffile record the layout of the pages.
  if (root.children.empty()) root.entries.erase(TIFFTAG_IMAGEDESCRIPTION);
  if (root.entries.empty() && root.children.empty()) return {};
  const bool big_endian = reader.layout().big_endian;
  Bytes exif = bytes_from(big_endian ? "MM\0*\0\0\0\0" : "II*\0\0\0\0\0", 8);
  Writer({big_endian, 4}, exif).append_first_directory(std::move(root));
  return exif;
}

void add_exif_to_tiff(ByteSpan exif, Bytes& file) {
  Reader image(file);
  const std::uint64_t pixels_end = image.first_offset();
  Directory entries = image.directory(pixels_end);
  // The values outlive their place in the file.
  std::vector<Bytes> saved;
  for (auto& [tag, entry] : entries)
    entry.values = saved.emplace_back(entry.values.begin(), entry.values.end());
  Tree root = Reader(exif).exif();
  root.entries.merge(entries);
  file.resize(pixels_end);
  Writer(image.layout(), file).append_first_directory(std::move(root));
}

}  // namespace subtexel::io
