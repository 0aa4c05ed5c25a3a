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
/// What the L2 cache sends at once.
inline constexpr int kSectorBytes = 32;

SUBTEXEL_BUILTIN int thread_index();
SUBTEXEL_BUILTIN int block_threads();
SUBTEXEL_BUILTIN unsigned block_index();
/// Every thread of the block must reach the very same call.
SUBTEXEL_BUILTIN void sync_block();
SUBTEXEL_BUILTIN void sync_warp();

/// Programmatic dependent launch: from sm_90 on, a block may start while the stream's previous
/// kernel is finishing. Until this call, a thread may touch tables but no image.
SUBTEXEL_BUILTIN void await_earlier_kernels();

/// From sm_90 on, starts moving whole aligned chunks into the L2 cache. All writes go through that
/// cache, so this is safe before await_earlier_kernels().
SUBTEXEL_BUILTIN void prefetch_chunks(const void* first, int bytes);

/// The same for the cache line at any address, even one that may not be read.
SUBTEXEL_BUILTIN void prefetch_line(const void* address);

/// Accesses to an aligned chunk that is not needed again soon. The L2 cache evicts it first.
SUBTEXEL_BUILTIN Chunk load_streaming(const void* address);
SUBTEXEL_BUILTIN void store_streaming(void* address, const Chunk& chunk);

/// The word of the next lane; the last lane gets its own. All 32 lanes call it.
SUBTEXEL_BUILTIN std::uint32_t from_next_lane(std::uint32_t word);

/// Over the warp's 32 lanes, which all call these.
SUBTEXEL_BUILTIN int warp_min(int value);
SUBTEXEL_BUILTIN int warp_max(int value);
SUBTEXEL_BUILTIN std::uint32_t warp_sum(std::uint32_t value);
/// Bit n is lane n's.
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

/// The sum of those four.
SUBTEXEL_BUILTIN std::uint32_t sum_of_byte_distances(std::uint32_t a, std::uint32_t b);

/// sum + the two unsigned 16-bit halves of `weights` times bytes 2 * `pair` and the next.
SUBTEXEL_BUILTIN std::uint32_t weigh_byte_pair(std::uint32_t weights, std::uint32_t bytes, int pair,
                                               std::uint32_t sum);

/// The clear bits above the highest set one, and below the lowest; 32 for 0.
SUBTEXEL_BUILTIN int leading_zeros(std::uint32_t word);
SUBTEXEL_BUILTIN int trailing_zeros(std::uint32_t word);

/// On global memory. They return what the word held.
SUBTEXEL_BUILTIN std::uint32_t atomic_min(std::uint32_t* word, std::uint32_t value);
SUBTEXEL_BUILTIN std::uint32_t atomic_max(std::uint32_t* word, std::uint32_t value);
SUBTEXEL_BUILTIN std::uint32_t atomic_add(std::uint32_t* word, std::uint32_t value);
SUBTEXEL_BUILTIN std::uint64_t atomic_add(std::uint64_t* word, std::uint64_t value);

/// A word of global memory that other blocks are changing. It is read past the L1 cache.
SUBTEXEL_BUILTIN std::uint32_t atomic_load(const std::uint32_t* word);

/// An atomic addition to a word of shared memory.
SUBTEXEL_BUILTIN void add_to_shared(int offset, std::uint32_t value);
/// atomic_min() and atomic_load() there.
SUBTEXEL_BUILTIN std::uint32_t atomic_min_shared(int offset, std::uint32_t value);
SUBTEXEL_BUILTIN std::uint32_t atomic_load_shared(int offset);

/// from_float() in one instruction.
SUBTEXEL_BUILTIN std::uint8_t round_to_byte(float value);

/// A square root within a few last places.
SUBTEXEL_BUILTIN float rough_root(float value);

/// 1 / value, within one last place.
SUBTEXEL_BUILTIN float rough_reciprocal(float value);

/// A linear fetch from one of Queue::create_texture(), at CUDA's coordinates.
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

/// The address of `bytes` bytes, aligned to `alignment`, in global or in the block's shared
/// memory. The emulator checks both claims.
SUBTEXEL_BUILTIN const void* global_address(const void* pointer, std::size_t bytes,
                                            std::size_t alignment);
SUBTEXEL_BUILTIN void* shared_address(int offset, std::size_t bytes, std::size_t alignment);

SUBTEXEL_DEVICE int byte_of(std::uint32_t word, int index) {
  return static_cast<int>(permute_bytes(word, 0, 0x4440 + static_cast<unsigned>(index)));
}

/// Without a conversion, which has an eighth of the throughput of an addition.
SUBTEXEL_DEVICE float byte_as_float(std::uint32_t word, int index) {
  constexpr float kBase = 0x1p23F;  // its last place is 1
  const auto selector = 0x7440 + static_cast<unsigned>(index);
  return detail::float_with_bits(permute_bytes(word, detail::bits_of(kBase), selector)) - kBase;
}

SUBTEXEL_DEVICE int lane_index() { return thread_index() & (kWarpSize - 1); }
SUBTEXEL_DEVICE int warp_index() { return thread_index() >> 5; }
/// The same, in a way that tells the compiler that a warp's lanes agree. All of them call this.
SUBTEXEL_DEVICE int uniform_warp_index() {
  return static_cast<int>(from_lane(static_cast<unsigned>(warp_index()), 0));
}

/// These hide how a value was made, so that the compiler keeps it and does not work it out again at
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
