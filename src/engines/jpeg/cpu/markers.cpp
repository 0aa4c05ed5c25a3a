// The marker segments in front of a baseline JPEG's scan (T.81, annex B). Files are untrusted, and
// this gives up on whatever is unusual, so that libjpeg decides what such a file means.
#include <algorithm>
#include <string_view>

#include "engines/jpeg/header.hpp"

namespace subtexel::detail::jpeg {
namespace {

enum Marker {
  kBaselineFrame = 0xC0,
  kExtendedFrame = 0xC1,
  kHuffmanTables = 0xC4,
  kStartOfImage = 0xD8,
  kStartOfScan = 0xDA,
  kQuantisationTables = 0xDB,
  kRestartInterval = 0xDD,
  kJfif = 0xE0,
  kExif = 0xE1,
  kProfile = 0xE2,
  kAdobe = 0xEE,
  kLastApplication = 0xEF,
  kComment = 0xFE,
};

constexpr int kSlots = 4;
constexpr int kLongestSide = 65500;
/// This keeps every bit position in a scan within an int.
constexpr std::size_t kMostDataBytes = std::size_t{1} << 27;

using ByteSpan = std::span<const std::byte>;

/// Takes bytes from the front of a span. Past its end it gives zeros, and remembers that.
class Cursor {
 public:
  explicit Cursor(ByteSpan bytes) : rest_(bytes) {}

  ByteSpan take(int count) {
    if (count < 0 || count > std::ssize(rest_)) has_overrun_ = true;
    const ByteSpan taken = rest_.first(has_overrun_ ? 0 : static_cast<std::size_t>(count));
    rest_ = has_overrun_ ? ByteSpan() : rest_.subspan(taken.size());
    return taken;
  }

  int byte() {
    const ByteSpan taken = take(1);
    return taken.empty() ? 0 : std::to_integer<int>(taken[0]);
  }

  int word() {
    const int high = byte();
    return high << 8 | byte();
  }

  /// Takes `prefix` if it comes next.
  bool skip(std::string_view prefix) {
    const bool matches = std::string_view(reinterpret_cast<const char*>(rest_.data()), rest_.size())
                             .starts_with(prefix);
    if (matches) rest_ = rest_.subspan(prefix.size());
    return matches;
  }

  [[nodiscard]] ByteSpan rest() const { return rest_; }
  [[nodiscard]] bool has_overrun() const { return has_overrun_; }
  [[nodiscard]] bool is_used_up() const { return rest_.empty() && !has_overrun_; }

 private:
  ByteSpan rest_;
  bool has_overrun_ = false;
};

// Reads one table of a DHT segment. A code of all ones is refused, because a decoder could not tell
// it from the ones that pad a scan's last byte.
std::optional<HuffmanCode> read_code(Cursor& segment, bool is_dc) {
  HuffmanCode code{};
  int next_code = 0;
  int symbols = 0;
  for (int length = 1; length <= kLongestCode; ++length, next_code *= 2) {
    const int count = segment.byte();
    const int offset = symbols - next_code;
    next_code += count;
    symbols += count;
    if (next_code >= 1 << length || symbols > std::ssize(code.symbols)) return std::nullopt;
    code.lengths[length - 1] = {static_cast<std::uint16_t>(next_code << (kLongestCode - length)),
                                static_cast<std::uint16_t>(offset & 255)};
  }
  std::ranges::transform(segment.take(symbols), code.symbols, std::to_integer<std::uint8_t>);
  if (is_dc && std::ranges::max(code.symbols) > 15) return std::nullopt;
  return code;
}

// 0 if the symbol has no code.
int length_of(const HuffmanCode& code, int wanted) {
  int found = 0;
  code.for_each_code([&](int symbol, unsigned /*bits*/, int length) {
    if (symbol == wanted) found = length;
  });
  return found;
}

int flat_mcu_bits_of(const Header& header) {
  int bits = 0;
  for (int index = 0; index < header.shape.channels; ++index) {
    const Component& component = header.components[index];
    const CodePair& pair = header.tables.pairs[component.pair];
    const int dc = length_of(pair.dc, 0);
    const int ac = length_of(pair.ac, kEndOfBlock);
    if (dc == 0 || ac == 0) return 0;
    bits += component.blocks() * (dc + ac);
  }
  return bits;
}

/// Each read_ function parses one kind of segment, and returns false if libjpeg must take the file.
class Parser {
 public:
  explicit Parser(const Tables& standard) {
    for (const int slot : {0, 1}) {
      codes_[0][slot] = standard.pairs[slot].dc;
      codes_[1][slot] = standard.pairs[slot].ac;
    }
  }

  std::optional<Header> parse(Cursor file) {
    if (file.word() != (0xFF00 | kStartOfImage)) return std::nullopt;
    int marker = 0;
    while (marker != kStartOfScan) {
      if (file.byte() != 0xFF) return std::nullopt;
      do marker = file.byte();
      while (marker == 0xFF);
      const Cursor segment(file.take(file.word() - 2));
      if (file.has_overrun() || !read_segment(marker, segment)) return std::nullopt;
    }
    header_.data = file.rest();
    // Every block takes at least two bits. Checking that keeps a tiny file from claiming a huge
    // image, and with it a huge workspace.
    const auto blocks = static_cast<std::size_t>(header_.mcus() * header_.blocks_in_mcu());
    if (4 * header_.data.size() < blocks || header_.data.size() > kMostDataBytes)
      return std::nullopt;
    header_.flat_mcu_bits = flat_mcu_bits_of(header_);
    return header_;
  }

 private:
  bool read_segment(int marker, Cursor segment) {
    switch (marker) {
      case kBaselineFrame:
      case kExtendedFrame: return read_frame(segment);
      case kHuffmanTables: return read_codes(segment);
      case kQuantisationTables: return read_quantisers(segment);
      case kRestartInterval: header_.restart_interval = segment.word(); return segment.is_used_up();
      case kStartOfScan: return read_scan(segment) && is_grey_or_ycbcr();
      default:
        return marker == kComment ||
               (marker >= kJfif && marker <= kLastApplication && note_metadata(marker, segment));
    }
  }

  bool note_metadata(int marker, Cursor segment) {
    using namespace std::string_view_literals;
    const std::size_t bytes = segment.rest().size();
    if (marker == kJfif && bytes >= 14 && segment.skip("JFIF\0"sv)) is_jfif_ = true;
    if (marker == kProfile && segment.skip("ICC_PROFILE\0"sv)) header_.has_profile = true;
    if (marker == kAdobe && bytes >= 12 && segment.skip("Adobe"))
      adobe_transform_ = std::to_integer<int>(segment.rest()[6]);
    if (marker != kExif || !segment.skip("Exif\0\0"sv)) return true;
    // A second EXIF segment may continue the first one's data, so such a file is left to libjpeg.
    const bool is_first = header_.exif.empty();
    header_.exif = segment.rest();
    return is_first;
  }

  bool read_frame(Cursor& segment) {
    Shape& shape = header_.shape;
    if (shape.width != 0 || segment.byte() != 8) return false;
    shape.height = segment.word();
    shape.width = segment.word();
    shape.channels = segment.byte();
    if (std::min(shape.width, shape.height) == 0 ||
        std::max(shape.width, shape.height) > kLongestSide ||
        (shape.channels != 1 && shape.channels != kMostComponents)) {
      return false;
    }
    for (int index = 0; index < shape.channels; ++index) {
      identifiers_[index] = segment.byte();
      const int factors = segment.byte();
      Component& component = header_.components[index] = {factors >> 4, factors & 15, 0};
      quantiser_slots_[index] = segment.byte();
      if (component.blocks() == 0 || std::max(component.across, component.down) > 2) return false;
    }
    auto& [luma, blue, red] = header_.components;
    if (shape.channels == 1) luma = {1, 1, 0};
    return segment.is_used_up() && blue.across == red.across && blue.down == red.down &&
           blue.across <= luma.across && blue.down <= luma.down &&
           header_.blocks_in_mcu() <= kMostBlocksInMcu;
  }

  bool read_codes(Cursor& segment) {
    while (!segment.rest().empty()) {
      const int name = segment.byte();
      const int kind = name >> 4;
      const int slot = name & 15;
      if (kind > 1 || slot >= kSlots) return false;
      codes_[kind][slot] = read_code(segment, kind == 0);
      if (!codes_[kind][slot]) return false;
    }
    return segment.is_used_up();
  }

  // A table of 16-bit entries has a high nibble of 1 in its first byte, so the test of the slot
  // refuses it too.
  bool read_quantisers(Cursor& segment) {
    while (!segment.rest().empty()) {
      const int slot = segment.byte();
      if (slot >= kSlots) return false;
      quantisers_[slot] = segment.take(kCoefficients);
    }
    return segment.is_used_up();
  }

  bool read_scan(Cursor& segment) {
    if (header_.shape.width == 0 || segment.byte() != header_.shape.channels) return false;
    for (int index = 0; index < header_.shape.channels; ++index) {
      const int identifier = segment.byte();
      const int slots = segment.byte();
      const int quantiser = quantiser_slots_[index];
      if (std::ranges::find(identifiers_, identifier) != identifiers_ + index ||
          quantiser >= kSlots || quantisers_[quantiser].empty() ||
          !use_codes(header_.components[index], slots >> 4, slots & 15)) {
        return false;
      }
      std::ranges::transform(quantisers_[quantiser], header_.tables.quantisers[index],
                             std::to_integer<std::uint8_t>);
    }
    // Ss, Se, and Ah with Al: a sequential scan has coefficients 0 to 63, with all of their bits.
    return segment.byte() == 0 && segment.byte() == kCoefficients - 1 && segment.byte() == 0 &&
           segment.is_used_up();
  }

  bool use_codes(Component& component, int dc, int ac) {
    if (std::max(dc, ac) >= kSlots || !codes_[0][dc] || !codes_[1][ac]) return false;
    CodePair* pairs = header_.tables.pairs;
    const CodePair own{*codes_[0][dc], *codes_[1][ac]};
    component.pair = static_cast<int>(std::find(pairs, pairs + header_.pairs, own) - pairs);
    if (component.pair == header_.pairs) pairs[header_.pairs++] = own;
    return true;
  }

  [[nodiscard]] bool is_grey_or_ycbcr() const {
    if (header_.shape.channels == 1 || is_jfif_) return true;
    if (adobe_transform_) return *adobe_transform_ != 0;
    return !std::ranges::equal(identifiers_, std::string_view("RGB"));
  }

  Header header_{};
  int identifiers_[kMostComponents] = {-1, -1, -1};
  int quantiser_slots_[kMostComponents] = {};
  ByteSpan quantisers_[kSlots];
  std::optional<HuffmanCode> codes_[2][kSlots];  // DC, and then AC
  bool is_jfif_ = false;
  std::optional<int> adobe_transform_;
};

}  // namespace

std::optional<Header> parse_header(std::span<const std::byte> file, const Tables& standard) {
  return Parser(standard).parse(Cursor(file));
}

}  // namespace subtexel::detail::jpeg
