#include "subtexel/sampler.cuh"

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "base/fill.hpp"
#include "call/sampling.hpp"

namespace subtexel {

Sampler::Sampler(const ImageView& image, const SampleOptions& options)
    : origin_(static_cast<const std::uint8_t*>(image.data())),
      source_(),
      normalized_(options.normalized) {
  using namespace detail;
  if (image.channels() > 4) {
    reject("Sampler: the image has {} channels; make one sampler for each 4", image.channels());
  }
  check_type("Sampler", image.type(), TypeSet::filter);
  const WarpOptions resolved = as_warp_options(options);
  check_sampling("Sampler", resolved);
  check_sampled_type("Sampler", image.type(), resolved);
  check_fill("Sampler", options.fill, Type::float32, image.channels());
  source_ = source_for(batch_of(image), 0, resolved);
}

detail::SampledImage detail::sampled_image(const ImageView& image, Type type, int channels,
                                           const Fill& fill) {
  if (image.type() != type || image.channels() != channels) {
    fail(image.type() != type ? ErrorCode::unsupported_type : ErrorCode::invalid_argument,
         "TypedSampler: the image has {} channels of {}, but the sampler is for {} of {}; make its "
         "template arguments agree",
         image.channels(), name_of(image.type()), channels, name_of(type));
  }
  check_fill("TypedSampler", fill, Type::float32, channels);
  SampledImage sampled{static_cast<const std::uint8_t*>(image.data()),
                       image.strides(),
                       image.width(),
                       image.height(),
                       {}};
  for (int c = 0; c < channels; ++c) sampled.fill[c] = static_cast<float>(fill_value(fill, c));
  return sampled;
}

}  // namespace subtexel
