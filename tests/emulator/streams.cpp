#include "emulator/streams.hpp"

#include <deque>
#include <list>
#include <mutex>
#include <utility>

#include "emulator/block.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): CUDA's name, to which Stream points.
struct CUstream_st {
  std::deque<subtexel::emulator::Work> queued;
  std::shared_ptr<subtexel::emulator::Graph> capture;
  bool is_destroyed = false;
};

namespace subtexel::emulator {
namespace {

struct Streams {
  // Work runs under this lock, and may release memory or queue more work.
  std::recursive_mutex mutex;
  std::list<CUstream_st> all{1};  // the default stream first
  std::uint64_t graphs = 0;

  // The handles 1 and 2, cudaStreamLegacy and cudaStreamPerThread, map to the default stream too.
  CUstream_st& operator[](Stream stream) {
    return reinterpret_cast<std::uintptr_t>(stream) > 2 ? *stream : all.front();
  }
};

// Never destroyed, since a context may outlive any other static object.
Streams& streams() {
  static Streams& instance = *new Streams;
  return instance;
}

void run_next(CUstream_st& stream) {
  const Work work = std::move(stream.queued.front());
  stream.queued.pop_front();
  work();
}

}  // namespace

Stream create_stream() {
  const std::scoped_lock lock(streams().mutex);
  return &streams().all.emplace_back();
}

void destroy_stream(Stream stream) {
  const std::scoped_lock lock(streams().mutex);
  stream->is_destroyed = true;
}

void enqueue(Stream stream, Work work) {
  const std::scoped_lock lock(streams().mutex);
  CUstream_st& state = streams()[stream];
  if (state.capture) return state.capture->nodes.push_back(std::move(work));
  state.queued.push_back(std::move(work));
}

void drain(Stream stream, const std::function<bool()>& is_done) {
  const std::scoped_lock lock(streams().mutex);
  CUstream_st& state = streams()[stream];
  if (state.capture && !is_done) throw Fault("the host waits for a stream that is being captured");
  while (!state.queued.empty() && !(is_done && is_done())) run_next(state);
}

void drain_device() {
  const std::scoped_lock lock(streams().mutex);
  for (CUstream_st& stream : streams().all) {
    while (!stream.queued.empty()) run_next(stream);
  }
  streams().all.remove_if([](const CUstream_st& stream) { return stream.is_destroyed; });
}

void begin_capture(Stream stream) {
  const std::scoped_lock lock(streams().mutex);
  streams()[stream].capture = std::make_shared<Graph>(Graph{++streams().graphs, {}, {}});
}

std::shared_ptr<Graph> end_capture(Stream stream) {
  const std::scoped_lock lock(streams().mutex);
  return std::exchange(streams()[stream].capture, nullptr);
}

Graph* graph_in_capture(Stream stream) {
  const std::scoped_lock lock(streams().mutex);
  return streams()[stream].capture.get();
}

void launch_graph(const std::shared_ptr<Graph>& graph, Stream stream) {
  enqueue(stream, [graph] {
    for (const Work& node : graph->nodes) node();
  });
}

}  // namespace subtexel::emulator
