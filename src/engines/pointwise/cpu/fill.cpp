#include <cstring>

#include "engines/pointwise/kernels.hpp"

namespace subtexel::detail {
namespace {

// Where rows are packed, all but the first are copies of it.
void fill_area(const Batch& area, const Colour& colour) {
  const auto element_size = static_cast<std::size_t>(area.element_size);
  for (std::int64_t item = 0; item < area.count(); ++item) {
    for (int y = 0; y < area.height; ++y) {
      allow_interrupt();
      std::uint8_t* row = area.origin(item) + y * area.row_stride;
      if (y > 0 && area.packed_rows()) {
        std::memcpy(row, area.origin(item), static_cast<std::size_t>(area.row_size()));
        continue;
      }
      for (int x = 0; x < area.width; ++x) {
        for (int c = 0; c < area.channels; ++c) {
          std::memcpy(row + x * area.pixel_stride + c * area.channel_stride, &colour.bits[c],
                      element_size);
        }
      }
    }
  }
}

}  // namespace

void fill_on_cpu(ContextState& /*state*/, const FillJob& job) {
  for (const Batch& area : job.areas) {
    if (area.packed_rows()) {
      fill_area(area, job.colour);
      continue;
    }
    // Each plane of a planar image has packed rows.
    for (int c = 0; c < area.channels; ++c)
      fill_area(sliced_channels(area, c), {{job.colour.bits[c]}});
  }
}

}  // namespace subtexel::detail
