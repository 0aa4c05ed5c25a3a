// StencilJob's row_at() and column_at() for unrolled code, with the rare case out of line.
#pragma once

#include "engines/stencil/job.hpp"
#include "gpu/builtins.hpp"

namespace subtexel::detail::stencil {

inline SUBTEXEL_OUT_OF_LINE int outside_index(int index, int size, Border border) {
  return bordered(index, size, border);
}

SUBTEXEL_DEVICE int index_within(int index, int size, Border border) {
  return unsigned(index) < unsigned(size) ? index : outside_index(index, size, border);
}

SUBTEXEL_DEVICE int row_at(const StencilJob& job, int y, int tap) {
  return index_within(y + tap - (job.size.height >> 1), job.source.height, job.border);
}

SUBTEXEL_DEVICE int column_at(const StencilJob& job, int x, int tap) {
  return index_within(x + tap - (job.size.width >> 1), job.source.width, job.border);
}

}  // namespace subtexel::detail::stencil
