#pragma once

#include <atomic>
#include <cstdint>

namespace subtexel::detail::matching {

/// The `Atomics` of speckles.hpp.
struct HostAtomics {
  static std::uint32_t read(std::uint32_t* word) {
    return std::atomic_ref(*word).load(std::memory_order_relaxed);
  }

  static std::uint32_t min(std::uint32_t* word, std::uint32_t value) {
    std::uint32_t old = read(word);
    while (value < old && !std::atomic_ref(*word).compare_exchange_weak(old, value)) continue;
    return old;
  }

  static std::uint32_t add(std::uint32_t* word, std::uint32_t value) {
    return std::atomic_ref(*word).fetch_add(value);
  }
};

}  // namespace subtexel::detail::matching
