// The calibration formats that are plain lines. In all of them # begins a comment, and so does a
// semicolon at the start of a line.
#include <algorithm>
#include <sstream>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "io/calibration/fields.hpp"

namespace subtexel::io {
namespace {

using Words = std::vector<std::string>;
using Lines = std::vector<std::string>;

Words words_of(const std::string& text) {
  Words words;
  add_words(text, words);
  return words;
}

std::string joined_words(const std::string& text) {
  return fmt::to_string(fmt::join(words_of(text), " "));
}

// Splits `text` into lines, and drops comments, indentation and blank lines.
Lines lines_of(const std::string& text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream >> std::ws, line);) {
    line.resize(std::min(line.find('#'), line.size()));
    if (!line.starts_with(';') && !words_of(line).empty()) lines.push_back(line);
  }
  return lines;
}

bool starts_a_number(const std::string& word) {
  return std::string_view("0123456789+-.").find(word.front()) != std::string_view::npos;
}

// Parses `key=value` lines: Middlebury's, and ZED's, which lie in [sections]. Within a section a
// semicolon begins a comment. Outside one it separates the rows of Middlebury's matrices.
Fields from_assignments(const Lines& lines) {
  constexpr std::size_t kLongestSection = 64;
  Fields fields;
  std::string section;
  for (const std::string& line : lines) {
    const std::string plain =
        section.empty() && !line.starts_with('[') ? line : line.substr(0, line.find(';'));
    const std::size_t sign = plain.find('=');
    if (plain.starts_with('[')) {
      section = joined_words(plain).substr(0, kLongestSection) + ".";
    } else if (sign != std::string::npos) {
      fields[section + joined_words(plain.substr(0, sign))] = words_of(plain.substr(sign + 1));
    }
  }
  return fields;
}

bool is_kitti_projection(const std::string& line) {
  const Words words = words_of(line);
  const std::string key = words[0].substr(0, words[0].find(':'));
  return words.size() > 1 && starts_a_number(words[1]) &&
         (key == "P0" || key == "P3" || key == "P_rect_00" || key == "P_rect_03");
}

// Each of KITTI's lines has a key, an optional colon, and the key's numbers.
Fields from_kitti(const Lines& lines) {
  Fields fields;
  for (const std::string& line : lines) {
    const std::size_t end = std::min(line.find_first_of(": \t"), line.size() - 1);
    fields[line.substr(0, end)] = words_of(line.substr(end + 1));
  }
  return fields;
}

// In ROS's INI format each name has a line of its own, with its numbers on the lines below. "camera
// matrix" begins a new camera, which takes the width and the height that came before it.
Fields from_ros_ini(const Lines& lines) {
  const std::map<std::string, std::string> keys{{"camera matrix", "camera_matrix"},
                                                {"distortion", "distortion_coefficients"},
                                                {"rectification", "rectification_matrix"},
                                                {"projection", "projection_matrix"}};
  Fields fields;
  Fields others;
  Words* values = &others[""];
  int cameras = 0;
  for (const std::string& line : lines) {
    const std::string name = joined_words(line.substr(0, line.find(';')));
    if (name.empty() || (!line.starts_with('[') && starts_a_number(name))) {
      add_words(name, *values);
      continue;
    }
    if (name == "camera matrix") {
      for (const char* side : {"width", "height"}) {
        if (others.contains(side))
          fields[fmt::format("cam{}.{}", cameras, side)] = std::move(others.extract(side).mapped());
      }
      ++cameras;
    }
    const auto key = keys.find(name);
    values = key == keys.end() ? &others[name]
                               : &fields[fmt::format("cam{}.{}", cameras - 1, key->second)];
    values->clear();
  }
  return fields;
}

// A line of cameras.txt has an id, a model, a width, a height, and the model's parameters.
bool is_colmap_camera(const std::string& line) {
  const Words words = words_of(line);
  return words.size() > 4 && words[0].find_first_not_of("0123456789") == std::string::npos &&
         words[1].find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == std::string::npos;
}

Fields from_colmap(const Lines& lines) {
  Fields fields;
  int index = 0;
  for (const std::string& line : lines) {
    if (!is_colmap_camera(line))
      detail::fail(ErrorCode::file, "'{:.60}' is not a line of COLMAP's cameras.txt",
                   joined_words(line));
    const Words words = words_of(line);
    const std::string section = fmt::format("cam{}.", index++);
    fields[section + "colmap_model"] = {words[1]};
    fields[section + "resolution"] = {words[2], words[3]};
    fields[section + "params"].assign(words.begin() + 4, words.end());
  }
  return fields;
}

}  // namespace

std::optional<Fields> fields_of_lines(const std::string& text) {
  const Lines lines = lines_of(text);
  const auto any = [&](const auto& test) { return std::ranges::any_of(lines, test); };
  if (Fields assigned = from_assignments(lines);
      assigned.contains("cam0") || assigned.contains("cam1") ||
      any([](const std::string& line) { return line.starts_with("[LEFT_CAM_"); })) {
    return assigned;
  }
  if (any(is_kitti_projection)) return from_kitti(lines);
  if (any([](const std::string& line) {
        return joined_words(line.substr(0, line.find(';'))) == "camera matrix";
      }))
    return from_ros_ini(lines);
  if (!lines.empty() && is_colmap_camera(lines.front())) return from_colmap(lines);
  return std::nullopt;
}

}  // namespace subtexel::io
