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
               const std::function<std::uint32_t(int)>& bits_of_channel) {
  const int channels = bars.empty() ? 0 : bars.front().channels;
  for (int first = 0; first < channels; first += 4) {
    const int count = std::min(4, channels - first);
    std::vector<Batch> areas;
    areas.reserve(bars.size());
    for (const Batch& bar : bars) areas.push_back(sliced_channels(bar, first, count));
    Colour colour{};
    for (int c = 0; c < count; ++c) colour.bits[c] = bits_of_channel(first + c);
    run_job(state, FillJob{areas, colour});
  }
}

}  // namespace subtexel::detail
