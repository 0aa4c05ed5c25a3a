// The syntax of calibration files, apart from what their keys mean.
#pragma once

#include <map>

#include "io/formats.hpp"

namespace subtexel::io {

/// The words under each top-level key. A matrix gives those of its data, row by row.
using Fields = std::map<std::string, std::vector<std::string>, std::less<>>;

/// From XML, YAML (which covers JSON and KITTI's text), or Middlebury's `key=value` lines.
Fields fields_of(ByteSpan file);

}  // namespace subtexel::io
