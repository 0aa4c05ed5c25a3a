// The thin layer over CUDA's built-ins. Kernel bodies reach the hardware only through these, so
// the host compiler can build them too; the tests' emulator then supplies the definitions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "base/integers.hpp"

#ifdef __CUDACC__
#define SUBTEXEL_BUILTIN __device__ __forceinline__
#define SUBTEXEL_DEVICE __device__ __forceinline__
#define SUBTEXEL_OUT_OF_LINE __device__ __noinline__
#else
#define SUBTEXEL_BUILTIN
#define SUBTEXEL_DEVICE inline
#define SUBTEXEL_OUT_OF_LINE __attribute__((noinline))
#endif

namespace subtexel::gpu {

inline constexpr int kWarpSize = 32;

/// N elements that move in one access when their size is 2, 4, 8 or 16 bytes.
template <class T, int N>
struct alignas((N & (N - 1)) == 0 && N * sizeof(T) <= 16 ? N * sizeof(T) : sizeof(T)) Vector {
  T at[N];
};

/// The widest access: 16 bytes.
using Chunk = Vector<std::uint32_t, 4>;
inline constexpr int kChunkBytes = 16;
/// The size of a sector, the unit in which the L2 cache transfers data.
inline constexpr int kSectorBytes = 32;

SUBTEXEL_BUILTIN int thread_index();
SUBTEXEL_BUILTIN int block_threads();
SUBTEXEL_BUILTIN unsigned block_index();
/// Every thread of the block must reach the very same call.
SUBTEXEL_BUILTIN void sync_block();
SUBTEXEL_BUILTIN void sync_warp();

/// Programmatic dependent launch: from sm_90 on, a block may start while the stream's previous
/// kernel is finishing. This waits for that kernel, and lets the next one start early. Before this
/// call, a thread may read its plan's tables but must not touch any image.
SUBTEXEL_BUILTIN void await_earlier_kernels();

/// From sm_90 on, starts moving whole aligned chunks into the L2 cache. All writes go through that
/// cache, so this is safe before await_earlier_kernels().
SUBTEXEL_BUILTIN void prefetch_chunks(const void* first, int bytes);

/// Prefetches into L2 the cache line at any address, even one that is not readable.
SUBTEXEL_BUILTIN void prefetch_line(const void* address);

/// Accesses to an aligned chunk that is not needed again soon. The L2 cache evicts it first.
SUBTEXEL_BUILTIN Chunk load_streaming(const void* address);
SUBTEXEL_BUILTIN void store_streaming(void* address, const Chunk& chunk);

/// The word of the next lane; the last lane gets its own. All 32 lanes call it.
SUBTEXEL_BUILTIN std::uint32_t from_next_lane(std::uint32_t word);

/// Reductions over the warp. All 32 lanes must call them.
SUBTEXEL_BUILTIN int warp_min(int value);
SUBTEXEL_BUILTIN int warp_max(int value);
SUBTEXEL_BUILTIN std::uint32_t warp_sum(std::uint32_t value);
/// A ballot: bit n of the result is lane n's `vote`. All 32 lanes must call it.
SUBTEXEL_BUILTIN std::uint32_t warp_votes(bool vote);

/// The word of lane `lane`. All 32 lanes call it.
SUBTEXEL_BUILTIN std::uint32_t from_lane(std::uint32_t word, int lane);

/// The lesser and the greater of each unsigned 16-bit half.
SUBTEXEL_BUILTIN std::uint32_t min_halves(std::uint32_t a, std::uint32_t b);
SUBTEXEL_BUILTIN std::uint32_t max_halves(std::uint32_t a, std::uint32_t b);

/// min_halves(a + b, c), for sums that stay within their halves.
SUBTEXEL_BUILTIN std::uint32_t min_of_sum_halves(std::uint32_t a, std::uint32_t b, std::uint32_t c);

/// |a - b| for each unsigned byte.
SUBTEXEL_BUILTIN std::uint32_t byte_distances(std::uint32_t a, std::uint32_t b);

/// The sum of |a - b| over the four unsigned bytes.
SUBTEXEL_BUILTIN std::uint32_t sum_of_byte_distances(std::uint32_t a, std::uint32_t b);

/// dp2a: returns sum + w0 * b0 + w1 * b1, where w0 and w1 are the unsigned 16-bit halves of
/// `weights`, and b0 and b1 are bytes 2 * pair and 2 * pair + 1 of `bytes`.
SUBTEXEL_BUILTIN std::uint32_t weigh_byte_pair(std::uint32_t weights, std::uint32_t bytes, int pair,
                                               std::uint32_t sum);

/// The clear bits above the highest set one, and below the lowest; 32 for 0.
SUBTEXEL_BUILTIN int leading_zeros(std::uint32_t word);
SUBTEXEL_BUILTIN int trailing_zeros(std::uint32_t word);

/// Atomic operations on global memory. Each returns the word's previous value.
SUBTEXEL_BUILTIN std::uint32_t atomic_min(std::uint32_t* word, std::uint32_t value);
SUBTEXEL_BUILTIN std::uint32_t atomic_max(std::uint32_t* word, std::uint32_t value);
SUBTEXEL_BUILTIN std::uint32_t atomic_add(std::uint32_t* word, std::uint32_t value);
SUBTEXEL_BUILTIN std::uint64_t atomic_add(std::uint64_t* word, std::uint64_t value);

/// A relaxed load of a global word that other blocks are changing. It bypasses the L1 cache.
SUBTEXEL_BUILTIN std::uint32_t atomic_load(const std::uint32_t* word);

/// An atomic addition to a word of shared memory.
SUBTEXEL_BUILTIN void add_to_shared(int offset, std::uint32_t value);
/// atomic_min() and atomic_load() for a word of shared memory.
SUBTEXEL_BUILTIN std::uint32_t atomic_min_shared(int offset, std::uint32_t value);
SUBTEXEL_BUILTIN std::uint32_t atomic_load_shared(int offset);

/// from_float() in one instruction.
SUBTEXEL_BUILTIN std::uint8_t round_to_byte(float value);

/// A square root within a few ulps.
SUBTEXEL_BUILTIN float rough_root(float value);

/// 1 / value, within one ulp.
SUBTEXEL_BUILTIN float rough_reciprocal(float value);

/// A bilinear fetch from a texture that Queue::create_texture() made. The coordinates are CUDA's,
/// in which the first texel's centre is (0.5, 0.5).
SUBTEXEL_BUILTIN Vector<float, 4> fetch_texture(std::uint64_t texture, float x, float y);

/// Byte i of the result is byte (selector >> 4i) & 7 of the pair high:low.
SUBTEXEL_BUILTIN std::uint32_t permute_bytes(std::uint32_t low, std::uint32_t high,
                                             std::uint32_t selector);

/// The low word of high:low >> (bits & 31).
SUBTEXEL_BUILTIN std::uint32_t funnel_shift(std::uint32_t low, std::uint32_t high, int bits);

/// upper << 16 | clamp(second, 0, 255) << 8 | clamp(first, 0, 255).
SUBTEXEL_BUILTIN std::uint32_t pack_saturated(int first, int second, std::uint32_t upper);

/// Starts a 16-byte copy into shared memory. It is visible to this thread once its group has been
/// committed and awaited, and to others after a barrier that follows. A sector is fetched twice
/// unless its two chunks land in one aligned 32 bytes.
SUBTEXEL_BUILTIN void copy_to_shared_async(int shared_offset, const void* source);
SUBTEXEL_BUILTIN void commit_copies();
/// Waits until at most `pending` (0 to 3) of this thread's newest groups are incomplete.
SUBTEXEL_BUILTIN void await_copies(int pending);

/// mma.m16n8k32 on bytes: sum += a (16x32) * b (32x8). For lane 4g + t and byte i:
///   a.at[r] is row g + 8 (r & 1), column 16 (r >> 1) + 4t + i;
///   b_r is row 16r + 4t + i, column g;
///   sum.at[r] is row g + 8 (r >> 1), column 2t + (r & 1).
enum class Signs { none, a_signed };
SUBTEXEL_BUILTIN void multiply_bytes(Signs signs, const Chunk& a, std::uint32_t b_0,
                                     std::uint32_t b_1, Vector<int, 4>& sum);

/// Kernels get their addresses in global and shared memory through these two, and declare the size
/// and alignment of the access. The emulator checks the bounds and the alignment.
SUBTEXEL_BUILTIN const void* global_address(const void* pointer, std::size_t bytes,
                                            std::size_t alignment);
SUBTEXEL_BUILTIN void* shared_address(int offset, std::size_t bytes, std::size_t alignment);

SUBTEXEL_DEVICE int byte_of(std::uint32_t word, int index) {
  return static_cast<int>(permute_bytes(word, 0, 0x4440 + static_cast<unsigned>(index)));
}

/// Byte `index` of `word` as a float. It is permuted into the significand of 2^23, since a
/// conversion instruction has an eighth of the throughput of an addition.
SUBTEXEL_DEVICE float byte_as_float(std::uint32_t word, int index) {
  constexpr float kBase = 0x1p23F;  // its ulp is 1
  const auto selector = 0x7440 + static_cast<unsigned>(index);
  return detail::float_with_bits(permute_bytes(word, detail::bits_of(kBase), selector)) - kBase;
}

SUBTEXEL_DEVICE int lane_index() { return thread_index() & (kWarpSize - 1); }
SUBTEXEL_DEVICE int warp_index() { return thread_index() >> 5; }
/// warp_index() through a shuffle, which tells the compiler that it is uniform across the warp. All
/// lanes must call this.
SUBTEXEL_DEVICE int uniform_warp_index() {
  return static_cast<int>(from_lane(static_cast<unsigned>(warp_index()), 0));
}

/// Optimisation barriers, which make the compiler keep a value in registers and not recompute it at
/// each use.
template <class T>
SUBTEXEL_DEVICE T* in_registers(T* pointer) {
#ifdef __CUDA_ARCH__
  asm("" : "+l"(pointer));
#endif
  return pointer;
}

SUBTEXEL_DEVICE float in_registers(float value) {
#ifdef __CUDA_ARCH__
  asm("" : "+f"(value));
#endif
  return value;
}

}  // namespace subtexel::gpu

#ifdef __CUDACC__
#include "gpu/builtins_cuda.cuh"
#endif
