#pragma once

#include "io/formats.hpp"

namespace subtexel::io {

/// What a file of `format` gets of `source`, for an upright image of `shape` whose channels it
/// holds. Each part that it has no room for gives a warning.
Metadata carried_over(const Metadata& source, const FileFormat& format, Shape shape);

}  // namespace subtexel::io
