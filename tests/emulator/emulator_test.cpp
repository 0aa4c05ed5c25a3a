// Tests that the emulator exposes missing barriers and waits, bad addresses and divergent warps.
#include <gtest/gtest.h>

#include "emulator/allocations.hpp"
#include "emulator/block.hpp"
#include "gpu/memory.hpp"

namespace subtexel::emulator {
namespace {

using namespace gpu;

class Emulator : public testing::Test {
 protected:
  static constexpr int kThreads = 64;

  ~Emulator() override { release(words); }

  void run(void (*kernel)(const void*)) const {
    run_grid(kernel, {.blocks = 1, .threads = kThreads, .shared_bytes = kThreads * 4}, words);
  }

  int* words = static_cast<int*>(allocate(kThreads * sizeof(int)));
};

int* own_word(const void* words) {
  return static_cast<int*>(const_cast<void*>(words)) + thread_index();
}

template <bool Barrier>
void reverse_indices(const void* words) {
  store_shared(thread_index() * 4, thread_index());
  if (Barrier) sync_block();
  store(own_word(words), load_shared<int>((block_threads() - 1 - thread_index()) * 4));
}

TEST_F(Emulator, ShowsAMissingBarrier) {
  run(reverse_indices<true>);
  EXPECT_EQ(words[0], kThreads - 1);
  run(reverse_indices<false>);
  EXPECT_EQ(words[0], -1);
}

template <int Pending>
void copy_first_chunk(const void* words) {
  if (thread_index() != 0) return;
  copy_to_shared_async(0, words);
  commit_copies();
  await_copies(Pending);
  store(own_word(words) + 1, load_shared<int>(0));
}

TEST_F(Emulator, ShowsACopyThatWasNotAwaited) {
  words[0] = 7;
  run(copy_first_chunk<0>);
  EXPECT_EQ(words[1], 7);
  run(copy_first_chunk<1>);
  EXPECT_NE(words[1], 7);
}

TEST_F(Emulator, RefusesBadAddresses) {
  EXPECT_THROW(run([](const void* all) { load<int>(own_word(all) + 1); }), Fault);
  EXPECT_THROW(run([](const void* all) { load<int>(static_cast<const char*>(all) + 1); }), Fault);
  EXPECT_THROW(run([](const void*) { load_shared<int>(thread_index() * 4 + 4); }), Fault);
  forbid_start(words, 4);
  EXPECT_THROW(run([](const void* all) { load<int>(all); }), Fault);
}

TEST_F(Emulator, RefusesADivergentWarpOperation) {
  EXPECT_THROW(run([](const void*) { thread_index() % 2 == 0 ? sync_warp() : sync_block(); }),
               Fault);
}

}  // namespace
}  // namespace subtexel::emulator
