// builtins.hpp on real hardware, from sm_75 on.
#pragma once

namespace subtexel::gpu {

extern __shared__ __align__(16) std::uint8_t block_shared_memory[];

SUBTEXEL_BUILTIN int thread_index() { return static_cast<int>(threadIdx.x); }
SUBTEXEL_BUILTIN int block_threads() { return static_cast<int>(blockDim.x); }
SUBTEXEL_BUILTIN unsigned block_index() { return blockIdx.x; }
SUBTEXEL_BUILTIN void sync_block() { asm volatile("bar.sync 0;" ::: "memory"); }
SUBTEXEL_BUILTIN void sync_warp() { __syncwarp(); }

SUBTEXEL_BUILTIN void await_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

SUBTEXEL_BUILTIN void prefetch_chunks([[maybe_unused]] const void* first,
                                      [[maybe_unused]] int bytes) {
#if __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" : : "l"(first), "r"(bytes));
#endif
}

SUBTEXEL_BUILTIN void prefetch_line(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

SUBTEXEL_BUILTIN Chunk load_streaming(const void* address) {
  const uint4 words = __ldcs(static_cast<const uint4*>(address));
  return {{words.x, words.y, words.z, words.w}};
}

SUBTEXEL_BUILTIN void store_streaming(void* address, const Chunk& chunk) {
  __stcs(static_cast<uint4*>(address), {chunk.at[0], chunk.at[1], chunk.at[2], chunk.at[3]});
}

SUBTEXEL_BUILTIN const void* global_address(const void* pointer, std::size_t, std::size_t) {
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

SUBTEXEL_BUILTIN void* shared_address(int offset, std::size_t, std::size_t) {
  return block_shared_memory + offset;
}

SUBTEXEL_BUILTIN unsigned shared_window_address(int offset) {
  return static_cast<unsigned>(__cvta_generic_to_shared(block_shared_memory)) +
         static_cast<unsigned>(offset);
}

SUBTEXEL_BUILTIN std::uint32_t from_next_lane(std::uint32_t word) {
  return __shfl_down_sync(~0U, word, 1);
}

SUBTEXEL_BUILTIN int warp_min(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(~0U, value);
#else
  for (int bit = 1; bit < kWarpSize; bit *= 2) value = min(value, __shfl_xor_sync(~0U, value, bit));
  return value;
#endif
}

SUBTEXEL_BUILTIN int warp_max(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(~0U, value);
#else
  return ~warp_min(~value);
#endif
}

SUBTEXEL_BUILTIN std::uint32_t warp_sum(std::uint32_t value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(~0U, value);
#else
  for (int bit = 1; bit < kWarpSize; bit *= 2) value += __shfl_xor_sync(~0U, value, bit);
  return value;
#endif
}

SUBTEXEL_BUILTIN std::uint32_t warp_votes(bool vote) { return __ballot_sync(~0U, vote); }

SUBTEXEL_BUILTIN std::uint32_t from_lane(std::uint32_t word, int lane) {
  return __shfl_sync(~0U, word, lane);
}

SUBTEXEL_BUILTIN std::uint32_t min_halves(std::uint32_t a, std::uint32_t b) {
  return __vminu2(a, b);
}

SUBTEXEL_BUILTIN std::uint32_t max_halves(std::uint32_t a, std::uint32_t b) {
  return __vmaxu2(a, b);
}

SUBTEXEL_BUILTIN std::uint32_t min_of_sum_halves(std::uint32_t a, std::uint32_t b,
                                                 std::uint32_t c) {
#if __CUDA_ARCH__ >= 900
  return __viaddmin_u16x2(a, b, c);
#else
  return __vminu2(a + b, c);
#endif
}

SUBTEXEL_BUILTIN std::uint32_t byte_distances(std::uint32_t a, std::uint32_t b) {
  return __vabsdiffu4(a, b);
}

SUBTEXEL_BUILTIN std::uint32_t weigh_byte_pair(std::uint32_t weights, std::uint32_t bytes, int pair,
                                               std::uint32_t sum) {
  return pair == 0 ? __dp2a_lo(weights, bytes, sum) : __dp2a_hi(weights, bytes, sum);
}

SUBTEXEL_BUILTIN int leading_zeros(std::uint32_t word) { return __clz(static_cast<int>(word)); }
SUBTEXEL_BUILTIN int trailing_zeros(std::uint32_t word) { return leading_zeros(__brev(word)); }

SUBTEXEL_BUILTIN std::uint32_t atomic_min(std::uint32_t* word, std::uint32_t value) {
  __builtin_assume(__isGlobal(word));
  return atomicMin(word, value);
}

SUBTEXEL_BUILTIN std::uint32_t atomic_max(std::uint32_t* word, std::uint32_t value) {
  __builtin_assume(__isGlobal(word));
  return atomicMax(word, value);
}

SUBTEXEL_BUILTIN std::uint32_t atomic_add(std::uint32_t* word, std::uint32_t value) {
  __builtin_assume(__isGlobal(word));
  return atomicAdd(word, value);
}

SUBTEXEL_BUILTIN std::uint64_t atomic_add(std::uint64_t* word, std::uint64_t value) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(word), value);
}

SUBTEXEL_BUILTIN std::uint32_t atomic_load(const std::uint32_t* word) {
  std::uint32_t value;
  asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
  return value;
}

SUBTEXEL_BUILTIN std::uint32_t sum_of_byte_distances(std::uint32_t a, std::uint32_t b) {
  return __vsadu4(a, b);
}

SUBTEXEL_BUILTIN std::uint8_t round_to_byte(float value) {
  unsigned byte;
  asm("cvt.rni.sat.u8.f32 %0, %1;" : "=r"(byte) : "f"(value));
  return static_cast<std::uint8_t>(byte);
}

SUBTEXEL_BUILTIN float rough_root(float value) {
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

SUBTEXEL_BUILTIN float rough_reciprocal(float value) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

SUBTEXEL_BUILTIN Vector<float, 4> fetch_texture(std::uint64_t texture, float x, float y) {
  const float4 texel = tex2D<float4>(texture, x, y);
  return {{texel.x, texel.y, texel.z, texel.w}};
}

SUBTEXEL_BUILTIN std::uint32_t permute_bytes(std::uint32_t low, std::uint32_t high,
                                             std::uint32_t selector) {
  return __byte_perm(low, high, selector);
}

SUBTEXEL_BUILTIN std::uint32_t funnel_shift(std::uint32_t low, std::uint32_t high, int bits) {
  return __funnelshift_r(low, high, static_cast<unsigned>(bits));
}

SUBTEXEL_BUILTIN std::uint32_t pack_saturated(int first, int second, std::uint32_t upper) {
  std::uint32_t packed;
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %3;"
      : "=r"(packed)
      : "r"(second), "r"(first), "r"(upper));
  return packed;
}

#if __CUDA_ARCH__ >= 800

// No eviction policy: with one, ptxas 13.0 can emit an illegal instruction for sm_90.
SUBTEXEL_BUILTIN void copy_to_shared_async(int shared_offset, const void* source) {
  asm volatile("cp.async.cg.shared.global.L2::256B [%0], [%1], 16;"
               :
               : "r"(shared_window_address(shared_offset)), "l"(source)
               : "memory");
}

SUBTEXEL_BUILTIN void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

SUBTEXEL_BUILTIN void await_copies(int pending) {
  if (pending == 0) {
    asm volatile("cp.async.wait_group 0;" ::: "memory");
  } else if (pending == 1) {
    asm volatile("cp.async.wait_group 1;" ::: "memory");
  } else if (pending == 2) {
    asm volatile("cp.async.wait_group 2;" ::: "memory");
  } else {
    asm volatile("cp.async.wait_group 3;" ::: "memory");
  }
}

#define SUBTEXEL_MMA(types)                                                \
  asm("mma.sync.aligned.m16n8k32.row.col.s32." types                       \
      ".s32 "                                                              \
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"    \
      : "+r"(sum.at[0]), "+r"(sum.at[1]), "+r"(sum.at[2]), "+r"(sum.at[3]) \
      : "r"(a.at[0]), "r"(a.at[1]), "r"(a.at[2]), "r"(a.at[3]), "r"(b_0), "r"(b_1))

#else  // Turing lacks cp.async, and builds the m16n8k32 product from four of m8n8k16.

SUBTEXEL_BUILTIN void copy_to_shared_async(int shared_offset, const void* source) {
  *reinterpret_cast<uint4*>(block_shared_memory + shared_offset) =
      *static_cast<const uint4*>(source);
}

SUBTEXEL_BUILTIN void commit_copies() {}
SUBTEXEL_BUILTIN void await_copies(int) {}

#define SUBTEXEL_MMA(types)                                                                \
  SUBTEXEL_UNROLL                                                                          \
  for (int r = 0; r < 4; ++r)                                                              \
  asm("mma.sync.aligned.m8n8k16.row.col.s32." types ".s32 {%0, %1}, {%2}, {%3}, {%0, %1};" \
      : "+r"(sum.at[2 * (r & 1)]), "+r"(sum.at[2 * (r & 1) + 1])                           \
      : "r"(a.at[r]), "r"(r < 2 ? b_0 : b_1))

#endif

SUBTEXEL_BUILTIN void multiply_bytes(Signs signs, const Chunk& a, std::uint32_t b_0,
                                     std::uint32_t b_1, Vector<int, 4>& sum) {
  if (signs == Signs::a_signed) {
    SUBTEXEL_MMA("s8.u8");
  } else {
    SUBTEXEL_MMA("u8.u8");
  }
}

#undef SUBTEXEL_MMA

SUBTEXEL_BUILTIN void add_to_shared(int offset, std::uint32_t value) {
  atomicAdd(static_cast<std::uint32_t*>(shared_address(offset, 4, 4)), value);
}

SUBTEXEL_BUILTIN std::uint32_t atomic_min_shared(int offset, std::uint32_t value) {
  return atomicMin(static_cast<std::uint32_t*>(shared_address(offset, 4, 4)), value);
}

SUBTEXEL_BUILTIN std::uint32_t atomic_load_shared(int offset) {
  return atomicOr(static_cast<std::uint32_t*>(shared_address(offset, 4, 4)), 0);
}

}  // namespace subtexel::gpu
