// gpu/builtins.hpp on the host, with every access checked.
#include "gpu/builtins.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/format.h>

#include "base/element.hpp"
#include "emulator/allocations.hpp"
#include "emulator/block.hpp"
#include "gpu/memory.hpp"

namespace subtexel::gpu {
namespace {

using emulator::current_thread;
using emulator::Fault;
using emulator::WarpOperands;

[[noreturn]] void fault(std::string_view what, std::size_t bytes, std::intptr_t address) {
  throw Fault(fmt::format("{}: {} bytes at {:#x}, by thread {} of block {}", what, bytes, address,
                          thread_index(), block_index()));
}

template <class Operands>
Operands& operands_of(WarpOperands warp, int lane) {
  void* operands = warp[static_cast<std::size_t>(lane)];
  if (operands == nullptr) throw Fault("a warp-wide instruction needs all 32 lanes");
  return *static_cast<Operands*>(operands);
}

struct Product {
  Signs signs;
  Chunk a;
  std::uint32_t b[2];
  Vector<int, 4>* sum;
};

void unpack(std::uint32_t word, bool is_signed, std::int16_t* values) {
  for (int i = 0; i < 4; ++i) {
    const auto byte = static_cast<std::int16_t>((word >> (8 * i)) & 255);
    values[i] = static_cast<std::int16_t>(is_signed && byte > 127 ? byte - 256 : byte);
  }
}

void multiply_matrices(WarpOperands warp) {
  std::int16_t a[16][32];
  std::int16_t b_transposed[8][32];
  for (int lane = 0; lane < kWarpSize; ++lane) {
    const Product& product = operands_of<Product>(warp, lane);
    for (int r = 0; r < 4; ++r) {
      unpack(product.a.at[r], product.signs == Signs::a_signed,
             &a[lane / 4 + 8 * (r & 1)][16 * (r >> 1) + 4 * (lane % 4)]);
    }
    for (int r = 0; r < 2; ++r) {
      unpack(product.b[r], false, &b_transposed[lane / 4][16 * r + 4 * (lane % 4)]);
    }
  }
  for (int lane = 0; lane < kWarpSize; ++lane) {
    for (int r = 0; r < 4; ++r) {
      int sum = 0;
      for (int k = 0; k < 32; ++k) {
        sum += a[lane / 4 + 8 * (r >> 1)][k] * b_transposed[2 * (lane % 4) + (r & 1)][k];
      }
      operands_of<Product>(warp, lane).sum->at[r] += sum;
    }
  }
}

}  // namespace

int thread_index() { return current_thread().index; }
int block_threads() { return current_thread().block_threads; }
unsigned block_index() { return current_thread().block; }
void await_earlier_kernels() {}
void prefetch_chunks(const void* first, int bytes) {
  if (bytes <= 0 || bytes % kChunkBytes != 0)
    fault("not whole chunks", static_cast<std::size_t>(bytes), 0);
  global_address(first, static_cast<std::size_t>(bytes), kChunkBytes);
}
void prefetch_line(const void* address) { global_address(address, 1, 1); }
Chunk load_streaming(const void* address) { return load<Chunk>(address); }
void store_streaming(void* address, const Chunk& chunk) { store(address, chunk); }
void sync_block() { emulator::meet_block(); }
void sync_warp() {
  emulator::meet_warp([](WarpOperands) {}, nullptr);
}

std::uint32_t from_next_lane(std::uint32_t word) {
  const auto shift = [](WarpOperands warp) {
    for (int lane = 0; lane + 1 < kWarpSize; ++lane) {
      operands_of<std::uint32_t>(warp, lane) = operands_of<std::uint32_t>(warp, lane + 1);
    }
  };
  emulator::meet_warp(shift, &word);
  return word;
}

int warp_min(int value) {
  const auto reduce = [](WarpOperands warp) {
    int least = operands_of<int>(warp, 0);
    for (int lane = 0; lane < kWarpSize; ++lane)
      least = std::min(least, operands_of<int>(warp, lane));
    for (int lane = 0; lane < kWarpSize; ++lane) operands_of<int>(warp, lane) = least;
  };
  emulator::meet_warp(reduce, &value);
  return value;
}

int warp_max(int value) { return ~warp_min(~value); }

std::uint32_t warp_sum(std::uint32_t value) {
  const auto reduce = [](WarpOperands warp) {
    std::uint32_t sum = 0;
    for (int lane = 0; lane < kWarpSize; ++lane) sum += operands_of<std::uint32_t>(warp, lane);
    for (int lane = 0; lane < kWarpSize; ++lane) operands_of<std::uint32_t>(warp, lane) = sum;
  };
  emulator::meet_warp(reduce, &value);
  return value;
}

std::uint32_t warp_votes(bool vote) { return warp_sum(vote ? 1U << lane_index() : 0); }

std::uint32_t from_lane(std::uint32_t word, int lane) {
  struct Exchange {
    std::uint32_t given;
    int lane;
    std::uint32_t taken;
  } exchange{word, lane & (kWarpSize - 1), 0};
  const auto shuffle = [](WarpOperands warp) {
    for (int taker = 0; taker < kWarpSize; ++taker) {
      auto& own = operands_of<Exchange>(warp, taker);
      own.taken = operands_of<Exchange>(warp, own.lane).given;
    }
  };
  emulator::meet_warp(shuffle, &exchange);
  return exchange.taken;
}

std::uint32_t min_halves(std::uint32_t a, std::uint32_t b) {
  return std::min(a >> 16, b >> 16) << 16 | std::min(a & 0xFFFF, b & 0xFFFF);
}

std::uint32_t max_halves(std::uint32_t a, std::uint32_t b) { return ~min_halves(~a, ~b); }

std::uint32_t min_of_sum_halves(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
  if (std::max((a >> 16) + (b >> 16), (a & 0xFFFF) + (b & 0xFFFF)) > 0xFFFF)
    throw Fault("a sum leaves its half");
  return min_halves(a + b, c);
}

std::uint32_t byte_distances(std::uint32_t a, std::uint32_t b) {
  std::uint32_t distances = 0;
  for (std::uint32_t byte = 0xFF; byte != 0; byte <<= 8)
    distances |= std::max(a & byte, b & byte) - std::min(a & byte, b & byte);
  return distances;
}

std::uint32_t weigh_byte_pair(std::uint32_t weights, std::uint32_t bytes, int pair,
                              std::uint32_t sum) {
  bytes >>= 16 * pair;
  return sum + (weights & 0xFFFF) * (bytes & 0xFF) + (weights >> 16) * (bytes >> 8 & 0xFF);
}

int leading_zeros(std::uint32_t word) { return std::countl_zero(word); }
int trailing_zeros(std::uint32_t word) { return std::countr_zero(word); }

std::uint32_t atomic_min(std::uint32_t* word, std::uint32_t value) {
  return std::exchange(*word, std::min(load<std::uint32_t>(word), value));
}

std::uint32_t atomic_max(std::uint32_t* word, std::uint32_t value) {
  return std::exchange(*word, std::max(load<std::uint32_t>(word), value));
}

std::uint32_t atomic_add(std::uint32_t* word, std::uint32_t value) {
  return std::exchange(*word, load<std::uint32_t>(word) + value);
}

void add_to_shared(int offset, std::uint32_t value) {
  store_shared(offset, load_shared<std::uint32_t>(offset) + value);
}

std::uint64_t atomic_add(std::uint64_t* word, std::uint64_t value) {
  return std::exchange(*word, load<std::uint64_t>(word) + value);
}

std::uint32_t atomic_load(const std::uint32_t* word) { return load<std::uint32_t>(word); }

std::uint32_t atomic_min_shared(int offset, std::uint32_t value) {
  const auto old = load_shared<std::uint32_t>(offset);
  store_shared(offset, std::min(old, value));
  return old;
}

std::uint32_t atomic_load_shared(int offset) { return load_shared<std::uint32_t>(offset); }

std::uint32_t sum_of_byte_distances(std::uint32_t a, std::uint32_t b) {
  const std::uint32_t distances = byte_distances(a, b);
  return weigh_byte_pair(0x1'0001, distances, 1, weigh_byte_pair(0x1'0001, distances, 0, 0));
}

std::uint8_t round_to_byte(float value) { return detail::from_float<std::uint8_t>(value); }

// The hardware's root and reciprocal are approximate, so these err on purpose, with opposite signs
// in even and odd threads: the root by a factor of 1 +- 2^-22, and the reciprocal by one ulp.
float rough_root(float value) {
  return std::sqrt(value) * (thread_index() % 2 == 0 ? 1 + 0x1p-22F : 1 - 0x1p-22F);
}

float rough_reciprocal(float value) {
  return std::nextafter(1 / value, thread_index() % 2 == 0 ? 0 : INFINITY);
}

const void* global_address(const void* pointer, std::size_t bytes, std::size_t alignment) {
  const auto address = reinterpret_cast<std::intptr_t>(pointer);
  if (static_cast<std::size_t>(address) % alignment != 0) fault("misaligned", bytes, address);
  if (!emulator::is_allocated(pointer, bytes)) fault("outside global memory", bytes, address);
  return pointer;
}

void* shared_address(int offset, std::size_t bytes, std::size_t alignment) {
  const std::span<std::byte> shared = current_thread().shared;
  const auto start = static_cast<std::size_t>(offset);
  if (offset < 0 || start + bytes > shared.size()) fault("outside shared memory", bytes, offset);
  if (start % alignment != 0) fault("misaligned in shared memory", bytes, offset);
  return shared.data() + offset;
}

std::uint32_t permute_bytes(std::uint32_t low, std::uint32_t high, std::uint32_t selector) {
  const std::uint64_t pair = std::uint64_t{high} << 32 | low;
  std::uint32_t result = 0;
  for (int i = 0; i < 4; ++i) {
    result |= static_cast<std::uint32_t>((pair >> (8 * ((selector >> (4 * i)) & 7))) & 255)
              << (8 * i);
  }
  return result;
}

std::uint32_t funnel_shift(std::uint32_t low, std::uint32_t high, int bits) {
  return static_cast<std::uint32_t>((std::uint64_t{high} << 32 | low) >> (bits & 31));
}

std::uint32_t pack_saturated(int first, int second, std::uint32_t upper) {
  return upper << 16 |
         static_cast<std::uint32_t>(std::clamp(second, 0, 255) << 8 | std::clamp(first, 0, 255));
}

// The shared memory is filled with 0xEE at once, and gets the real bytes only in await_copies(). A
// kernel that reads it too early therefore gives wrong results.
void copy_to_shared_async(int shared_offset, const void* source) {
  emulator::AsyncCopy copy{current_thread().committed_groups, shared_offset, {}};
  std::memcpy(&copy.bytes, global_address(source, kChunkBytes, kChunkBytes), kChunkBytes);
  std::memset(shared_address(shared_offset, kChunkBytes, kChunkBytes), 0xEE, kChunkBytes);
  current_thread().copies.push_back(copy);
}

void commit_copies() { ++current_thread().committed_groups; }

void await_copies(int pending) {
  emulator::Thread& thread = current_thread();
  std::erase_if(thread.copies, [&](const emulator::AsyncCopy& copy) {
    if (copy.group >= thread.committed_groups - pending) return false;
    std::memcpy(thread.shared.data() + copy.shared_offset, &copy.bytes, kChunkBytes);
    return true;
  });
}

void multiply_bytes(Signs signs, const Chunk& a, std::uint32_t b_0, std::uint32_t b_1,
                    Vector<int, 4>& sum) {
  Product product{signs, a, {b_0, b_1}, &sum};
  emulator::meet_warp(multiply_matrices, &product);
}

}  // namespace subtexel::gpu
