// What differs between tests that are linked with the real library and with the emulator.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "subtexel/context.hpp"

namespace subtexel::harness {

/// Every CPU target of this machine and "cuda"; or only "emulator" and "emulator_large".
std::vector<std::string> backend_names();

/// For "cuda" and the emulators.
Context open_gpu(const std::string& name);

/// A stream of GPU 0 that the default stream does not wait for.
std::shared_ptr<CUstream_st> create_stream();

/// Captures what `work` queues on `stream`, and returns a function that launches the graph there
/// and waits for it. The graph is instantiated twice, which fails if it has a node that allocates.
std::function<void()> capture_graph(Stream stream, const std::function<void()>& work);

/// Makes it a fault to touch the first `bytes` of a GPU allocation, where that can be checked.
void forbid_start(const void* memory, std::size_t bytes);

}  // namespace subtexel::harness
