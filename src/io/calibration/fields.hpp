// The syntax of calibration files, apart from what their keys mean.
#pragma once

#include <map>
#include <optional>

#include "io/formats.hpp"

namespace subtexel::io {

/// The words under each key. A matrix gives those of its data, row by row. A key inside a section
/// or a map has that one's name and a dot before it.
using Fields = std::map<std::string, std::vector<std::string>, std::less<>>;

/// From XML, JSON, YAML, or the formats of fields_of_lines().
Fields fields_of(ByteSpan file);

/// From Middlebury's, KITTI's, ZED's or COLMAP's text, or ROS's INI. Empty for any other text. The
/// last two give sections cam0, cam1 and so on, as Kalibr's YAML has them.
std::optional<Fields> fields_of_lines(const std::string& text);

/// Spaces, brackets, semicolons and quotes part them.
void add_words(std::string text, std::vector<std::string>& words);

}  // namespace subtexel::io
