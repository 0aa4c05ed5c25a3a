// A stand-in for the CUDA runtime, for machines that no test can borrow: one with two GPUs, neither
// of which has memory pools, as virtual GPUs do not. Kernels run at once, on the emulator.
#pragma once

#include <set>

namespace subtexel::mock_cuda {

/// The GPUs on which a context has been started. On a real one, that takes hundreds of MB.
std::set<int> started_gpus();

}  // namespace subtexel::mock_cuda
