// The conversions around a filter of an image with straight alpha. Before the filter, pixels become
// premultiplied float32. After it, colours are divided by alpha and return to the image's type.
#pragma once

#include "base/colour.hpp"
#include "engines/stencil/kernels.hpp"

namespace subtexel::detail {

template <class T, AlphaStep Step>
struct AlphaPixels {
  using Source = std::conditional_t<Step == AlphaStep::premultiply, T, float>;
  using Target = std::conditional_t<Step == AlphaStep::premultiply, float, T>;

  static SUBTEXEL_SHARED Target convert(Source element, Source alpha, bool is_alpha) {
    if constexpr (Step == AlphaStep::premultiply) {
      return to_float(element) * (is_alpha ? 1 : to_float(alpha));
    } else {
      return from_float<T>(is_alpha ? element : unpremultiply(element, alpha));
    }
  }
};

template <class Visitor>
void with_alpha_pixels(const StencilJob& job, AlphaStep step, const Visitor& visitor) {
  const bool before = step == AlphaStep::premultiply;
  with_element<TypeSet::filter>(before ? job.source.type : job.target.type, [&](auto element) {
    using T = decltype(element);
    before ? visitor(AlphaPixels<T, AlphaStep::premultiply>{})
           : visitor(AlphaPixels<T, AlphaStep::unpremultiply>{});
  });
}

}  // namespace subtexel::detail
