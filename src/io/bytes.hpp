// Fields of binary files. Nothing here reads outside the bytes that it is given.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace subtexel::io {

using Bytes = std::vector<std::byte>;
using ByteSpan = std::span<const std::byte>;

inline ByteSpan span_at(const void* first, std::size_t size) {
  return {static_cast<const std::byte*>(first), size};
}

inline Bytes bytes_from(ByteSpan bytes) { return {bytes.begin(), bytes.end()}; }
inline Bytes bytes_from(const void* first, std::size_t size) {
  return bytes_from(span_at(first, size));
}

inline const unsigned char* c_bytes(ByteSpan bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

inline std::string_view text_of(ByteSpan bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// The `size` bytes at `offset`, or an empty span unless all of them lie within `bytes`.
inline ByteSpan slice(ByteSpan bytes, std::uint64_t offset, std::uint64_t size) {
  const bool is_inside = offset <= bytes.size() && size <= bytes.size() - offset;
  return is_inside ? bytes.subspan(offset, size) : ByteSpan();
}

/// The bytes from `offset` to the end, or an empty span if `offset` is past the end.
inline ByteSpan tail(ByteSpan bytes, std::uint64_t offset) {
  return bytes.subspan(std::min<std::uint64_t>(offset, bytes.size()));
}

inline bool starts_with(ByteSpan bytes, std::string_view prefix) {
  return text_of(bytes).starts_with(prefix);
}

inline ByteSpan without_prefix(ByteSpan bytes, std::string_view prefix) {
  return tail(bytes, starts_with(bytes, prefix) ? prefix.size() : 0);
}

/// The unsigned number of `size` bytes at `offset`, or 0 unless all of them lie within `bytes`.
inline std::uint64_t big_endian(ByteSpan bytes, std::uint64_t offset, std::size_t size) {
  std::uint64_t value = 0;
  for (const std::byte byte : slice(bytes, offset, size))
    value = value << 8 | std::to_integer<std::uint64_t>(byte);
  return value;
}

inline std::uint64_t little_endian(ByteSpan bytes, std::uint64_t offset, std::size_t size) {
  const ByteSpan field = slice(bytes, offset, size);
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < field.size(); ++i)
    value |= std::to_integer<std::uint64_t>(field[i]) << 8 * i;
  return value;
}

void append(Bytes& bytes, ByteSpan more);
void append(Bytes& bytes, std::string_view text);
void append_big_endian(Bytes& bytes, std::uint64_t value, std::size_t size);

}  // namespace subtexel::io
