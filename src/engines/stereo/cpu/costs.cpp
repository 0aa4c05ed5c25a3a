// cost_volume() on the CPU, as loops over rows that the compiler vectorises.
#include "engines/stereo/costs.hpp"

#include "base/cpu/rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/stereo/cpu/costs.cpp"
#include <hwy/foreach_target.h>

#include "runtime/pixel_stages-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

using namespace matching;

template <stereo::Cost Kind, bool Adds>
HWY_NOINLINE void write_channel(const std::uint32_t* left, const std::uint32_t* right, int width,
                                int disparity, float* HWY_RESTRICT costs) {
  const auto write = [&](int x, std::uint32_t seen) {
    costs[x] = Adds ? costs[x] + cost_of<Kind>(left[x], seen) : cost_of<Kind>(left[x], seen);
  };
  const int begin = std::clamp(disparity, 0, width);
  const int end = std::clamp(width + disparity, 0, width);
  for (int x = 0; x < begin; ++x) write(x, right[0]);
  for (int x = begin; x < end; ++x) write(x, right[x - disparity]);
  for (int x = end; x < width; ++x) write(x, right[width - 1]);
}

template <stereo::Cost Kind>
void write_band(const CostJob& job, const Batch& slices, const Band& band, Arena& arena) {
  const int width = slices.width;
  const int disparity = job.first_disparity + static_cast<int>(band.item);
  auto* buffer = arena.take<std::uint8_t>(slices.row_size());
  for (int y = band.begin; y < band.end; ++y) {
    allow_interrupt();
    std::uint8_t* first = slices.origin(band.item) + y * slices.row_stride;
    write_pixels(slices, first, width, buffer, [&](std::uint8_t* costs) {
      for (int c = 0, row = y; c < job.left.channels; ++c, row += slices.height) {
        (c == 0 ? write_channel<Kind, false>
                : write_channel<Kind, true>)(job.left_words.row(row), job.right_words.row(row),
                                             width, disparity, reinterpret_cast<float*>(costs));
      }
    });
  }
}

void find_words(ContextState& state, const CostJob& job) {
  with_element(job.left.type, [&]<class T>(T) {
    if (job.cost == stereo::Cost::census) return run_pixel_stages<CostWords<T, true>>(state, job);
    run_pixel_stages<CostWords<T, false>>(state, job);
  });
}

void write_costs(ContextState& state, const CostJob& job) {
  const Batch slices = split_channels(job.volume);
  with_cost(job.cost, [&](auto cost) {
    state.for_each_band(slices.count(), slices.height, 1, slices.row_size() * slices.height,
                        [&](const Band& band, Arena& arena) {
                          write_band<decltype(cost)::value>(job, slices, band, arena);
                        });
  });
}

}  // namespace
}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(find_words);
void matching::on_cpu::find_words(ContextState& state, const CostJob& job) {
  HWY_DYNAMIC_DISPATCH(find_words)(state, job);
}

HWY_EXPORT(write_costs);
void matching::on_cpu::write_costs(ContextState& state, const CostJob& job) {
  HWY_DYNAMIC_DISPATCH(write_costs)(state, job);
}

}  // namespace subtexel::detail
#endif
