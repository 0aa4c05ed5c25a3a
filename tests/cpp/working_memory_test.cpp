// A context's allocator and its memory budget.
#include <map>

#include "cpp/operations.hpp"

namespace subtexel::harness {
namespace {

using enum Type;

CONFORMANCE_SUITE(WorkingMemory);

/// Hands out blocks of garbage, and counts them. It never reuses one, so it needs no stream order.
class CountingAllocator {
 public:
  explicit CountingAllocator(Backend& backend) : backend_(backend) {}

  Allocator functions() {
    return {[this](std::size_t bytes, Stream) { return allocate(bytes); },
            [this](void* memory, std::size_t bytes, Stream) {
              EXPECT_EQ(live.extract(memory).mapped(), bytes);
              in_use_ -= bytes;
            }};
  }

  std::map<void*, std::size_t> live;
  std::size_t peak = 0;

 private:
  void* allocate(std::size_t bytes) {
    constexpr std::size_t kAlignment = 256;
    std::size_t room = bytes + kAlignment;
    void* memory =
        blocks_.emplace_back(backend_, Pixels(uint8, {static_cast<int>(room), 1}, {0xA5}))
            .view()
            .data();
    std::align(kAlignment, bytes, memory, room);
    live[memory] = bytes;
    in_use_ += bytes;
    peak = std::max(peak, in_use_);
    return memory;
  }

  Backend& backend_;
  std::vector<Placed> blocks_;
  std::size_t in_use_ = 0;
};

void match_channels(Context& context, const ImageView& source, const ImageView& target) {
  stereo::match(context, source.sliced_channels(0), source.sliced_channels(1), target,
                {.num_disparities = 16});
}

TEST_P(WorkingMemory, EveryOperationWorksInTheUsersMemory) {
  Backend owner(GetParam());
  CountingAllocator allocator(owner);
  backend().context().set_allocator(allocator.functions());
  for (const Operation& operation : every_operation()) {
    const Pixels source = noise(operation.source_type, operation.source);
    const auto on = [&](Backend& where) {
      return run_on(where, source, operation.target_type, operation.target, {}, operation.run);
    };
    EXPECT_SAME_PIXELS(on(backend()), on(reference())) << operation.name;
    EXPECT_THAT(allocator.live, testing::IsEmpty()) << operation.name;
  }
  EXPECT_GT(allocator.peak, 48U * 40 * 16);
}

TEST_P(WorkingMemory, TheAllocatorIsToldTheStream) {
  if (!backend().is_gpu()) return;
  const auto stream = create_stream();
  Context context = open_gpu(GetParam());
  context.set_stream(stream.get());
  Stream told = nullptr;
  context.set_allocator({[&](std::size_t, Stream own) { return (told = own, nullptr); },
                         [](void*, std::size_t, Stream) {}});
  const Image source(context, uint8, {48, 40, 3});
  EXPECT_THROW(match_channels(context, source, Image(context, float32, {48, 40})), Error);
  EXPECT_EQ(told, stream.get());
}

TEST_P(WorkingMemory, AFaultyAllocatorIsNamedAndCanBeRemoved) {
  const Pixels source = noise(uint8, {48, 40, 3});
  const auto on = [&](Backend& where) {
    return run_on(where, source, float32, {48, 40}, {}, match_channels);
  };
  Context& context = backend().context();
  const auto release = [](void*, std::size_t, Stream) {};
  context.set_allocator({[](std::size_t, Stream) { return nullptr; }, release});
  EXPECT_THAT([&] { on(backend()); }, fails_with("working memory", ErrorCode::out_of_memory));
  alignas(256) char bytes[2];
  context.set_allocator({[&](std::size_t, Stream) { return bytes + 1; }, release});
  EXPECT_THAT([&] { on(backend()); }, fails_with("align its memory to 256"));
  EXPECT_THAT([&] { context.set_allocator({nullptr, release}); }, fails_with("give both"));
  context.set_allocator({});
  EXPECT_SAME_PIXELS(on(backend()), on(reference()));
}

TEST_P(WorkingMemory, ACallPastTheBudgetIsRefusedAndTheContextGoesOn) {
  const Pixels source = noise(uint8, {48, 40, 3});
  const auto on = [&](Backend& where) {
    return run_on(where, source, float32, {48, 40}, {}, match_channels);
  };
  const Pixels expected = on(reference());
  backend().context().set_memory_budget(1000);
  EXPECT_THAT([&] { on(backend()); }, fails_with("budget is 1000", ErrorCode::out_of_memory));
  backend().context().set_memory_budget(4 << 20);
  for (int round = 0; round < 3; ++round) EXPECT_SAME_PIXELS(on(backend()), expected);
  backend().context().set_memory_budget(std::nullopt);
  EXPECT_SAME_PIXELS(on(backend()), expected);
}

TEST_P(WorkingMemory, ABatchIsSplitToFitTheBudget) {
  constexpr int kImages = 12;
  const Pixels source = noise(uint8, {48, 40 * kImages});
  const auto on = [&](Backend& where) {
    return run_on(where, source, uint8, source.shape, {},
                  [](Context& context, const ImageView& from, const ImageView& to) {
                    canny(context, slices(from, kImages), 100, 200, slices(to, kImages));
                  });
  };
  Backend owner(GetParam());
  CountingAllocator allocator(owner);
  backend().context().set_allocator(allocator.functions());
  const Pixels expected = on(backend());
  const std::size_t budget = allocator.peak / 2;
  allocator.peak = 0;
  backend().context().set_memory_budget(budget);
  EXPECT_SAME_PIXELS(on(backend()), expected);
  EXPECT_THAT(allocator.peak, testing::AllOf(testing::Gt(0U), testing::Le(budget)));
}

}  // namespace
}  // namespace subtexel::harness
