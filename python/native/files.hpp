#pragma once

#include "arguments.hpp"
#include "subtexel/io.hpp"

namespace subtexel::python {

inline std::span<const std::byte> span_of(const nb::bytes& bytes) {
  return {static_cast<const std::byte*>(bytes.data()), bytes.size()};
}

}  // namespace subtexel::python
