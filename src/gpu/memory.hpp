// Loads and stores for kernel bodies.
#pragma once

#include <type_traits>

#include "base/batch.hpp"
#include "gpu/builtins.hpp"

namespace subtexel::gpu {

/// The unsigned type that moves `Bytes` bytes in one access.
template <std::size_t Bytes>
using Unit = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<
        Bytes == 2, std::uint16_t,
#ifdef __CUDACC__
        std::conditional_t<Bytes == 4, std::uint32_t, std::conditional_t<Bytes == 8, uint2, uint4>>
#else
        std::conditional_t<Bytes == 4, std::uint32_t, Vector<std::uint32_t, (Bytes + 3) / 4>>
#endif
        >>;

/// The same bytes as another type. On the device this only renames registers.
template <class To, class From>
SUBTEXEL_DEVICE To reinterpret(const From& from) {
  static_assert(sizeof(To) <= sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof to);
  return to;
}

// Values move in units of their alignment, whatever their members are.
template <class T>
inline constexpr std::size_t kUnits = sizeof(T) / std::alignment_of_v<T>;
template <class T>
using Units = Vector<Unit<alignof(T)>, kUnits<T>>;

template <class T>
SUBTEXEL_DEVICE T read_units(const void* address) {
  Units<T> units;
  SUBTEXEL_UNROLL
  for (std::size_t i = 0; i < kUnits<T>; ++i) {
    units.at[i] = static_cast<const Unit<alignof(T)>*>(address)[i];
  }
  return reinterpret<T>(units);
}

template <class T>
SUBTEXEL_DEVICE void write_units(void* address, const T& value) {
  const auto units = reinterpret<Units<T>>(value);
  SUBTEXEL_UNROLL
  for (std::size_t i = 0; i < kUnits<T>; ++i) {
    static_cast<Unit<alignof(T)>*>(address)[i] = units.at[i];
  }
}

template <class T>
SUBTEXEL_DEVICE T load(const void* pointer) {
  return read_units<T>(global_address(pointer, sizeof(T), alignof(T)));
}

template <class T>
SUBTEXEL_DEVICE T load_at(const T* array, std::int64_t index) {
  return load<T>(array + index);
}

template <class T>
SUBTEXEL_DEVICE void store(void* pointer, const T& value) {
  write_units(const_cast<void*>(global_address(pointer, sizeof(T), alignof(T))), value);
}

template <class T>
SUBTEXEL_DEVICE T load_shared(int offset) {
  return read_units<T>(shared_address(offset, sizeof(T), alignof(T)));
}

template <class T>
SUBTEXEL_DEVICE void store_shared(int offset, const T& value) {
  write_units(shared_address(offset, sizeof(T), alignof(T)), value);
}

/// The `Reader` of global memory, for the definitions that the host and the device share. On the
/// emulator it checks each access.
struct GlobalReader {
  template <class T>
  static SUBTEXEL_SHARED T read(const std::uint8_t* address) {
#ifdef __CUDACC__
    return *reinterpret_cast<const T*>(address);
#else
    return load<T>(address);
#endif
  }
};

/// For code that serves both memories: a pointer is global, and an int is a shared offset.
template <class T>
SUBTEXEL_DEVICE T load_from(const void* pointer) {
  return load<T>(pointer);
}

template <class T>
SUBTEXEL_DEVICE T load_from(int offset) {
  return load_shared<T>(offset);
}

SUBTEXEL_SHARED int misalignment(int offset, int alignment) { return offset & (alignment - 1); }
SUBTEXEL_SHARED int aligned_down(int offset, int alignment) { return offset & -alignment; }

/// How far `pointer` is past a multiple of `alignment`, a power of two.
SUBTEXEL_SHARED int misalignment(const void* pointer, int alignment) {
  return static_cast<int>(reinterpret_cast<std::intptr_t>(pointer) & (alignment - 1));
}

SUBTEXEL_SHARED const std::uint8_t* aligned_down(const std::uint8_t* pointer, int alignment) {
  return reinterpret_cast<const std::uint8_t*>(reinterpret_cast<std::intptr_t>(pointer) &
                                               -std::intptr_t{alignment});
}

/// copy_to_shared_async() for a chunk that may reach outside an image; those bytes are left out.
SUBTEXEL_DEVICE void copy_readable(int shared_offset, const std::uint8_t* chunk,
                                   const std::uint8_t* origin, const detail::Extent& readable) {
  const std::int64_t begin = chunk - origin;
  if (begin >= readable.begin && begin + kChunkBytes <= readable.end) {
    copy_to_shared_async(shared_offset, chunk);
    return;
  }
  SUBTEXEL_NO_UNROLL
  for (int i = 0; i < kChunkBytes; ++i) {
    if (begin + i < readable.begin || begin + i >= readable.end) continue;
    store_shared(shared_offset + i, load<std::uint8_t>(chunk + i));
  }
}

SUBTEXEL_DEVICE int bytes_before_chunk(const std::uint8_t* line) {
  return -misalignment(line, kChunkBytes) & (kChunkBytes - 1);
}

/// Prefetches into L2 the aligned chunks that lie wholly within the `bytes` bytes from `first` on.
/// A kernel does this for its first rows, since memory would otherwise idle while the previous
/// kernel's last blocks finish.
SUBTEXEL_DEVICE void prefetch(const std::uint8_t* first, int bytes) {
  const int skipped = bytes_before_chunk(first);
  const int whole = (bytes - skipped) & -kChunkBytes;
  if (whole > 0) prefetch_chunks(first + skipped, whole);
}

/// Bytes `shift` to `shift` + 15 of the pair low, high; `shift` is 0 to 15.
SUBTEXEL_DEVICE Chunk shift_chunks(const Chunk& low, const Chunk& high, int shift) {
  std::uint32_t words[8] = {low.at[0],  low.at[1],  low.at[2],  low.at[3],
                            high.at[0], high.at[1], high.at[2], high.at[3]};
  SUBTEXEL_UNROLL
  for (int i = 0; i < 6; ++i) words[i] = (shift & 8) != 0 ? words[i + 2] : words[i];
  SUBTEXEL_UNROLL
  for (int i = 0; i < 5; ++i) words[i] = (shift & 4) != 0 ? words[i + 1] : words[i];
  Chunk chunk;
  SUBTEXEL_UNROLL
  for (int i = 0; i < 4; ++i) chunk.at[i] = funnel_shift(words[i], words[i + 1], shift * 8);
  return chunk;
}

/// Loads `Words` words from any byte address. It may also read up to 3 bytes on either side.
template <int Words>
SUBTEXEL_DEVICE Vector<std::uint32_t, Words> load_unaligned(const std::uint8_t* pointer) {
  const int shift = misalignment(pointer, 4);
  std::uint32_t aligned[Words + 1];
  SUBTEXEL_UNROLL
  for (int i = 0; i < Words; ++i) aligned[i] = load<std::uint32_t>(pointer - shift + 4 * i);
  aligned[Words] = shift == 0 ? 0 : load<std::uint32_t>(pointer - shift + 4 * Words);
  Vector<std::uint32_t, Words> words;
  SUBTEXEL_UNROLL
  for (int i = 0; i < Words; ++i) words.at[i] = funnel_shift(aligned[i], aligned[i + 1], shift * 8);
  return words;
}

/// Loads 16 bytes from any offset in shared memory.
SUBTEXEL_DEVICE Chunk load_shared_unaligned(int offset) {
  const int first = aligned_down(offset, 4);
  std::uint32_t words[5];
  SUBTEXEL_UNROLL
  for (int i = 0; i < 4; ++i) words[i] = load_shared<std::uint32_t>(first + 4 * i);
  words[4] = first == offset ? 0 : load_shared<std::uint32_t>(first + 16);
  Chunk chunk;
  SUBTEXEL_UNROLL
  for (int i = 0; i < 4; ++i) chunk.at[i] = funnel_shift(words[i], words[i + 1], 8 * offset);
  return chunk;
}

/// Stores 8-bit RGB pixels as whole words. Each group of four lanes holds four neighbouring pixels,
/// of which the first starts at a multiple of 4 bytes, and three of the lanes store a word each.
/// All lanes call this, with their own pixel's address and its channels in the low 3 bytes of
/// `bytes`.
SUBTEXEL_DEVICE void store_rgb_by_quad(std::uint8_t* pixel, std::uint32_t bytes, bool exists) {
  const int place = lane_index() & 3;
  const std::uint32_t word = funnel_shift(bytes << 8, from_next_lane(bytes), 8 * place + 8);
  if (exists && place < 3) store(pixel + place, word);
}

/// Copies a line's unaligned ends from shared to global memory, a byte for each lane. Lanes 0 to 15
/// take the bytes before the line's first whole aligned chunk, and the others those after its last.
SUBTEXEL_DEVICE void store_ends_by_warp(std::uint8_t* line, int shared_offset, int bytes) {
  const bool is_tail = lane_index() >= kChunkBytes;
  const int head = detail::lesser(bytes_before_chunk(line), bytes);
  const int byte =
      lane_index() + (is_tail ? head + ((bytes - head) & -kChunkBytes) - kChunkBytes : 0);
  if (byte < (is_tail ? bytes : head))
    store(line + byte, load_shared<std::uint8_t>(shared_offset + byte));
}

}  // namespace subtexel::gpu
