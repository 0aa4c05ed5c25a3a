#include "emulator/allocations.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <map>
#include <mutex>
#include <new>

namespace subtexel::emulator {
namespace {

constexpr std::align_val_t kAlignment{256};

struct Range {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  [[nodiscard]] bool holds(std::uintptr_t address, std::size_t bytes) const {
    return begin <= address && address + bytes <= end;
  }
};

struct Registry {
  std::mutex mutex;
  std::map<std::uintptr_t, Range> ranges;
  std::atomic<std::uint64_t> version{0};  // changes whenever a range shrinks or goes
};

Registry& registry() {
  static Registry all;
  return all;
}

std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

}  // namespace

void* allocate(std::size_t bytes) {
  void* memory = ::operator new(bytes, kAlignment);
  // Larger allocations stay untouched, so that a huge pitch costs no memory.
  constexpr std::size_t kMaxPoisoned = 64 << 20;
  if (bytes <= kMaxPoisoned) std::memset(memory, 0xCD, bytes);
  const std::scoped_lock lock(registry().mutex);
  registry().ranges[address_of(memory)] = {address_of(memory), address_of(memory) + bytes};
  return memory;
}

void release(const void* memory) noexcept {
  const std::scoped_lock lock(registry().mutex);
  registry().ranges.erase(address_of(memory));
  ++registry().version;
  ::operator delete(const_cast<void*>(memory), kAlignment);
}

void forbid_start(const void* memory, std::size_t bytes) {
  const std::scoped_lock lock(registry().mutex);
  registry().ranges.at(address_of(memory)).begin += bytes;
  ++registry().version;
}

bool is_allocated(const void* pointer, std::size_t bytes) {
  thread_local std::array<Range, 4> recent;
  thread_local std::uint64_t version = 0;
  thread_local std::size_t misses = 0;
  if (const std::uint64_t now = registry().version; now != version) {
    recent = {};
    version = now;
  }
  for (const Range& range : recent) {
    if (range.holds(address_of(pointer), bytes)) return true;
  }
  const std::scoped_lock lock(registry().mutex);
  const auto above = registry().ranges.upper_bound(address_of(pointer));
  if (above == registry().ranges.begin()) return false;
  const Range range = std::prev(above)->second;
  recent.at(misses++ % recent.size()) = range;
  return range.holds(address_of(pointer), bytes);
}

std::size_t allocated_bytes() {
  const std::scoped_lock lock(registry().mutex);
  std::size_t total = 0;
  for (const auto& [start, range] : registry().ranges) total += range.end - start;
  return total;
}

}  // namespace subtexel::emulator
