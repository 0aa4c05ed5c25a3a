#include "call/sampling.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "subtexel/sampler.cuh"

namespace subtexel {
namespace detail {
namespace {

int taps_of(Filter filter) {
  switch (filter) {
    case Filter::nearest: return 1;
    case Filter::linear: return 2;
    case Filter::cubic: return 4;
    case Filter::lanczos: return 6;
    default: return 0;
  }
}

}  // namespace

WarpOptions as_warp_options(const SampleOptions& options) {
  return {.filter = options.filter,
          .border = options.border,
          .fill = options.fill,
          .precision = options.precision,
          .fetch = options.fetch};
}

void check_sampling(std::string_view operation, const WarpOptions& options) {
  check_known(options.filter, options.border, options.alpha, options.precision, options.fetch);
  if (taps_of(options.filter) == 0) {
    reject("{}: filter='{}' is for resize alone; use nearest, linear, cubic or lanczos", operation,
           name_of(options.filter));
  }
  if (options.precision != Precision::texture) return;
  if (taps_of(options.filter) > 2) {
    reject("{}: precision='texture' has no filter='{}'; use nearest or linear, or precision='full'",
           operation, name_of(options.filter));
  }
  if (options.alpha == Alpha::straight && options.filter != Filter::nearest) {
    reject("{}: the texture unit cannot weight by alpha; use alpha='none' or precision='full'",
           operation);
  }
}

SampleSource source_for(const Batch& images, int first_channel, const WarpOptions& options) {
  const int taps = taps_of(options.filter);
  const bool texture = options.precision == Precision::texture && taps == 2;
  SampleSource source{
      .strides = {images.row_stride, images.pixel_stride, images.channel_stride},
      .width = images.width,
      .height = images.height,
      .channels = images.channels,
      .type = images.type,
      .taps = taps,
      .rounding = Rounding(taps == 1 ? 0 : (texture ? 8 : kFractionBits)),
      .texture_weights = texture,
      .premultiply = options.alpha == Alpha::straight && (taps > 1 || options.antialias),
      .border = options.border,
      .fill = {}};
  const std::span<const double> fill = options.fill.values();
  for (int c = 0; c < images.channels; ++c) {
    const std::size_t index = fill.size() == 1 ? 0 : static_cast<std::size_t>(first_channel + c);
    source.fill[c] = static_cast<float>(fill[index]);
  }
  for (int c = 0; source.premultiply && c < images.channels - 1; ++c) {
    source.fill[c] *= source.fill[images.channels - 1];
  }
  return source;
}

}  // namespace detail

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
