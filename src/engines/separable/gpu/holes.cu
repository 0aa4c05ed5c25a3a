// Images with holes on the GPU. Each pass is a launch with a thread for each pixel that it writes.
// The vertical pass leaves its sums in global memory, and the horizontal pass adds them and
// divides.
#include "engines/separable/holes.hpp"
#include "gpu/pixel_stages.hpp"
#include "runtime/parameter_buffer.hpp"
#include "runtime/portion.hpp"

namespace subtexel::detail {
namespace {

/// The sums between the passes: a plane for each channel, as tall as the target and as wide as the
/// source.
struct ColumnSums {
  [[nodiscard]] SUBTEXEL_DEVICE ValidSum& at(PixelIndex pixel, int c) const {
    const std::int64_t plane = std::int64_t{pixel.item} * passes.source.channels + c;
    return sums[(plane * passes.target.height + pixel.y) * passes.source.width + pixel.x];
  }

  HolePasses passes;
  ValidSum* sums;
};

template <class T>
struct SumValidColumn : ColumnSums {
  SUBTEXEL_DEVICE void operator()(PixelIndex pixel) const {
    for (int c = 0; c < passes.source.channels; ++c) {
      ValidSum sum;
      passes.down.for_each_tap(pixel.y, [&](double weight, int y) {
        sum.add(weight, to_float(element_at<T>(passes.source, {pixel.x, y, pixel.item}, c)),
                passes.hole);
      });
      at(pixel, c) = sum;
    }
  }
};

template <class T>
struct SumValidRow : ColumnSums {
  SUBTEXEL_DEVICE void operator()(PixelIndex pixel) const {
    for (int c = 0; c < passes.source.channels; ++c) {
      ValidSum sum;
      passes.across.for_each_tap(pixel.x, [&](double weight, int x) {
        sum.add(weight, at({x, pixel.y, pixel.item}, c));
      });
      element_at<T>(passes.target, pixel, c) = sum.mean<T>(passes.hole);
    }
  }
};

/// An axis's tables on their way to the GPU.
class StagedAxis {
 public:
  StagedAxis(ParameterBuffer& buffer, const HoleAxis& axis, int outputs) : axis_(axis) {
    const auto rows = static_cast<std::size_t>(axis.windows == nullptr ? 1 : outputs);
    weights_ = buffer.add(std::span(axis.weights, rows * static_cast<std::size_t>(axis.taps)));
    if (axis.windows != nullptr) windows_ = buffer.add(std::span(axis.windows, rows));
  }

  [[nodiscard]] HoleAxis in(const ParameterBuffer& buffer) const {
    return {axis_.windows == nullptr ? nullptr : buffer[windows_], buffer[weights_], axis_.taps,
            axis_.source_size, axis_.border};
  }

 private:
  HoleAxis axis_;
  Slot<Interval> windows_;
  Slot<double> weights_;
};

}  // namespace

void filter_holes_on_gpu(ContextState& state, const HolePasses& passes) {
  constexpr std::int64_t kMostBytes = 256 << 20;  // of sums, unless one image needs more
  ParameterBuffer buffer(state);
  const StagedAxis across(buffer, passes.across, passes.target.width);
  const StagedAxis down(buffer, passes.down, passes.target.height);
  buffer.upload();
  const Batch& source = passes.source;
  const std::int64_t bytes = std::int64_t{source.width} * passes.target.height * source.channels *
                             source.planes * int{sizeof(ValidSum)};
  const int most = portion_of(state, source.images, bytes, kMostBytes);
  const Scratch memory(state, static_cast<std::size_t>(bytes * most));
  for (int first = 0; first < source.images; first += most) {
    const int count = std::min(most, source.images - first);
    const ColumnSums sums{
        {sliced_images(source, first, count), sliced_images(passes.target, first, count),
         across.in(buffer), down.in(buffer), passes.hole},
        reinterpret_cast<ValidSum*>(memory.data())};
    Batch columns = sums.passes.target;
    columns.width = source.width;
    with_element<TypeSet::filter>(source.type, [&](auto element) {
      using T = decltype(element);
      gpu::launch_for_each_pixel(state.queue(), columns, SumValidColumn<T>{sums});
      gpu::launch_for_each_pixel(state.queue(), sums.passes.target, SumValidRow<T>{sums});
    });
  }
}

}  // namespace subtexel::detail
