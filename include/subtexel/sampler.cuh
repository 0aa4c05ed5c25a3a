// sample() for your own kernels, and for host code. It needs no CUDA header.
#pragma once

#include "subtexel/detail/sampling.hpp"
#include "subtexel/detail/typed_sampling.hpp"
#include "subtexel/sample.hpp"

namespace subtexel {

/// One sample, as float32 in the image's own units. Channels that the image lacks are 0.
struct Texel {
  float channel[4];
};

/// Gives the results of sample(), whatever the compiler's flags. Construct it on the host, pass it
/// to a kernel by value, and call it on the device that holds the pixels. It does not own them, and
/// it never uses the texture unit, whatever `fetch` says.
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

/// An element of Type::float16, for TypedSampler.
using Float16 = detail::Half;

/// A Sampler for one kind of image, which compiles to little more than the reads themselves and
/// needs no float64. It gives what sample() gives for float32 points. `Element` is std::uint8_t,
/// std::uint16_t, std::int16_t, Float16 or float.
template <class Element, int Channels, Filter UsedFilter = Filter::linear,
          Border UsedBorder = Border::replicate>
class TypedSampler {
 public:
  /// Throws Error unless the image has this type and these channels.
  explicit TypedSampler(const ImageView& image, const Fill& fill = 0)
      : image_(detail::sampled_image(image, detail::type_of(Element{}), Channels, fill)) {}

  SUBTEXEL_SHARED Texel operator()(float x, float y) const {
    Texel texel{};
    detail::sample_typed<Element, Channels, kTaps, UsedBorder>(image_, x, y, texel.channel);
    return texel;
  }

 private:
  static constexpr int kTaps = detail::taps_of(UsedFilter);
  static_assert(Channels >= 1 && Channels <= 4, "make one sampler for each 4 channels");
  static_assert(kTaps > 0, "the filter is nearest, linear, cubic or lanczos");

  detail::SampledImage image_;
};

}  // namespace subtexel
