// A kernel is a struct with `Params`, `kMaxThreads`, `kMinBlocks` (resident on a multiprocessor,
// which bounds its registers) and a device function `run(const Params&)`. One that has work to
// do before await_earlier_kernels() declares a type `AwaitsItself`, and makes that call.
#pragma once

#include "gpu/builtins.hpp"
#include "gpu/queue.hpp"

namespace subtexel::gpu {

#ifdef __CUDACC__

// Turing holds 1024 threads on a multiprocessor, and later GPUs at least 1536.
#if __CUDA_ARCH__ == 750
inline constexpr int kResidentThreads = 1024;
#else
inline constexpr int kResidentThreads = 1536;
#endif

template <class Kernel>
inline constexpr int kMinBlocks = detail::lesser(Kernel::kMinBlocks,
                                                 kResidentThreads / Kernel::kMaxThreads);

template <class Kernel>
__global__ void __launch_bounds__(Kernel::kMaxThreads, kMinBlocks<Kernel>)
    entry(const __grid_constant__ typename Kernel::Params params) {
  if constexpr (!requires { typename Kernel::AwaitsItself; }) await_earlier_kernels();
  Kernel::run(params);
}

#else

template <class Kernel>
void entry([[maybe_unused]] const void* params) {
#ifdef SUBTEXEL_EMULATED
  Kernel::run(*static_cast<const typename Kernel::Params*>(params));
#endif
}

#endif

template <class Kernel>
void launch(Queue& queue, const LaunchShape& shape, const typename Kernel::Params& params) {
  queue.launch(reinterpret_cast<const void*>(&entry<Kernel>), shape, &params);
}

}  // namespace subtexel::gpu
