// platform.hpp's streams and graphs on a real GPU.
#include "gpu/cuda_calls.hpp"
#include "harness/platform.hpp"

namespace subtexel::harness {

using gpu::check;

std::shared_ptr<CUstream_st> create_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  return {stream, cudaStreamDestroy};
}

std::function<void()> capture_graph(Stream stream, const std::function<void()>& work) {
  cudaGraph_t captured = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "begin a capture");
  try {
    work();
  } catch (...) {
    if (cudaStreamEndCapture(stream, &captured) == cudaSuccess) cudaGraphDestroy(captured);
    throw;
  }
  check(cudaStreamEndCapture(stream, &captured), "end a capture");
  const std::shared_ptr<CUgraph_st> graph(captured, cudaGraphDestroy);
  const auto instantiate = [&] {
    cudaGraphExec_t instance = nullptr;
    check(cudaGraphInstantiate(&instance, graph.get(), 0), "instantiate a graph");
    return std::shared_ptr<CUgraphExec_st>(instance, cudaGraphExecDestroy);
  };
  const auto first = instantiate();
  return [second = instantiate(), stream] {
    check(cudaGraphLaunch(second.get(), stream), "launch a graph");
    check(cudaStreamSynchronize(stream), "finish a graph");
  };
}

}  // namespace subtexel::harness
