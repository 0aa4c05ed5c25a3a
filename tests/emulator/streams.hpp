// The emulated GPU's streams and graphs.
//
// A stream runs nothing until the host waits for it, which is the latest that CUDA allows. So
// memory that is freed or written again too early shows in every test, as a fault or as wrong
// pixels.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "gpu/queue.hpp"

namespace subtexel::emulator {

using Work = std::function<void()>;

/// Work that was captured, and the memory that it owns.
struct Graph {
  std::uint64_t id = 0;
  std::vector<Work> nodes;
  std::vector<std::shared_ptr<void>> memory;
};

/// Creates a stream. A null Stream is the default stream, which does not synchronise with the
/// others.
Stream create_stream();
/// Any work that is queued on the stream still runs, in the next drain_device().
void destroy_stream(Stream stream);

/// During a capture, the work becomes a node of the graph instead.
void enqueue(Stream stream, Work work);

/// Runs a stream's work until none is left or `is_done` returns true. Without `is_done`, it throws
/// Fault if the stream is being captured.
void drain(Stream stream, const std::function<bool()>& is_done = nullptr);
/// Runs the work of every stream.
void drain_device();

void begin_capture(Stream stream);
std::shared_ptr<Graph> end_capture(Stream stream);
/// Null unless the stream is being captured.
Graph* graph_in_capture(Stream stream);
void launch_graph(const std::shared_ptr<Graph>& graph, Stream stream);

}  // namespace subtexel::emulator
