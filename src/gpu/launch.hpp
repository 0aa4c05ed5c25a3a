// A kernel is a struct with `Params`, `kMaxThreads`, `kMinBlocks` and a device function run() that
// takes the Params. The two constants are its __launch_bounds__, so `kMinBlocks` limits its
// registers. await_earlier_kernels() is called before run(), unless the struct declares a type
// `AwaitsItself`. Such a kernel does some work first, and must then make that call itself.
#pragma once

#include "gpu/builtins.hpp"
#include "gpu/queue.hpp"

namespace subtexel::gpu {

#ifdef __CUDACC__

// What a multiprocessor can hold at once. ptxas refuses a kernel that asks for more.
#if __CUDA_ARCH__ == 750
inline constexpr int kResidentThreads = 1024;
#else
inline constexpr int kResidentThreads = 1536;
#endif
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ >= 890
inline constexpr int kResidentBlocks = 24;
#else
inline constexpr int kResidentBlocks = 16;
#endif

template <class Kernel>
inline constexpr int kMinBlocks = detail::lesser(
    Kernel::kMinBlocks, detail::lesser(kResidentBlocks, kResidentThreads / Kernel::kMaxThreads));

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
  if (queue.on_launch) queue.on_launch(typeid(Kernel));
  queue.launch(reinterpret_cast<const void*>(&entry<Kernel>), shape,
               {reinterpret_cast<const std::byte*>(&params), sizeof params});
}

}  // namespace subtexel::gpu
