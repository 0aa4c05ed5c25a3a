#include "emulator/block.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <utility>

#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>

namespace subtexel::emulator {
namespace {

using boost::context::fiber;
using gpu::kWarpSize;

enum class State { ready, at_warp_meeting, at_block_meeting, returned };

struct Lane {
  Thread thread;
  State state = State::ready;
  void (*operation)(WarpOperands) = nullptr;
  void* operands = nullptr;
  fiber body;
  fiber scheduler;

  void pause(State why) {
    state = why;
    scheduler = std::move(scheduler).resume();
  }
};

thread_local Lane* running = nullptr;

class Block {
 public:
  Block(void (*kernel)(const void*), const gpu::LaunchShape& shape, const void* params,
        unsigned index)
      : reversed_(index % 2 == 1),
        // Shared memory starts as bytes of 0xFF, which read as NaN in float32.
        shared_(static_cast<std::size_t>(shape.shared_bytes), std::byte{0xFF}),
        lanes_(static_cast<std::size_t>(shape.threads)) {
    // An odd number of cache lines keeps the stacks' tops in different cache sets.
    thread_local boost::context::pooled_fixedsize_stack stacks(std::size_t{1031} * 64);
    int thread = 0;
    for (Lane& lane : lanes_) {
      lane.thread = {thread++, index, shape.threads, shared_, {}, 0};
      lane.body = fiber(std::allocator_arg, stacks, [=, this, &lane](fiber&& scheduler) {
        lane.scheduler = std::move(scheduler);
        try {
          kernel(params);
        } catch (const Fault&) {
          fault_ = std::current_exception();
        }
        lane.state = State::returned;
        return std::move(lane.scheduler);
      });
    }
  }

  void run() {
    const std::size_t warps = lanes_.size() / kWarpSize;
    do {
      for (std::size_t warp = 0; warp < warps; ++warp) {
        run_warp(std::span(lanes_).subspan(in_order(warp, warps) * kWarpSize, kWarpSize));
      }
    } while (release(lanes_, State::at_block_meeting));
  }

 private:
  [[nodiscard]] std::size_t in_order(std::size_t index, std::size_t count) const {
    return reversed_ ? count - 1 - index : index;
  }

  static bool release(std::span<Lane> lanes, State from) {
    bool any = false;
    for (Lane& lane : lanes) {
      if (lane.state != from) continue;
      lane.state = State::ready;
      any = true;
    }
    return any;
  }

  void run_warp(std::span<Lane> warp) {
    do {
      for (std::size_t index = 0; index < warp.size(); ++index) {
        running = &warp[in_order(index, warp.size())];
        if (running->state == State::ready) running->body = std::move(running->body).resume();
        if (fault_) std::rethrow_exception(fault_);
      }
      operate(warp);
    } while (release(warp, State::at_warp_meeting));
  }

  static void operate(std::span<Lane> warp) {
    const auto first = std::ranges::find(warp, State::at_warp_meeting, &Lane::state);
    if (first == warp.end()) return;
    std::array<void*, kWarpSize> operands{};
    for (std::size_t index = 0; index < warp.size(); ++index) {
      const Lane& lane = warp[index];
      if (lane.state == State::returned) continue;
      if (lane.state != State::at_warp_meeting || lane.operation != first->operation) {
        throw Fault("a warp's lanes wait at different operations");
      }
      operands.at(index) = lane.operands;
    }
    first->operation(operands);
  }

  bool reversed_;
  std::exception_ptr fault_;
  std::vector<std::byte> shared_;
  std::vector<Lane> lanes_;
};

}  // namespace

void run_grid(void (*kernel)(const void*), const gpu::LaunchShape& shape, const void* params) {
  if (shape.blocks < 1 || shape.threads < 1 || shape.threads > 1024 ||
      shape.threads % kWarpSize != 0) {
    throw Fault("a launch needs at least one block, of 1 to 32 whole warps");
  }
  for (unsigned index = 0; index < shape.blocks; ++index) Block(kernel, shape, params, index).run();
}

Thread& current_thread() { return running->thread; }

void meet_block() { running->pause(State::at_block_meeting); }

void meet_warp(void (*operation)(WarpOperands), void* operands) {
  running->operation = operation;
  running->operands = operands;
  running->pause(State::at_warp_meeting);
}

}  // namespace subtexel::emulator
