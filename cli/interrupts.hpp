#pragma once

#include <mutex>
#include <shared_mutex>

namespace subtexel::cli {

/// From now on Ctrl-C and SIGTERM end the process as usual, but only between the writes of files.
/// Call it before any other thread starts.
void defer_interrupts();

/// Held while a file is written.
std::shared_lock<std::shared_mutex> hold_interrupts();

}  // namespace subtexel::cli
