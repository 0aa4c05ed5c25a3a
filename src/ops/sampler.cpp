#include "subtexel/sampler.cuh"

#include "base/checks.hpp"
#include "base/fail.hpp"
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
  check_pixel_type("Sampler", image.type());
  const WarpOptions resolved = as_warp_options(options);
  check_sampling("Sampler", resolved);
  check_fill("Sampler", options.fill, Type::float32, image.channels());
  source_ = source_for(batch_of(image), 0, resolved);
}

}  // namespace subtexel
