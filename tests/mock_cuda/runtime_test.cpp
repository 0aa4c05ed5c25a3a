// The library's CUDA queue, on the stand-in for the runtime.
#include "mock_cuda/runtime.hpp"

#include "cpp/operations.hpp"
#include "emulator/allocations.hpp"

namespace subtexel::harness {
namespace {

TEST(SecondGpuWithoutPools, RunsEverythingFreesAllAndLeavesTheFirstAlone) {
  std::mt19937 random(4);
  Context host = Context::cpu(1);
  {
    Context context = Context::cuda(1);
    for (const Operation& operation : every_operation()) {
      const Pixels pixels = Pixels::noise(operation.source_type, operation.source, random);
      Pixels expected(operation.target_type, operation.target);
      Pixels actual = expected;
      const Image source(context, operation.source_type, operation.source);
      const Image target(context, operation.target_type, operation.target);
      copy(context, pixels.view(), source);
      copy(context, actual.view(), target);
      for (int round = 0; round < 2; ++round) operation.run(context, source, target);
      copy(context, target, actual.view());
      operation.run(host, pixels.view(), expected.view());
      EXPECT_SAME_PIXELS(actual, expected) << operation.name;
    }
  }
  EXPECT_EQ(emulator::allocated_bytes(), 0);
  EXPECT_THAT(mock_cuda::started_gpus(), testing::ElementsAre(1));
}

}  // namespace
}  // namespace subtexel::harness
