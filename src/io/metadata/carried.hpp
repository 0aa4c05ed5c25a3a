#pragma once

#include "io/formats.hpp"

namespace subtexel::io {

/// Adapts the metadata `source` to a file of `format` that holds an upright image of `shape`. The
/// format must be able to hold that image's channels. Each part that has to be left out gives a
/// warning.
Metadata carried_over(const Metadata& source, const FileFormat& format, Shape shape);

}  // namespace subtexel::io
