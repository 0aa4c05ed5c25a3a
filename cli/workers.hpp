// The threads that share a command's files.
#pragma once

#include "device_choice.hpp"
#include "progress.hpp"

namespace subtexel::cli {

/// A file, or a pair of them, that one thread has taken.
struct Turn {
  std::size_t index;
  std::size_t remaining;  ///< about how many the thread has left, this one included
};

/// What each thread works with.
struct Share {
  const Settings& settings;  ///< Its `threads` is this worker's part of the total.
  OptionalGpu& gpu;
  Progress& progress;
  std::function<std::optional<Turn>()> next;
};

/// Calls `work` on up to `most_workers` threads, which take `count` turns between them. If
/// `settings` allows more threads than there are workers, each worker gets an equal part of them to
/// use within a turn. Each different warning is printed once.
Tally share_out(const Settings& settings, std::size_t count, int most_workers,
                const std::function<void(const Share&)>& work);

}  // namespace subtexel::cli
