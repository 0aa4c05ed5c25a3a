// The .cube format, in Adobe's (Iridas) and Resolve's dialects. Keywords are read in a first pass,
// so that they may stand anywhere. Tables grow as their rows are read, so a false size in the
// header allocates nothing.
#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <string>

#include "base/lut_limits.hpp"
#include "io/file.hpp"

namespace subtexel {
namespace io {
namespace {

using Triple = std::array<float, 3>;

constexpr std::string_view kBlanks = " \t\v\f";

/// A line that is not blank, without its indentation and its comment.
struct Line {
  std::int64_t number = 0;
  std::string_view text;
};

template <class... Args>
[[noreturn]] void fail_at(const Line& line, fmt::format_string<Args...> message, Args&&... args) {
  detail::fail(ErrorCode::file, "line {}: {}", line.number,
               fmt::format(message, std::forward<Args>(args)...));
}

// Makes text fit for an error message. A file of another kind may hold any bytes, and lines of any
// length.
std::string printable(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  std::string shown(text.substr(0, kLongest));
  std::ranges::replace_if(
      shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return text.size() > kLongest ? shown + "..." : shown;
}

/// Removes the first word from `text` and returns it. The result is empty if no word is left.
std::string_view take_word(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(kBlanks));
  text.remove_prefix(word.size());
  return word;
}

/// Calls visit(line) for each line that is not blank, and returns the last of them. Lines end in
/// LF, CRLF or CR.
template <class Visit>
Line for_each_line(std::string_view text, const Visit& visit) {
  Line last{1, {}};
  for (std::int64_t number = 1; !text.empty(); ++number) {
    const auto length = static_cast<std::size_t>(
        std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin());
    std::string_view content = text.substr(0, length);
    text.remove_prefix(length);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
    content = content.substr(0, content.find('#'));
    const std::size_t start = content.find_first_not_of(kBlanks);
    if (start == std::string_view::npos) continue;
    last = {number, content.substr(start)};
    visit(last);
  }
  return last;
}

template <class Number>
std::optional<Number> number_in(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return value;
}

template <std::size_t Count>
std::array<float, Count> numbers_on(const Line& line) {
  std::array<float, Count> values{};
  std::string_view rest = line.text;
  std::size_t found = 0;
  for (std::string_view word; !(word = take_word(rest)).empty(); ++found) {
    // Parsing as a double lets a value that is too small for float32 become 0 instead of an error.
    const std::optional<double> value = number_in<double>(word);
    if (!value || !detail::is_lut_value(static_cast<float>(*value))) {
      fail_at(line, "'{}' is not a number within +-{}; write one such as 0.25", printable(word),
              detail::kLargestLutValue);
    }
    if (found < Count) values.at(found) = static_cast<float>(*value);
  }
  if (found != Count) fail_at(line, "there are {} numbers; give {}", found, Count);
  return values;
}

// A line that begins with "nan" or "inf" counts as a row, so that its error speaks of a bad number
// and not of an unknown keyword.
bool is_row(const Line& line) {
  if (std::string_view("0123456789+-.").find(line.text.front()) != std::string_view::npos)
    return true;
  std::string_view rest = line.text;
  return number_in<double>(take_word(rest)).has_value();
}

/// The first pass: the arguments of each keyword, and the number of rows.
class Header {
 public:
  explicit Header(std::string_view text) {
    last_line_ = for_each_line(text, [this](const Line& line) {
      if (is_row(line)) {
        ++rows_;
      } else {
        add_keyword(line);
      }
    });
  }

  [[nodiscard]] int size_1d() const { return size_1d_; }
  [[nodiscard]] int size_3d() const { return size_3d_; }
  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] const Line& last_line() const { return last_line_; }

  /// Returns a table that has its domain but no values yet. DOMAIN_MIN and DOMAIN_MAX apply only if
  /// `is_first`, which means that this table is the first to be applied to an image.
  [[nodiscard]] LutTable domain_of(const std::string& range_keyword, bool is_first) const {
    LutTable table;
    const Line* range = find(range_keyword);
    const Line* min = is_first ? find("DOMAIN_MIN") : nullptr;
    const Line* max = is_first ? find("DOMAIN_MAX") : nullptr;
    if (range != nullptr) {
      const auto [low, high] = numbers_on<2>(*range);
      table.domain_min.fill(low);
      table.domain_max.fill(high);
    }
    for (const auto& [line, edge] : {std::pair{min, &table.domain_min}, {max, &table.domain_max}}) {
      if (line == nullptr) continue;
      const Triple values = numbers_on<3>(*line);
      if (range != nullptr && values != *edge) {
        fail_at(*line, "this contradicts {} on line {}; keep one of them", range_keyword,
                range->number);
      }
      *edge = values;
    }
    for (const Line* line : {range, max, min}) {
      if (line != nullptr) check_domain(*line, table);
    }
    return table;
  }

 private:
  static constexpr std::array kKeywords{
      "TITLE",      "LUT_1D_SIZE",        "LUT_3D_SIZE",       "DOMAIN_MIN",
      "DOMAIN_MAX", "LUT_1D_INPUT_RANGE", "LUT_3D_INPUT_RANGE"};

  void add_keyword(Line line) {
    const std::string spelled = printable(take_word(line.text));
    std::string keyword = spelled;
    for (char& c : keyword) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    if (keyword == "LUT_IN_VIDEO_RANGE" || keyword == "LUT_OUT_VIDEO_RANGE") {
      fail_at(line,
              "{} is not supported; export the table for full range, or delete this line to "
              "apply it to the stored values",
              keyword);
    }
    if (std::ranges::find(kKeywords, keyword) == kKeywords.end()) {
      fail_at(line, "'{}' is neither a number nor a keyword of .cube; start a comment with #",
              spelled);
    }
    const auto [earlier, is_new] = arguments_.emplace(keyword, line);
    if (!is_new && keyword != "TITLE") {
      fail_at(line, "{} was given on line {} too; keep one of them", keyword,
              earlier->second.number);
    }
    if (keyword == "LUT_1D_SIZE") size_1d_ = size_on(line, keyword, Lut::kMaxSize1d);
    if (keyword == "LUT_3D_SIZE") size_3d_ = size_on(line, keyword, Lut::kMaxSize3d);
  }

  static int size_on(const Line& line, std::string_view keyword, int most) {
    std::string_view rest = line.text;
    const std::string_view word = take_word(rest);
    const int size = number_in<int>(word).value_or(0);
    if (size < 2 || size > most || !take_word(rest).empty()) {
      fail_at(line, "{} is '{}'; give one integer from 2 to the limit of {}", keyword,
              printable(line.text.substr(static_cast<std::size_t>(word.data() - line.text.data()))),
              most);
    }
    return size;
  }

  static void check_domain(const Line& line, const LutTable& table) {
    for (std::size_t c = 0; c < 3; ++c) {
      if (detail::is_lut_domain(table.domain_min.at(c), table.domain_max.at(c))) continue;
      fail_at(line, "the domain runs from {} to {}; give a maximum above the minimum",
              table.domain_min.at(c), table.domain_max.at(c));
    }
  }

  [[nodiscard]] const Line* find(const std::string& keyword) const {
    const auto found = arguments_.find(keyword);
    return found == arguments_.end() ? nullptr : &found->second;
  }

  std::map<std::string, Line> arguments_;
  int size_1d_ = 0;
  int size_3d_ = 0;
  std::int64_t rows_ = 0;
  Line last_line_;
};

Lut parse_cube(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  const Header header(text);
  const std::int64_t rows_1d = header.size_1d();
  const std::int64_t rows = rows_1d + header.size_3d() * header.size_3d() * header.size_3d();
  if (rows == 0) {
    fail_at(header.last_line(),
            "the file ends without LUT_1D_SIZE or LUT_3D_SIZE; give a .cube file");
  }
  std::optional<LutTable> table_1d;
  std::optional<LutTable> table_3d;
  if (rows_1d > 0) table_1d = header.domain_of("LUT_1D_INPUT_RANGE", true);
  if (rows > rows_1d) table_3d = header.domain_of("LUT_3D_INPUT_RANGE", rows_1d == 0);

  std::int64_t row = 0;
  for_each_line(text, [&](const Line& line) {
    if (!is_row(line)) return;
    const Triple point = numbers_on<3>(line);
    if (row == rows) {
      fail_at(line, "the sizes call for {} rows, but the file has {}; correct the size", rows,
              header.rows());
    }
    std::vector<float>& values = (row++ < rows_1d ? table_1d : table_3d)->values;
    values.insert(values.end(), point.begin(), point.end());
  });
  if (row < rows) {
    fail_at(header.last_line(),
            "the file ends after {} of its {} rows; give the whole file, or correct the size", row,
            rows);
  }
  return {std::move(table_1d), std::move(table_3d)};
}

}  // namespace
}  // namespace io

Lut read_lut(std::span<const std::byte> file) {
  return io::parse_cube({reinterpret_cast<const char*>(file.data()), file.size()});
}

Lut read_lut(const std::filesystem::path& path) {
  return io::naming_file("read", path, [&] { return read_lut(io::load_file(path)); });
}

}  // namespace subtexel
