// Runs a kernel's blocks one after another, with each GPU thread as a fiber.
//
// A warp runs as far as it can before the next starts, and odd blocks take warps and lanes in
// reverse. A missing barrier therefore shows as a read of poisoned or stale shared memory.
#pragma once

#include <cstddef>
#include <span>
#include <stdexcept>
#include <vector>

#include "gpu/builtins.hpp"
#include "gpu/queue.hpp"

namespace subtexel::emulator {

/// A kernel did what a real GPU forbids.
class Fault : public std::logic_error {
  using std::logic_error::logic_error;
};

struct AsyncCopy {
  int group;
  int shared_offset;
  gpu::Chunk bytes;
};

struct Thread {
  int index = 0;
  unsigned block = 0;
  int block_threads = 0;
  std::span<std::byte> shared;
  std::vector<AsyncCopy> copies;  ///< The copies that were started and not yet awaited.
  int committed_groups = 0;
};

/// The operands that each lane gave to meet_warp(); null for a lane that has returned.
using WarpOperands = std::span<void* const, gpu::kWarpSize>;

void run_grid(void (*kernel)(const void*), const gpu::LaunchShape& shape, const void* params);

Thread& current_thread();
void meet_block();

/// Waits for the warp's other lanes. Before any goes on, `operation` runs once for all of them.
void meet_warp(void (*operation)(WarpOperands), void* operands);

}  // namespace subtexel::emulator
