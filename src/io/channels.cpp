#include "io/channels.hpp"

#include <algorithm>
#include <numeric>

#include "base/interrupt.hpp"
#include "base/types.hpp"
#include "base/warn.hpp"
#include "io/gpu_images.hpp"
#include "runtime/context_state.hpp"
#include "subtexel/histogram.hpp"
#include "subtexel/names.hpp"

namespace subtexel::io {

void convert_channels(Context& context, const ImageView& source, const ImageView& target,
                      std::optional<Format> format) {
  constexpr Format kFormats[] = {Format::gray, Format::gray, Format::rgb, Format::rgba};
  const bool are_bands = source.channels() > std::ssize(kFormats);
  const Format own = are_bands ? Format::gray : kFormats[source.channels() - 1];
  if (source.type() == target.type() && source.channels() == target.channels() &&
      format.value_or(own) == own) {
    return copy(context, source, target);
  }
  if (are_bands) {
    for (int band = 0; band < source.channels(); ++band)
      convert(context, source.sliced_channels(band), target.sliced_channels(band), {own, own});
    return;
  }
  if (source.channels() != 2) return convert(context, source, target, {own, format.value_or(own)});
  convert(context, source.sliced_channels(0), format ? target : target.sliced_channels(0),
          {own, format.value_or(own)});
  if (target.channels() % 2 == 0)
    convert(context, source.sliced_channels(1), target.sliced_channels(target.channels() - 1),
            {own, own});
}

void convert_channels(const ImageView& source, const ImageView& target,
                      std::optional<Format> format) {
  Context context = Context::cpu(1);
  convert_channels(context, source, target, format);
}

Image converted(const ImageView& source, Type type) {
  Image result(type, source.shape());
  convert_channels(source, result);
  return result;
}

int shown_channels(int channels, int extra_bands) {
  return channels - extra_bands == 1 && channels >= 3 ? 3 : channels - extra_bands;
}

Format format_without_bands(const Metadata& header) {
  const int shown = shown_channels(header.shape.channels, header.extra_bands);
  return shown == 1 ? Format::gray : (shown == 3 ? Format::rgb : Format::rgba);
}

void warn_of_clipping(Context& context, const ImageView& image, Type target) {
  if (is_unsigned(image.type()) || image.type() == target || !detail::traits_of(target).is_integer)
    return;
  const double white = detail::traits_of(image.type()).white;
  const double least = is_unsigned(target) ? 0 : -white;
  // Rounding errors can leave floats slightly out of range, so an excess of up to 1/255 gives no
  // warning. For int16 the slack is half a level, which admits no further value.
  const double slack = white == 1 ? 1 / 255.0 : 0.5;
  const HistogramOptions one_bin{Domain{least - slack, white + slack}};
  std::vector<std::int64_t> counts(static_cast<std::size_t>(image.channels()));
  const auto inside = ImageView::interleaved(counts.data(), Type::int64, {1, image.channels()});
  if (context.device().is_cuda()) {
    const GpuImages on_gpu(detail::ContextState::of(context), {{Type::int64, inside.shape()}},
                           "encode");
    histogram(context, image, on_gpu[0], one_bin);
    copy(context, on_gpu[0], inside);
    context.synchronize();
  } else {
    histogram(context, image, inside, one_bin);
  }
  const std::int64_t all = std::int64_t{image.width()} * image.height() * image.channels();
  const std::int64_t outside = all - std::reduce(counts.begin(), counts.end());
  if (outside == 0) return;
  detail::warn(
      "{} of its {} values lie outside {}..{}, and are clipped as {} becomes {}; scale them into "
      "that range first, or keep their type in a tiff",
      outside, all, least, white, name_of(image.type()), name_of(target));
}

void warn_of_clipping(const ImageView& host_image, Type target) {
  Context context = Context::cpu(1);
  warn_of_clipping(context, host_image, target);
}

int channels_for(std::span<const PaletteColor> palette) {
  return std::ranges::all_of(palette, [](const PaletteColor& it) { return it[3] == 255; }) ? 3 : 4;
}

Capacity::Palettes room_for(std::span<const PaletteColor> palette) {
  return channels_for(palette) == 4 ? Capacity::Palettes::with_alpha : Capacity::Palettes::opaque;
}

void look_up(std::span<const PaletteColor> palette, const ImageView& indices,
             const ImageView& colors) {
  constexpr PaletteColor kBlack{0, 0, 0, 255};
  for (int y = 0; y < colors.height(); ++y) {
    detail::allow_interrupt();
    for (int x = 0; x < colors.width(); ++x) {
      const unsigned char* stored = row_of(indices, y) + x * indices.strides().pixel;
      const std::size_t index =
          indices.type() == Type::uint8 ? *stored : *reinterpret_cast<const std::uint16_t*>(stored);
      put_colour(index < palette.size() ? palette[index] : kBlack, colors.channels(),
                 row_of(colors, y) + x * colors.strides().pixel);
    }
  }
}

}  // namespace subtexel::io
