// What the tests of sample() and of the warps share.
#pragma once

#include "cpp/conformance.hpp"

namespace subtexel::harness {

inline constexpr std::array kSampleFilters{Filter::nearest, Filter::linear, Filter::cubic,
                                           Filter::lanczos};

/// A copy of an image at a multiple of 512 bytes, where a texture can start.
class Texels {
 public:
  Texels(Backend& backend, const Pixels& image)
      : memory_(backend, image.bytes.size() + 512),
        view_(ImageView::interleaved(
            memory_.data() + (-reinterpret_cast<std::intptr_t>(memory_.data()) & 511), image.type,
            image.shape)) {
    copy(backend.context(), image.view(), view_);
  }

  operator const ImageView&() const { return view_; }

 private:
  Buffer memory_;
  ImageView view_;
};

inline Pixels sample_on(Backend& backend, const Pixels& source, std::span<const Point> points,
                        const SampleOptions& options = {}, const Placements& placements = {}) {
  const Shape shape{static_cast<int>(points.size()), 1, source.shape.channels};
  return run_on(backend, source, Type::float32, shape, placements,
                [&](Context& context, const ImageView& input, const ImageView& output) {
                  sample(context, input, Points(points), output, options);
                });
}

inline Pixels warp_on(Backend& backend, const Pixels& source, const Matrix& matrix, int width,
                      int height, const WarpOptions& options = {},
                      const Placements& placements = {}) {
  return run_on(backend, source, source.type, {width, height, source.shape.channels}, placements,
                [&](Context& context, const ImageView& input, const ImageView& output) {
                  warp(context, input, matrix, output, options);
                });
}

}  // namespace subtexel::harness
