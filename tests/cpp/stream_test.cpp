// Memory that queued work and CUDA graphs use lasts as long as they need it.
#include "cpp/operations.hpp"
#include "runtime/parameter_buffer.hpp"
#include "runtime/staging.hpp"

namespace subtexel::harness {
namespace {

using detail::ContextState;
using enum Type;

std::vector<std::string> gpu_names() {
  std::vector<std::string> names = backend_names();
  std::erase_if(names, [](const auto& name) { return name != "cuda" && name[0] != 'e'; });
  return names;
}

class Streams : public Conformance {
 protected:
  void SetUp() override {
    Conformance::SetUp();
    if (IsSkipped()) return;
    stream = create_stream();
    backend().context().set_stream(stream.get());
  }

  /// A second context on the same stream, which a test can destroy.
  Context other_context() {
    Context context = open_gpu(GetParam());
    context.set_stream(stream.get());
    return context;
  }

  Pixels expected(const Operation& operation, const Pixels& source) {
    return run_on(reference(), source, operation.target_type, operation.target, {}, operation.run);
  }

  std::shared_ptr<CUstream_st> stream;
};

INSTANTIATE_TEST_SUITE_P(, Streams, testing::ValuesIn(gpu_names()),
                         [](const auto& instance) { return instance.param; });

TEST_P(Streams, QueuedWorkOutlivesItsContext) {
  for (const Operation& operation : every_operation()) {
    const Pixels pixels = noise(operation.source_type, operation.source);
    const Placed source(backend(), pixels);
    const Placed target(backend(), {operation.target_type, operation.target});
    {
      Context context = other_context();
      operation.run(context, source, target);
    }
    EXPECT_SAME_PIXELS(target.read(), expected(operation, pixels)) << operation.name;
  }
}

TEST_P(Streams, AGraphReadsNewPixelsAndOutlivesItsContext) {
  for (const Operation& operation : every_operation()) {
    SCOPED_TRACE(operation.name);
    const Placed source(backend(), noise(operation.source_type, operation.source));
    const Placed target(backend(), {operation.target_type, operation.target});
    std::function<void()> launch;
    {
      Context context = other_context();
      operation.run(context, source, target);
      launch = capture_graph(stream.get(), [&] {
        operation.run(context, source, target);
        operation.run(context, source, target);
      });
      context.release_memory();
    }
    for (int round = 0; round < 2; ++round) {
      const Pixels pixels = noise(operation.source_type, operation.source);
      copy(backend().context(), pixels.view(), source);
      launch();
      EXPECT_SAME_PIXELS(target.read(), expected(operation, pixels));
    }
  }
}

TEST_P(Streams, PointsOnTheHostAreReadBeforeTheCallReturns) {
  const Placed source(backend(), {uint8, {2, 1}, {10, 30}});
  const Placed target(backend(), {float32, {2, 1}});
  std::vector<Point> points{{0.5, 0}, {1, 0}};
  sample(backend().context(), source, Points(points), target);
  std::ranges::fill(points, Point{});
  EXPECT_THAT(target.read().values(), testing::ElementsAre(20, 30));
}

TEST_P(Streams, APlanOutlivesItsEvictionWhileAnotherStreamNeedsIt) {
  const Pixels pixels = noise(uint8, {40, 40});
  const Placed source(backend(), pixels);
  const Placed target(backend(), {uint8, {31, 31}});
  const Placed spare(backend(), {uint8, {30, 30}});
  const std::shared_ptr<CUstream_st> second = create_stream();
  Context context = other_context();
  resize(context, source, target);
  context.set_stream(second.get());
  for (int index = 0; index <= int{detail::PlanCache::kMaxPlans}; ++index)
    resize(context, source, spare.view().cropped({0, 0, index % 30 + 1, index / 30 + 1}));
  context.synchronize();
  EXPECT_SAME_PIXELS(target.read(), resize_on(reference(), pixels, 31, 31));
}

TEST_P(Streams, ACaptureRefusesWhatAGraphCannotHold) {
  const Placed source(backend(), noise(uint8, {40, 40}));
  const Placed target(backend(), {uint8, {31, 31}});
  Context& context = backend().context();
  const auto captured = [&](const std::function<void()>& work) {
    return [&, work] { capture_graph(stream.get(), work); };
  };
  EXPECT_THAT(captured([&] { resize(context, source, target); }),
              fails_with("40x40 to 31x31 is new", ErrorCode::device));
  const Placed samples(backend(), {float32, {1, 1}});
  EXPECT_THAT(captured([&] {
                sample(context, source, Points(std::array{Point{1, 2}}), samples);
              }),
              fails_with("points from the host", ErrorCode::device));
  EXPECT_THAT(captured([&] { context.release_memory(); }),
              fails_with("after the capture", ErrorCode::device));
}

TEST_P(Streams, ParametersArriveWhenMoreAreQueuedThanTheStagingHolds) {
  constexpr int kRows = 12;
  constexpr int kBytes = detail::Staging::kRingBytes / 5;
  const Pixels pixels = noise(uint8, {kBytes, kRows});
  const Placed target(backend(), {uint8, pixels.shape});
  ContextState& state = ContextState::of(backend().context());
  for (int y = 0; y < kRows; ++y) {
    detail::ParameterBuffer buffer(state);
    const auto slot = buffer.add(std::span(pixels.bytes).subspan(unsigned(y * kBytes), kBytes));
    buffer.upload();
    void* row = target.view().cropped({0, y, kBytes, y + 1}).data();
    state.queue().copy({row, kBytes, buffer[slot], kBytes, kBytes, 1});
    if (y == 7) backend().context().synchronize();
  }
  EXPECT_SAME_PIXELS(target.read(), pixels);
}

TEST_P(Streams, ManyMatricesTakeOneLaunch) {
  constexpr int kCount = 300;
  const Placed source(backend(), noise(uint8, {8, 4 * kCount, 3}));
  const Placed target(backend(), {uint8, source.view().shape()});
  std::vector<Matrix> matrices(kCount);
  std::ranges::generate(matrices, [index = 0]() mutable { return some_matrix(index++); });
  backend().take_launches();
  warp(backend().context(), slices(source, kCount), matrices, slices(target, kCount));
  EXPECT_THAT(backend().take_launches(), testing::SizeIs(1));
}

}  // namespace
}  // namespace subtexel::harness
