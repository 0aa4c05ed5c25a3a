#include "base/fork.hpp"

#include <pthread.h>

#include <atomic>

namespace subtexel::detail {
namespace {

std::atomic<unsigned> generation{1};

// Registered at load time: a function's static would take a lock that a fork could leave held.
[[maybe_unused]] const int kRegistered = pthread_atfork(nullptr, nullptr, [] { ++generation; });

}  // namespace

unsigned process_generation() { return generation.load(std::memory_order_relaxed); }

}  // namespace subtexel::detail
