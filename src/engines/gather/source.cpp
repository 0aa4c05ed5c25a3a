#include "base/fill.hpp"
#include "engines/gather/job.hpp"

namespace subtexel::detail {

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
  for (int c = 0; c < images.channels; ++c)
    source.fill[c] = static_cast<float>(fill_value(options.fill, first_channel + c));
  for (int c = 0; source.premultiply && c < images.channels - 1; ++c) {
    source.fill[c] *= source.fill[images.channels - 1];
  }
  return source;
}

}  // namespace subtexel::detail
