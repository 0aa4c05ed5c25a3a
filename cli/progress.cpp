#include "progress.hpp"

#include <unistd.h>

#include <cstdio>
#include <string>

#include <fmt/format.h>

#include "messages.hpp"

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
  const std::lock_guard lock(mutex_);
  ++failed_;
  print_above_bar(message);
}

void Progress::warn(std::string_view message) {
  const std::lock_guard lock(mutex_);
  ++warnings_;
  print_above_bar(message);
}

void Progress::print_above_bar(std::string_view message) const {
  erase();
  print_message(message);
  draw();
}

void Progress::erase() const {
  if (has_bar_) std::fputs("\r\x1B[K", stderr);
}

void Progress::draw() const {
  constexpr std::size_t kWidth = 30;
  if (!has_bar_) return;
  const std::size_t done = succeeded_ + failed_;
  const std::string bar(kWidth * done / total_, '=');
  std::fputs(fmt::format("\r[{:<{}}] {}/{}", bar, kWidth, done, total_).c_str(), stderr);
}

}  // namespace subtexel::cli
