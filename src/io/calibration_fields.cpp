#include "io/calibration_fields.hpp"

#include <algorithm>
#include <sstream>

#include <yaml-cpp/yaml.h>
#include <pugixml.hpp>

#include "base/fail.hpp"

namespace subtexel::io {
namespace {

using detail::fail;

void add_words(std::string text, std::vector<std::string>& words) {
  std::ranges::replace_if(
      text, [](char c) { return c == '[' || c == ']' || c == ';' || c == '"'; }, ' ');
  std::istringstream stream(text);
  words.insert(words.end(), std::istream_iterator<std::string>(stream), {});
}

// Aliases let a small file spell out a huge list, so only as much is followed as a matrix needs.
void add_words(const YAML::Node& node, int depth, std::vector<std::string>& words) {
  constexpr std::size_t kLongest = 64;
  if (node.IsScalar()) return add_words(node.Scalar(), words);
  if (depth == 0) return;
  if (node.IsMap() && node["data"]) return add_words(node["data"], depth - 1, words);
  for (std::size_t i = 0;
       node.IsSequence() && i < node.size() && words.size() < kLongest && i < kLongest; ++i)
    add_words(node[i], depth - 1, words);
}

Fields from_yaml(const std::string& original) try {
  std::string text = original;
  std::ranges::replace(text, '\t', ' ');  // YAML forbids tabs, and editors put them in
  Fields fields;
  const YAML::Node root = YAML::Load(text);
  if (!root.IsMap()) return fields;
  for (const auto& entry : root) add_words(entry.second, 2, fields[entry.first.Scalar()] = {});
  return fields;
} catch (const YAML::Exception& error) {
  fail(ErrorCode::file, "line {}: this is not YAML ({}){}", error.mark.line + 1, error.msg,
       original.find("\n\t") == std::string::npos ? "" : "; indent it with spaces, not tabs");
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
    add_words((data ? data : node).child_value(), fields[node.name()] = {});
  }
  return fields;
}

Fields from_assignments(const std::string& text) {
  Fields fields;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t sign = line.find('=');
    std::string key;
    if (sign != std::string::npos && std::istringstream(line.substr(0, sign)) >> key)
      add_words(line.substr(sign + 1), fields[key] = {});
  }
  return fields;
}

}  // namespace

Fields fields_of(ByteSpan file) {
  std::string text(reinterpret_cast<const char*>(file.data()), file.size());
  if (text.find('\0') != std::string::npos)
    fail(ErrorCode::file, "it is binary or UTF-16; give a calibration as UTF-8 text");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string::npos) fail(ErrorCode::file, "the file is empty");
  if (text[start] == '<') return from_xml(text);
  Fields assigned = from_assignments(text);
  return assigned.contains("cam0") || assigned.contains("cam1") ? assigned : from_yaml(text);
}

}  // namespace subtexel::io
