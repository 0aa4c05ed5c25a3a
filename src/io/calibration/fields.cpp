#include "io/calibration/fields.hpp"

#include <algorithm>
#include <sstream>

#include <yaml-cpp/yaml.h>
#include <pugixml.hpp>

#include "base/fail.hpp"

namespace subtexel::io {
namespace {

using detail::fail;

/// Flattens a YAML document into Fields. Aliases let a small file expand into a huge document, so
/// the walk fails once the bytes and nodes that it has visited exceed kMostGrowth times the file's
/// size.
class YamlWalk {
 public:
  explicit YamlWalk(std::size_t file_size) : budget_(kMostGrowth * file_size) {}

  Fields fields_in(const YAML::Node& root) {
    Fields fields;
    for (const auto& entry : root) {
      const std::string& key = entry.first.Scalar();
      if (!entry.second.IsMap() || entry.second["data"]) {
        add_field(key, entry.second, fields);
        continue;
      }
      for (const auto& inner : entry.second)
        add_field(key + "." + inner.first.Scalar(), inner.second, fields);
    }
    return fields;
  }

 private:
  static constexpr std::size_t kMostGrowth = 16;
  static constexpr int kMostDepth = 8;

  void spend(std::size_t amount) {
    if (amount > budget_) {
      fail(ErrorCode::file, "its aliases make it over {} times as large; write the values out",
           kMostGrowth);
    }
    budget_ -= amount;
  }

  void add_field(const std::string& key, const YAML::Node& node, Fields& fields) {
    spend(key.size());
    std::vector<std::string>& words = fields[key] = {};
    if (!node.IsNull()) add(node, kMostDepth, words);
  }

  // A node that cannot hold numbers adds a placeholder word. A key that needs numbers then fails to
  // parse, instead of silently having fewer of them.
  void add(const YAML::Node& node, int depth, std::vector<std::string>& words) {
    spend(node.IsScalar() ? 1 + node.Scalar().size() : 1 + node.size());
    if (node.IsScalar()) {
      add_words(node.Scalar(), words);
    } else if (depth > 0 && node.IsSequence()) {
      for (const YAML::Node& element : node) add(element, depth - 1, words);
    } else if (depth > 0 && node.IsMap() && node["data"]) {
      add(node["data"], depth - 1, words);
    } else {
      words.emplace_back(node.IsNull() ? "null" : "{...}");
    }
  }

  std::size_t budget_;
};

Fields from_yaml(const std::string& original) try {
  std::string text = original;
  std::ranges::replace(text, '\t', ' ');  // YAML forbids tabs, and editors put them in
  const YAML::Node root = YAML::Load(text);
  return root.IsMap() ? YamlWalk(text.size()).fields_in(root) : Fields();
} catch (const YAML::Exception& error) {
  fail(ErrorCode::file, "line {}: this is not YAML ({}){}", error.mark.line + 1, error.msg,
       original.find("\n\t") == std::string::npos ? "" : "; indent it with spaces, not tabs");
}

// Replaces the C and C++ comments of OpenCV's JSON with spaces, which leaves valid YAML. Line
// breaks stay, so that errors give the right line.
std::string without_slash_comments(std::string text) {
  bool is_quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') is_quoted = !is_quoted;
    if (is_quoted && text[i] == '\\') ++i;
    const bool is_line = !is_quoted && text.compare(i, 2, "//") == 0;
    if (is_quoted || !(is_line || text.compare(i, 2, "/*") == 0)) continue;
    const std::size_t found = text.find(is_line ? "\n" : "*/", i + 2);
    const std::size_t end = found == std::string::npos ? text.size() : found + (is_line ? 0 : 2);
    for (; i < end; ++i) text[i] = text[i] == '\n' ? '\n' : ' ';
    --i;
  }
  return text;
}

Fields from_xml(std::string_view text) {
  pugi::xml_document document;
  const pugi::xml_parse_result result = document.load_buffer(text.data(), text.size());
  if (!result) {
    fail(ErrorCode::file, "line {}: this is not XML ({})",
         std::ranges::count(text.substr(0, static_cast<std::size_t>(result.offset)), '\n') + 1,
         result.description());
  }
  Fields fields;
  for (const pugi::xml_node node : document.document_element()) {
    const pugi::xml_node data = node.child("data");
    std::vector<std::string>& words = fields[node.name()] = {};
    // An XML comment splits an element's text into several child nodes.
    for (const pugi::xml_node part : data ? data : node)
      add_words(part.type() == pugi::node_element ? "<...>" : part.value(), words);
  }
  return fields;
}

}  // namespace

void add_words(std::string text, std::vector<std::string>& words) {
  std::ranges::replace_if(
      text, [](char c) { return c == '[' || c == ']' || c == ';' || c == '"'; }, ' ');
  std::istringstream stream(text);
  words.insert(words.end(), std::istream_iterator<std::string>(stream), {});
}

Fields fields_of(ByteSpan file) {
  std::string text(reinterpret_cast<const char*>(file.data()), file.size());
  if (text.find('\0') != std::string::npos)
    fail(ErrorCode::file, "it is binary or UTF-16; give a calibration as UTF-8 text");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string::npos) fail(ErrorCode::file, "the file is empty");
  if (text[start] == '<') return from_xml(text);
  if (text[start] == '{' || text[start] == '/') return from_yaml(without_slash_comments(text));
  std::optional<Fields> lines = fields_of_lines(text);
  return lines ? *std::move(lines) : from_yaml(text);
}

}  // namespace subtexel::io
