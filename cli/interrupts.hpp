#pragma once

#include <mutex>
#include <shared_mutex>

namespace subtexel::cli {

/// From now on SIGINT, SIGTERM and SIGHUP still end the process, but only while no file is being
/// written. Call this before any other thread starts, since threads inherit its signal mask.
void defer_interrupts();

/// Hold the returned lock while writing a file. A signal then waits until it is released.
std::shared_lock<std::shared_mutex> hold_interrupts();

}  // namespace subtexel::cli
