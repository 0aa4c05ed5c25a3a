#include "call/formats.hpp"

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "call/yuv_matrices.hpp"

namespace subtexel::detail {
namespace {

struct FormatTraits {
  int channels;
  bool blue_first = false;
  Coding coding = Coding::pixels;
  int red_x = 0;
  int red_y = 0;
};

FormatTraits format_traits(Format format) {
  check_known(format);
  switch (format) {
    case Format::gray: return {1};
    case Format::rgb: return {3};
    case Format::bgr: return {3, true};
    case Format::rgba: return {4};
    case Format::bgra: return {4, true};
    case Format::nv12:
    case Format::nv21:
    case Format::p010:
    case Format::i420:
    case Format::i444: return {1, false, Coding::yuv};
    case Format::yuyv:
    case Format::uyvy: return {2, false, Coding::yuv};
    case Format::hsv:
    case Format::lab: return {3, false, Coding::colour_space};
    case Format::bayer_rggb: return {1, false, Coding::bayer, 0, 0};
    case Format::bayer_bggr: return {1, false, Coding::bayer, 1, 1};
    case Format::bayer_grbg: return {1, false, Coding::bayer, 1, 0};
    case Format::bayer_gbrg: return {1, false, Coding::bayer, 0, 1};
  }
  ruled_out();
}

ChromaPlane chroma_in(const Batch& rows, std::int64_t offset, std::int64_t sample_stride) {
  return {rows.data + offset, 2 * rows.row_stride, rows.row_stride, sample_stride};
}

// Views each row as pixels of two channels. In an image of one channel, neighbouring elements form
// the pairs.
Batch as_pairs(Batch rows) {
  if (rows.channels == 2) return rows;
  rows.width /= 2;
  rows.channels = 2;
  rows.channel_stride = rows.pixel_stride;
  rows.pixel_stride *= 2;
  return rows;
}

bool has_interleaved_chroma(Format format) {
  return format == Format::nv12 || format == Format::nv21 || format == Format::p010;
}

void set_interleaved_chroma(CodedBatch& image, const Batch& pairs) {
  image.chroma[0] = chroma_in(pairs, 0, pairs.pixel_stride);
  image.chroma[1] = chroma_in(pairs, pairs.channel_stride, pairs.pixel_stride);
}

// An I420 chroma plane inside a single array, where each row of the array holds two rows of chroma.
// The plane starts at chroma row `first` of `rows`.
ChromaPlane half_rows(const Batch& rows, int first) {
  const std::int64_t half = rows.width / 2 * rows.pixel_stride;
  return {rows.data + first / 2 * rows.row_stride + first % 2 * half, rows.row_stride,
          first % 2 == 0 ? half : rows.row_stride - half, rows.pixel_stride};
}

void split_420(std::string_view argument, Format format, CodedBatch& image) {
  const Batch whole = image.main;
  if (whole.channels != 1 || whole.width % 2 != 0 || whole.height % 3 != 0) {
    reject(
        "{}='{}' in one array has one channel, an even width and 3/2 of an even height, but that "
        "image is {}; give the planes apart for odd sizes",
        argument, name_of(format), describe(Shape{whole.width, whole.height, whole.channels}));
  }
  image.main.height = whole.height / 3 * 2;
  const Batch below = cropped(whole, {0, image.main.height, whole.width, whole.height});
  if (has_interleaved_chroma(format)) return set_interleaved_chroma(image, as_pairs(below));
  image.chroma[0] = half_rows(below, 0);
  image.chroma[1] = half_rows(below, image.chroma_height());
}

void split_422(std::string_view argument, Format format, CodedBatch& image) {
  const Batch whole = image.main;
  if (whole.channels > 2 || whole.width * whole.channels % 4 != 0) {
    reject(
        "{}='{}' in one array has 2 channels and an even width, but that image is {}; give the "
        "planes apart for an odd width",
        argument, name_of(format), describe(Shape{whole.width, whole.height, whole.channels}));
  }
  const Batch pairs = as_pairs(whole);
  const int luma = format == Format::uyvy ? 1 : 0;
  const std::int64_t u = (1 - luma) * pairs.channel_stride;
  image.chroma[0] = chroma_in(pairs, u, 2 * pairs.pixel_stride);
  image.chroma[1] = chroma_in(pairs, u + pairs.pixel_stride, 2 * pairs.pixel_stride);
  image.main = sliced_channels(pairs, luma);
}

void split_444(std::string_view argument, CodedBatch& image) {
  const Batch whole = image.main;
  const bool is_stacked = whole.channels == 1 && whole.height % 3 == 0;
  if (!is_stacked && whole.channels != 3) {
    reject(
        "{}='i444' in one array has three planes below each other, or 3 channels, but that image "
        "is {}; give one of those, or the planes apart",
        argument, describe(Shape{whole.width, whole.height, whole.channels}));
  }
  image.main = sliced_channels(whole, 0);
  if (is_stacked) image.main.height /= 3;
  const std::int64_t apart =
      is_stacked ? image.main.height * whole.row_stride : whole.channel_stride;
  image.chroma[0] = chroma_in(whole, apart, whole.pixel_stride);
  image.chroma[1] = chroma_in(whole, 2 * apart, whole.pixel_stride);
}

void join_planes(std::string_view argument, Format format, std::span<const ImageView> planes,
                 CodedBatch& image) {
  const bool interleaved = has_interleaved_chroma(format);
  const Shape wanted{image.chroma_width(), image.chroma_height(), interleaved ? 2 : 1};
  const auto fits = [&](const ImageView& plane) {
    return plane.shape() == wanted ||
           (interleaved && plane.shape() == Shape{2 * wanted.width, wanted.height});
  };
  if (planes.size() != (interleaved ? 2 : 3) || image.main.channels != 1 || !fits(planes[1]) ||
      !fits(planes.back())) {
    reject(
        "{}='{}' has a luma plane of one channel and then {} of {}, but {} planes were given, the "
        "first {} and the last {}",
        argument, name_of(format), interleaved ? "one" : "two", describe(wanted), planes.size(),
        describe(planes.front().shape()), describe(planes.back().shape()));
  }
  if (interleaved) return set_interleaved_chroma(image, as_pairs(batch_of(planes[1])));
  for (std::size_t plane = 0; plane < 2; ++plane) {
    const Batch rows = batch_of(planes[plane + 1]);
    image.chroma[plane] = chroma_in(rows, 0, rows.pixel_stride);
  }
}

void find_chroma(std::string_view argument, Format format, std::span<const ImageView> planes,
                 CodedBatch& image) {
  const Type type = format == Format::p010 ? Type::uint16 : Type::uint8;
  for (const ImageView& plane : planes) {
    if (plane.type() == type) continue;
    fail(ErrorCode::unsupported_type, "{}='{}' holds {}, but that image has the type {}", argument,
         name_of(format), name_of(type), name_of(plane.type()));
  }
  const bool is_422 = format == Format::yuyv || format == Format::uyvy;
  image.chroma_columns_log2 = format == Format::i444 ? 0 : 1;
  image.chroma_rows_log2 = is_422 ? 0 : image.chroma_columns_log2;
  if (planes.size() > 1) {
    join_planes(argument, format, planes, image);
  } else if (format == Format::i444) {
    split_444(argument, image);
  } else {
    (is_422 ? split_422 : split_420)(argument, format, image);
  }
  if (format == Format::nv21) std::swap(image.chroma[0], image.chroma[1]);
}

// Returns the width of the picture, which for packed bits is less than that of `source`.
int check_bits(const Batch& source, const ConvertOptions& options) {
  if (options.packing && options.bits != 10 && options.bits != 12) {
    reject("convert: packing='{}' holds 10 or 12 bits; give bits=10 or bits=12",
           name_of(*options.packing));
  }
  if (!options.bits) return source.width;
  const int bits = *options.bits;
  const Coding coding = coding_of(options.source);
  if (coding != Coding::pixels && coding != Coding::bayer) {
    reject("convert: source='{}' has a range of its own; leave out bits={}",
           name_of(options.source), bits);
  }
  if (source.type != Type::uint8 && (options.packing || source.type != Type::uint16)) {
    fail(ErrorCode::unsupported_type, "convert: bits={} does not suit an image of {}; give {}",
         bits, name_of(source.type),
         options.packing ? "the packed bytes as uint8" : "uint8 or uint16");
  }
  if (!options.packing) {
    if (bits >= 1 && bits <= 8 * source.element_size) return source.width;
    reject("convert: bits={} is out of range for {}; give 1 to {}{}", bits, name_of(source.type),
           8 * source.element_size, source.element_size == 1 ? ", or name the packing" : "");
  }
  if (source.channels != 1)
    reject("convert: source='{}' is never packed; name gray or a Bayer format",
           name_of(options.source));
  const int group = bits / (bits - 8);
  if (source.width % group != 0) {
    reject(
        "convert: rows of packed {}-bit samples have a multiple of {} bytes, but these have {}; "
        "slice off their padding",
        bits, group, source.width);
  }
  return source.width / group * (group - 1);
}

}  // namespace

int channels_in(Format format) { return format_traits(format).channels; }

Coding coding_of(Format format) { return format_traits(format).coding; }

CodedBatch coded_batch_of(std::string_view argument, const Frame& frame, Format format) {
  const FormatTraits traits = format_traits(format);
  const std::span<const ImageView> planes = frame.planes();
  CodedBatch image{.main = batch_of(planes.front()),
                   .coding = traits.coding,
                   .red_x = traits.red_x,
                   .red_y = traits.red_y};
  if (traits.coding == Coding::yuv) {
    find_chroma(argument, format, planes, image);
  } else if (planes.size() > 1) {
    reject("{}='{}' is one array, but {} planes were given; name a YUV format", argument,
           name_of(format), planes.size());
  } else if (image.main.channels != traits.channels) {
    reject("{}='{}' has {} channels, but that image is {}; name the format that it has", argument,
           name_of(format), traits.channels, describe(planes.front().shape()));
  } else if (traits.coding == Coding::bayer && std::min(image.main.width, image.main.height) < 2) {
    reject("{}='{}' needs at least 2x2 pixels to hold every colour, but that image is {}", argument,
           name_of(format), describe(planes.front().shape()));
  }
  return image;
}

void check_conversion(const Frame& source, const Frame& target, const ConvertOptions& options) {
  Batch input = coded_batch_of("convert: source", source, options.source).main;
  input.width = check_bits(input, options);
  const Batch output = coded_batch_of("convert: target", target, options.target).main;
  const bool is_coded = options.bits || coding_of(options.source) != Coding::pixels ||
                        coding_of(options.target) != Coding::pixels;
  for (const Type type : {input.type, output.type})
    check_type("convert", type, is_coded ? TypeSet::pixel : TypeSet::filter);
  if (input.width != output.width || input.height != output.height) {
    reject("convert: the input is {}x{} but the output is {}x{}; give them one size", input.width,
           input.height, output.width, output.height);
  }
  if (options.fill) check_element("convert: fill", *options.fill, output.type);
}

Conversion conversion_for(const ConvertOptions& options, Type target_type) {
  const double opaque = traits_of(target_type).white;
  return {.swap = options.source != Format::gray && format_traits(options.source).blue_first !=
                                                        format_traits(options.target).blue_first,
          .alpha_bits = element_bits(target_type, options.fill.value_or(opaque))};
}

Load load_for(const ConvertOptions& options, Type target_type) {
  const FormatTraits source = format_traits(options.source);
  const bool only_luma = source.coding == Coding::yuv && options.target == Format::gray;
  check_known(options.chroma, options.siting, options.demosaic);
  return {
      .decoded_channels = source.coding == Coding::pixels ? source.channels : (only_luma ? 1 : 3),
      .channels = channels_in(options.target),
      .conversion = conversion_for(options, target_type),
      .yuv = yuv_to_rgb(options),
      .chroma = chroma_filter_for(options),
      .malvar = options.demosaic == Demosaic::malvar};
}

ChromaFilter chroma_filter_for(const ConvertOptions& options) {
  return {options.chroma == Chroma::linear, options.siting == Siting::left};
}

RgbToYuv encoding_for(const ConvertOptions& options) {
  RgbToYuv encoding = rgb_to_yuv(options);
  for (int* weights : {encoding.y, encoding.u, encoding.v}) {
    if (format_traits(options.source).blue_first) std::swap(weights[0], weights[2]);
  }
  return encoding;
}

bool try_to_append(CodedBatch& batch, const CodedBatch& image) {
  constexpr int kMaxImages = 1 << 24;
  const int count = batch.main.images;
  // `image`, moved back to where the batch would then start.
  CodedBatch moved = image;
  const auto move_back = [count](auto& plane, const auto& first) {
    const auto distance =
        reinterpret_cast<std::intptr_t>(plane.data) - reinterpret_cast<std::intptr_t>(first.data);
    plane.image_stride = first.image_stride;
    if (count == 1 || distance == count * first.image_stride) plane.data = first.data;
    return distance / count;
  };
  const std::int64_t strides[] = {move_back(moved.main, batch.main),
                                  move_back(moved.chroma[0], batch.chroma[0]),
                                  move_back(moved.chroma[1], batch.chroma[1])};
  moved.main.images = count;
  if (moved != batch || count == kMaxImages) return false;
  batch.main.images = count + 1;
  batch.main.image_stride = strides[0];
  batch.chroma[0].image_stride = strides[1];
  batch.chroma[1].image_stride = strides[2];
  return true;
}

std::vector<ImageView> planes_of(std::span<const Frame> frames) {
  std::vector<ImageView> planes;
  planes.reserve(frames.size());
  for (const Frame& frame : frames)
    planes.insert(planes.end(), frame.planes().begin(), frame.planes().end());
  return planes;
}

}  // namespace subtexel::detail
