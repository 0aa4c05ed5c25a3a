// --device auto. A CPU context with its own number of threads stands in for the GPU.
#include "device_choice.hpp"

#include <gmock/gmock.h>

namespace subtexel::cli {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr int kStandInThreads = 7;

class AutomaticDevice : public testing::Test {
 protected:
  /// Runs work that a GPU would do far sooner.
  void run(DeviceChoice& devices, const std::string& file) {
    devices.run({.file = file, .cpu_seconds = 10, .bytes = 1e6, .remaining = 1},
                [&](Context& context) {
                  const bool on_gpu = context.threads() == kStandInThreads;
                  if (on_gpu && work_error) throw Error(*work_error, "the work's cause");
                  done.push_back(file + (on_gpu ? " on the GPU" : " on the CPU"));
                });
  }

  std::optional<Context> open() {
    ++openings;
    if (opening_error) throw Error(*opening_error, "the opening's cause");
    return has_gpu ? std::optional(Context::cpu(kStandInThreads)) : std::nullopt;
  }

  bool has_gpu = true;
  std::optional<ErrorCode> opening_error;
  std::optional<ErrorCode> work_error;
  int openings = 0;
  std::vector<std::string> done;
  std::vector<std::string> warnings;
  OptionalGpu gpu{[this] { return open(); },
                  [this](const std::string& message) { warnings.push_back(message); }};
  Settings settings = [] {
    Settings one_thread;
    one_thread.threads = 1;
    return one_thread;
  }();
  DeviceChoice first{settings, gpu};
  DeviceChoice second{settings, gpu};
};

TEST_F(AutomaticDevice, AWorkingGpuIsOpenedOnceAndUsed) {
  run(first, "a");
  run(first, "b");
  EXPECT_THAT(done, ElementsAre("a on the GPU", "b on the GPU"));
  EXPECT_EQ(openings, 1);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(AutomaticDevice, HavingNoGpuIsNoCauseForAWarning) {
  has_gpu = false;
  run(first, "a");
  EXPECT_THAT(done, ElementsAre("a on the CPU"));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(AutomaticDevice, AnErrorAboutTheImageIsNotTheGpusFault) {
  work_error = ErrorCode::invalid_argument;
  EXPECT_THROW(run(first, "a"), Error);
  work_error.reset();
  run(first, "b");
  EXPECT_THAT(done, ElementsAre("b on the GPU"));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(AutomaticDevice, TwoThreadsThatFailTogetherWarnOnce) {
  const Error error(ErrorCode::device, "cause");
  gpu.give_up("a", error);
  gpu.give_up("b", error);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("'a'")));
}

class FailingGpu : public AutomaticDevice, public testing::WithParamInterface<ErrorCode> {};

TEST_P(FailingGpu, ThatCannotBeOpenedLeavesAllToTheCpu) {
  opening_error = GetParam();
  run(first, "a");
  run(second, "b");
  EXPECT_THAT(done, ElementsAre("a on the CPU", "b on the CPU"));
  EXPECT_EQ(openings, 1);
  EXPECT_THAT(warnings, ElementsAre(AllOf(HasSubstr("'a'"), HasSubstr("the opening's cause"))));
}

TEST_P(FailingGpu, LeavesThatFileAndEveryThreadsLaterOnesToTheCpu) {
  run(second, "a");
  work_error = GetParam();
  run(first, "b");
  work_error.reset();
  run(second, "c");
  run(first, "d");
  EXPECT_THAT(done, ElementsAre("a on the GPU", "b on the CPU", "c on the CPU", "d on the CPU"));
  EXPECT_THAT(warnings, ElementsAre(AllOf(HasSubstr("'b'"), HasSubstr("the work's cause"))));
}

INSTANTIATE_TEST_SUITE_P(FullOrWithoutKernels, FailingGpu,
                         testing::Values(ErrorCode::out_of_memory, ErrorCode::device));

}  // namespace
}  // namespace subtexel::cli
