#include "call/padding.hpp"

#include "engines/pointwise/job.hpp"

namespace subtexel::detail {

void add_bars(const Batch& frame, Rect picture, std::vector<Batch>& bars) {
  for (const Rect bar :
       {Rect{0, 0, frame.width, picture.top}, Rect{0, picture.bottom, frame.width, frame.height},
        Rect{0, picture.top, picture.left, picture.bottom},
        Rect{picture.right, picture.top, frame.width, picture.bottom}}) {
    if (bar.left < bar.right && bar.top < bar.bottom) bars.push_back(cropped(frame, bar));
  }
}

void fill_bars(ContextState& state, std::span<const Batch> bars,
               const std::function<std::uint64_t(int)>& bits_of_channel) {
  const int channels = bars.empty() ? 0 : bars.front().channels;
  // The kernels take up to 4 channels of up to 4 bytes.
  const bool is_wide = channels > 0 && bars.front().element_size == 8;
  const int group = is_wide ? 1 : 4;
  for (int first = 0; first < channels; first += group) {
    const int count = std::min(group, channels - first);
    std::vector<Batch> areas;
    areas.reserve(bars.size());
    for (const Batch& bar : bars) {
      const Batch area = sliced_channels(bar, first, count);
      areas.push_back(is_wide ? in_pieces(area, Type::uint32) : area);
    }
    Colour colour{};
    for (int c = 0; c < count; ++c)
      colour.bits[c] = static_cast<std::uint32_t>(bits_of_channel(first + c));
    if (is_wide) colour.bits[1] = static_cast<std::uint32_t>(bits_of_channel(first) >> 32);
    run_job(state, FillJob{areas, colour});
  }
}

}  // namespace subtexel::detail
