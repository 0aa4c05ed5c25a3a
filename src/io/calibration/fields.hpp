// The syntax of calibration files, apart from what their keys mean.
#pragma once

#include <map>
#include <optional>

#include "io/formats.hpp"

namespace subtexel::io {

/// Maps each key to the words of its value. For a matrix those are the elements of its "data", row
/// by row. A key inside a section or a map is stored as "section.key".
using Fields = std::map<std::string, std::vector<std::string>, std::less<>>;

/// Parses XML, JSON, YAML, or one of the formats of fields_of_lines().
Fields fields_of(ByteSpan file);

/// Parses the text formats of Middlebury, KITTI, ZED and COLMAP, and ROS's INI. Returns nullopt for
/// any other text. The cameras of COLMAP and ROS go into sections cam0, cam1 and so on, as in
/// Kalibr's YAML.
std::optional<Fields> fields_of_lines(const std::string& text);

/// Appends the words of `text`, which white space, square brackets, semicolons and quotes separate.
void add_words(std::string text, std::vector<std::string>& words);

}  // namespace subtexel::io
