#include "progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>

#include <fmt/core.h>

namespace subtexel::cli {

Progress::Progress(std::size_t total)
    : total_(total), has_bar_(total > 1 && isatty(STDERR_FILENO) != 0) {
  draw();
}

Progress::~Progress() { erase(); }

void Progress::succeed() {
  const std::lock_guard lock(mutex_);
  ++succeeded_;
  draw();
}

void Progress::fail(std::string_view message) {
  // A file's name must not steer the terminal.
  std::string shown(message);
  std::ranges::replace_if(
      shown, [](char c) { return static_cast<unsigned char>(c) < ' '; }, '?');
  const std::lock_guard lock(mutex_);
  ++failed_;
  erase();
  fmt::print(stderr, "subtexel: {}\n", shown);
  draw();
}

void Progress::erase() const {
  if (has_bar_) std::fputs("\r\x1B[K", stderr);
}

void Progress::draw() const {
  constexpr std::size_t kWidth = 30;
  if (!has_bar_) return;
  const std::size_t done = succeeded_ + failed_;
  fmt::print(stderr, "\r[{:<{}}] {}/{}", std::string(kWidth * done / total_, '='), kWidth, done,
             total_);
}

}  // namespace subtexel::cli
