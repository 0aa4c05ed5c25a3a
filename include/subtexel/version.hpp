// The version of these headers, for the preprocessor. version() gives that of the linked library.
// The build and the Python package take their version from this file.
#pragma once

// NOLINTBEGIN(modernize-macro-to-enum): they are for #if.
#define SUBTEXEL_VERSION_MAJOR 0
#define SUBTEXEL_VERSION_MINOR 2
#define SUBTEXEL_VERSION_PATCH 0
// NOLINTEND(modernize-macro-to-enum)

/// One number that grows with each release, as in `#if SUBTEXEL_VERSION >= 200` for 0.2.0.
#define SUBTEXEL_VERSION \
  (SUBTEXEL_VERSION_MAJOR * 10000 + SUBTEXEL_VERSION_MINOR * 100 + SUBTEXEL_VERSION_PATCH)
