#include "io/bytes.hpp"

namespace subtexel::io {

void append(Bytes& bytes, ByteSpan more) { bytes.insert(bytes.end(), more.begin(), more.end()); }

void append(Bytes& bytes, std::string_view text) { append(bytes, std::as_bytes(std::span(text))); }

void append_big_endian(Bytes& bytes, std::uint64_t value, std::size_t size) {
  while (size-- > 0) bytes.push_back(static_cast<std::byte>(value >> 8 * size));
}

}  // namespace subtexel::io
