// Threads, forks and the plan cache.
#include <sys/wait.h>
#include <unistd.h>

#include <future>

#include "cpp/conformance.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::harness {
namespace {

using detail::ContextState;
using detail::PlanCache;
using enum Type;

CONFORMANCE_SUITE(Contexts);

TEST_P(Contexts, TwoThreadsDoNotDisturbEachOther) {
  const Pixels source = noise(uint8, {40, 30, 3});
  const ResizeOptions options[] = {{.filter = Filter::lanczos}, {.filter = Filter::area}};
  const Pixels expected[] = {resize_on(reference(), source, 17, 11, options[0]),
                             resize_on(reference(), source, 17, 11, options[1])};
  backend().context();
  const auto mismatches = [&](int index) {
    Backend own(GetParam(), 2);
    const Placed input(own, source);
    const Placed output(own, expected[1 - index]);
    int count = 0;
    for (int round = 0; round < 1000; ++round) {
      resize(own.context(), input, output, options[index]);
      count += output.read().bytes == expected[index].bytes ? 0 : 1;
    }
    return count;
  };
  std::future<int> other = std::async(std::launch::async, mismatches, 1);
  EXPECT_EQ(mismatches(0), 0);
  EXPECT_EQ(other.get(), 0);
}

TEST_P(Contexts, ThreadsShareALargeImage) {
  const Pixels source = noise(uint8, {700, 500, 4});
  for (const Filter filter : {Filter::nearest, Filter::area, Filter::lanczos}) {
    const Pixels expected = resize_on(reference(), source, 301, 333, {.filter = filter});
    EXPECT_SAME_PIXELS(resize_on(backend(), source, 301, 333, {.filter = filter}), expected);
  }
}

TEST_P(Contexts, PlansAreReusedAndBounded) {
  const Placed source(backend(), noise(uint8, {40, 40}));
  const Placed target(backend(), Pixels(uint8, {30, 30}));
  PlanCache& plans = ContextState::of(backend().context()).plans();
  for (int round = 0; round < 3; ++round) resize(backend().context(), source, target);
  EXPECT_EQ(plans.size(), 1);
  for (int index = 0; index < 900; ++index) {
    resize(backend().context(), source,
           target.view().cropped({0, 0, index % 30 + 1, index / 30 + 1}));
  }
  EXPECT_EQ(plans.size(), PlanCache::kMaxPlans);
  EXPECT_LE(plans.bytes(), PlanCache::kMaxBytes);
}

TEST(Fork, AChildUsesItsParentsContext) {
  std::mt19937 random(1);
  const Pixels source = Pixels::noise(uint8, {900, 700, 3}, random);
  Backend backend("portable", 4);
  const Pixels expected = resize_on(backend, source, 300, 200);
  for (int round = 0; round < 5; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      _exit(resize_on(backend, source, 300, 200).bytes == expected.bytes ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
}

TEST(Threads, AContextCountsItsOwn) {
  EXPECT_EQ(Context::cpu(3).threads(), 3);
  EXPECT_GE(Context::cpu().threads(), 1);
}

TEST(Devices, AMissingGpuIsACatchableError) {
  EXPECT_THAT([] { Context::cuda(99); }, fails_with("GPU 99", ErrorCode::device));
}

}  // namespace
}  // namespace subtexel::harness
