// sample() for your own kernels, and for host code. It needs no CUDA header.
#pragma once

#include "subtexel/detail/sampling.hpp"
#include "subtexel/sample.hpp"

namespace subtexel {

/// Float32 in the image's own units. Channels that the image lacks are 0.
struct Texel {
  float channel[4];
};

/// Gives the results of sample(), whatever the compiler's flags. Make it on the host, pass it by
/// value, and call it where the pixels are. It reads them directly, whatever `fetch` says.
class Sampler {
 public:
  /// Throws Error for more than 4 channels, and for options that sample() refuses.
  explicit Sampler(const ImageView& image, const SampleOptions& options = {});

  SUBTEXEL_SHARED Texel operator()(double x, double y) const {
    if (normalized_) {
      x = detail::exact_fma(x, static_cast<double>(source_.width), -0.5);
      y = detail::exact_fma(y, static_cast<double>(source_.height), -0.5);
    }
    Texel texel{};
    detail::sample_any<detail::PlainReader>(source_, origin_, x, y, texel.channel);
    return texel;
  }

 private:
  const std::uint8_t* origin_;
  detail::SampleSource source_;
  bool normalized_;
};

}  // namespace subtexel
