// TIFF's directories of tags (IFDs), which EXIF data and a JPEG's multi-picture index use too. Tags
// are copied as raw bytes here, since libtiff would drop those that it does not know. Damaged tags
// are left out.
#pragma once

#include <map>
#include <optional>

#include "io/bytes.hpp"

namespace subtexel::io {

struct TiffEntry {
  std::uint64_t type;
  std::uint64_t count;
  ByteSpan values;
  std::uint64_t offset = 0;  ///< of the entry itself, in the file that it was read from
};

using TiffDirectory = std::map<std::uint64_t, TiffEntry>;

/// A directory, and those that its tags point to.
struct TiffTree {
  std::uint64_t tag = 0;
  TiffDirectory entries = {};
  std::vector<TiffTree> children = {};
};

struct TiffLayout {
  [[nodiscard]] std::size_t count_bytes() const { return word == 8 ? 8 : 2; }
  /// An entry has a tag and a type of 2 bytes each, a word of count, and a word for the values or
  /// their offset.
  [[nodiscard]] std::size_t entry_bytes() const { return 4 + 2 * word; }

  bool big_endian;
  /// The bytes of an offset: 4, or 8 in BigTIFF. The file's second word is the offset of the first
  /// directory.
  std::size_t word;
};

/// Whether the bytes begin with a classic TIFF header. This is false for BigTIFF.
bool has_tiff_header(ByteSpan bytes);

/// A directory is known by its offset, and 0 stands for none.
class TiffReader {
 public:
  explicit TiffReader(ByteSpan file);

  [[nodiscard]] TiffLayout layout() const { return layout_; }
  [[nodiscard]] std::uint64_t number(std::uint64_t offset, std::size_t size) const;
  [[nodiscard]] std::uint64_t first() const { return number(layout_.word, layout_.word); }
  /// Where a directory holds the offset of the next one.
  [[nodiscard]] std::uint64_t link_of(std::uint64_t directory) const;
  /// The first directory and those that follow it, without any loop.
  [[nodiscard]] std::vector<std::uint64_t> chain() const;

  [[nodiscard]] std::optional<TiffEntry> find(std::uint64_t directory, std::uint64_t tag) const;
  /// A tag's first value, or 0.
  [[nodiscard]] std::uint64_t integer(std::uint64_t directory, std::uint64_t tag) const;
  [[nodiscard]] double rational(std::uint64_t directory, std::uint64_t tag) const;

  TiffDirectory entries(std::uint64_t directory);
  /// Reads a directory with its EXIF, interoperability and GPS subdirectories.
  TiffTree tree(std::uint64_t directory);

 private:
  [[nodiscard]] std::uint64_t count_in(std::uint64_t directory) const;
  [[nodiscard]] std::optional<TiffEntry> entry_at(std::uint64_t offset) const;
  [[nodiscard]] std::uint64_t offset_of(ByteSpan values) const;

  ByteSpan file_;
  TiffLayout layout_;
  // How many more bytes of values entries() may return. It starts at the file's size, so that tags
  // which share their values cannot make a copy much larger than the file.
  std::uint64_t unread_;
};

class TiffWriter {
 public:
  TiffWriter(TiffLayout layout, Bytes& file) : layout_(layout), file_(file) {}

  /// Overwrites the number of `size` bytes at `offset`, which must lie within the file.
  void put(std::size_t offset, std::size_t size, std::uint64_t value);
  /// Appends the tree, and points the header at it. The entries' values must not point into the
  /// file, whose buffer may move as it grows.
  void append_first_directory(TiffTree root);

 private:
  std::size_t extend(std::size_t size);
  std::size_t append(TiffTree tree);

  TiffLayout layout_;
  Bytes& file_;
};

/// Builds EXIF data, which is a TIFF file without pixels, from a tree of tags.
Bytes exif_with(TiffTree root, bool big_endian);

}  // namespace subtexel::io
