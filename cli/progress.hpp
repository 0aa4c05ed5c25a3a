#pragma once

#include <cstddef>
#include <mutex>
#include <string_view>

namespace subtexel::cli {

struct Tally {
  std::size_t succeeded;
  std::size_t warnings;
};

/// Counts the files of a job for any number of threads, with a bar if stderr is a terminal.
class Progress {
 public:
  explicit Progress(std::size_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void succeed();
  void fail(std::string_view message);
  void warn(std::string_view message);

  [[nodiscard]] Tally tally() const { return {succeeded_, warnings_}; }

 private:
  void print_above_bar(std::string_view message) const;
  void erase() const;
  void draw() const;

  std::size_t total_;
  bool has_bar_;
  std::mutex mutex_;
  std::size_t succeeded_ = 0;
  std::size_t failed_ = 0;
  std::size_t warnings_ = 0;
};

}  // namespace subtexel::cli
