// A user's program, written against release 8f897d2. It must build and pass without any edit.
#pragma once

#include <cstdio>

#include <subtexel/subtexel.hpp>

inline int failures = 0;

inline void expect(bool holds, const char* claim, const char* file, int line) {
  if (holds) return;
  std::fprintf(stderr, "%s:%d: it is no longer true that %s\n", file, line, claim);
  ++failures;
}

#define EXPECT(...) expect((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

template <class Work>
bool fails_with(subtexel::ErrorCode code, const Work& work) {
  try {
    work();
  } catch (const subtexel::Error& error) {
    return error.code() == code;
  }
  return false;
}

void check_enumerators();
void check_structs();
void check_views();
void check_sampler();
void check_files();
void check_operations(subtexel::Context& context);
