// TIFF's directories of tags, which EXIF data and a JPEG's index of images have too. Tags move as
// bytes here, since libtiff would drop those that it does not know. Damaged ones are left out.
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
  /// A tag, a type, a count, and the values or their offset.
  [[nodiscard]] std::size_t entry_bytes() const { return 4 + 2 * word; }

  bool big_endian;
  std::size_t word;  ///< of an offset: 4, or 8 in BigTIFF. The first directory's is the second word
};

/// BigTIFF's does not count.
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
  /// With the directories of the camera's and the GPS tags.
  TiffTree tree(std::uint64_t directory);

 private:
  [[nodiscard]] std::uint64_t count_in(std::uint64_t directory) const;
  [[nodiscard]] std::optional<TiffEntry> entry_at(std::uint64_t offset) const;
  [[nodiscard]] std::uint64_t offset_of(ByteSpan values) const;

  ByteSpan file_;
  TiffLayout layout_;
  std::uint64_t unread_;  // so that tags which share their values cannot multiply the file's size
};

class TiffWriter {
 public:
  TiffWriter(TiffLayout layout, Bytes& file) : layout_(layout), file_(file) {}

  /// Replaces a number that lies in the file.
  void put(std::size_t offset, std::size_t size, std::uint64_t value);
  /// The values must not lie in the file, which grows.
  void append_first_directory(TiffTree root);

 private:
  std::size_t extend(std::size_t size);
  std::size_t append(TiffTree tree);

  TiffLayout layout_;
  Bytes& file_;
};

/// EXIF data is a TIFF without pixels.
Bytes exif_with(TiffTree root, bool big_endian);

}  // namespace subtexel::io
