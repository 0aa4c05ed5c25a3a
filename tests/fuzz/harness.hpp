// A file is either read or refused with an Error. Any other exception ends the run.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <span>

#include "subtexel/error.hpp"
#include "subtexel/io.hpp"

/// Each harness defines it.
void try_file(std::span<const std::byte> file);

inline void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "It is not true that %s.\n", claim);
  std::abort();
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    try_file(std::as_bytes(std::span(data, size)));
  } catch (const subtexel::Error& error) {
    require(error.code() == subtexel::ErrorCode::file, "the error blames the file");
  }
  return 0;
}
