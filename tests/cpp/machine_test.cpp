// How much of the host a context takes: threads, memory that it keeps, and time that it cannot be
// interrupted for.
#include "runtime/machine.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "cpp/conformance.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::harness {
namespace {

using detail::ContextState;
using enum Type;

detail::GroupLimits limits_with(const std::map<std::string, std::string>& files) {
  const std::string root = testing::TempDir() + "subtexel-groups-" + std::to_string(getpid());
  for (const auto& [name, text] : files) {
    const std::filesystem::path path = root + name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }
  const detail::GroupLimits limits = detail::group_limits(root);
  std::filesystem::remove_all(root);
  return limits;
}

TEST(ControlGroups, TheTightestOfVersion2Counts) {
  const auto limits = limits_with({{"/proc/self/cgroup", "0::/pod/job\n"},
                                   {"/sys/fs/cgroup/pod/job/cpu.max", "max 100000\n"},
                                   {"/sys/fs/cgroup/pod/job/memory.max", "4096\n"},
                                   {"/sys/fs/cgroup/pod/cpu.max", "250000 100000\n"},
                                   {"/sys/fs/cgroup/pod/memory.max", "max\n"},
                                   {"/sys/fs/cgroup/cpu.max", "800000 100000\n"}});
  EXPECT_EQ(limits.cores, 2.5);
  EXPECT_EQ(limits.memory_bytes, 4096);
}

TEST(ControlGroups, AContainerOfVersion1SeesItsOwnAtTheTop) {
  const std::string groups = "4:cpu,cpuacct:/docker/abc\n1:name=systemd:/docker/abc\n";
  const auto with_quota = [&](const std::string& quota) {
    return limits_with({{"/proc/self/cgroup", groups},
                        {"/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", quota},
                        {"/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}});
  };
  EXPECT_EQ(with_quota("50000\n").cores, 0.5);
  EXPECT_EQ(with_quota("-1\n").cores, std::nullopt);
}

TEST(Threads, TheDefaultFollowsOpenMpsVariable) {
  const char* outer = std::getenv("OMP_NUM_THREADS");
  const std::string kept = outer != nullptr ? outer : "";
  const auto threads_with = [](const char* value, int asked = 0) {
    setenv("OMP_NUM_THREADS", value, 1);
    return Context::cpu(asked).threads();
  };
  const int all = threads_with("");
  EXPECT_EQ(threads_with("1"), 1);
  EXPECT_EQ(threads_with("1,8"), 1);
  EXPECT_EQ(threads_with("1", 3), 3);
  for (const char* ignored : {"0", "-2", "many", "100000"}) EXPECT_EQ(threads_with(ignored), all);
  threads_with(kept.c_str());
}

TEST(Threads, AForkedChildHasOneUnlessItAsks) {
  const Context inherited = Context::cpu();
  const pid_t child = fork();
  if (child == 0)
    _exit(100 * inherited.threads() + 10 * Context::cpu().threads() + Context::cpu(3).threads());
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(WEXITSTATUS(status), 113);
}

TEST(KeptMemory, IsBoundedAfterAVeryLongRow) {
  Context context = Context::cpu(1);
  ContextState& state = ContextState::of(context);
  const Pixels row(uint8, {1 << 22, 1});
  Pixels target(uint8, {3 << 20, 1});
  resize(context, row.view(), target.view(), {.filter = Filter::lanczos});
  EXPECT_LE(state.arena_bytes(), ContextState::kMostArenaBytes);
  EXPECT_LE(state.plans().bytes(), detail::PlanCache::kMaxBytes);
}

CONFORMANCE_SUITE(ReleaseMemory);

TEST_P(ReleaseMemory, LeavesNothingAndAContextThatWorks) {
  const Pixels source = noise(uint8, {90, 70, 3});
  const Pixels expected = resize_on(backend(), source, 31, 17);
  ContextState& state = ContextState::of(backend().context());
  EXPECT_GT(state.plans().bytes(), 0);
  backend().context().release_memory();
  EXPECT_EQ(state.plans().size(), 0);
  EXPECT_EQ(state.arena_bytes(), 0);
  EXPECT_SAME_PIXELS(resize_on(backend(), source, 31, 17), expected);
}

// The blur would take hours, so the test ends only if every thread gives it up.
TEST(Interrupts, EndEveryThreadsWorkAndLeaveTheContextUsable) {
  struct Stop {};
  std::mt19937 random(5);
  Backend backend("portable", 3);
  const Pixels source = Pixels::noise(float32, {2000, 2000}, random);
  Pixels target(float32, source.shape);
  const std::vector<float> weights(801 * 801, 1e-6F);
  {
    const detail::InterruptScope scope([](void*) { throw Stop(); });
    EXPECT_THROW(correlate(backend.context(), source.view(), weights, 801, target.view()), Stop);
  }
  Backend fresh("portable");
  EXPECT_SAME_PIXELS(resize_on(backend, source, 300, 200), resize_on(fresh, source, 300, 200));
}

}  // namespace
}  // namespace subtexel::harness
