// WebP, through libwebp.
#include <algorithm>
#include <exception>
#include <memory>

#include <webp/demux.h>
#include <webp/encode.h>
#include <webp/mux.h>

#include "base/fail.hpp"
#include "base/interrupt.hpp"
#include "io/channels.hpp"
#include "io/formats.hpp"

namespace subtexel::io {
namespace {

using detail::fail;

void require_sound(bool succeeded) {
  if (!succeeded) throw Damage("the WebP data is damaged or cut short");
}

Bytes chunk_of(const WebPDemuxer* parts, const char* name) {
  WebPChunkIterator chunk{};
  if (WebPDemuxGetChunk(parts, name, 1, &chunk) == 0) return {};
  return bytes_from(chunk.chunk.bytes, chunk.chunk.size);
}

// An animation's first frame may cover only a part of its canvas, and the rest is clear.
void read_first_frame(const WebPIterator& frame, const ImageView& pixels, bool recovers) {
  const Shape shape = pixels.shape();
  const auto [data, size] = frame.fragment;
  Shape coded = shape;
  require_sound(WebPGetInfo(data, size, &coded.width, &coded.height) != 0);
  check_decoded_shape(coded, {frame.width, frame.height, shape.channels});
  require_sound(frame.x_offset + frame.width <= shape.width &&
                frame.y_offset + frame.height <= shape.height);
  const auto pitch = static_cast<int>(pixels.strides().row);
  unsigned char* end = row_of(pixels, shape.height);
  if (coded != shape) std::fill(row_of(pixels, 0), end, 0);
  unsigned char* first = row_of(pixels, frame.y_offset) + frame.x_offset * shape.channels;
  const auto room = static_cast<std::size_t>(end - first);
  if (!recovers) {
    const auto decode_into = shape.channels == 4 ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
    return require_sound(decode_into(data, size, first, room, pitch) != nullptr);
  }
  // The incremental decoder writes each row once it has it, so the rows before any damage survive.
  const std::unique_ptr<WebPIDecoder, decltype(&WebPIDelete)> decoder(
      WebPINewRGB(shape.channels == 4 ? MODE_RGBA : MODE_RGB, first, room, pitch), WebPIDelete);
  if (!decoder) throw std::bad_alloc();
  require_sound(WebPIUpdate(decoder.get(), data, size) == VP8_STATUS_OK);
}

void read_later_frame(const WebPData& file, int page, const ImageView& pixels) {
  const std::unique_ptr<WebPAnimDecoder, decltype(&WebPAnimDecoderDelete)> decoder(
      WebPAnimDecoderNew(&file, nullptr), WebPAnimDecoderDelete);
  require_sound(decoder != nullptr);
  std::uint8_t* canvas = nullptr;
  for (int frame = 0, milliseconds = 0; frame <= page; ++frame) {
    detail::allow_interrupt();
    require_sound(WebPAnimDecoderGetNext(decoder.get(), &canvas, &milliseconds) != 0);
  }
  const auto rgba =
      ImageView::interleaved(canvas, Type::uint8, {pixels.width(), pixels.height(), 4});
  convert_channels(rgba.sliced_channels(0, pixels.channels()), pixels);
}

void decode(ByteSpan file, const DecodeOptions& options, const Destination& destination) {
  const WebPData data{c_bytes(file), file.size()};
  WebPDemuxState state{};
  const std::unique_ptr<WebPDemuxer, decltype(&WebPDemuxDelete)> parts(
      WebPDemuxPartial(&data, &state), WebPDemuxDelete);
  WebPIterator frame{};
  require_sound(parts && WebPDemuxGetFrame(parts.get(), 1, &frame) != 0 && frame.width > 0);
  const auto feature = [&](WebPFormatFeature which) { return WebPDemuxGetI(parts.get(), which); };
  Shape shape = checked_shape(feature(WEBP_FF_CANVAS_WIDTH), feature(WEBP_FF_CANVAS_HEIGHT), 3);
  if (frame.has_alpha != 0 || frame.width != shape.width || frame.height != shape.height ||
      (options.page > 0 && (feature(WEBP_FF_FORMAT_FLAGS) & ALPHA_FLAG) != 0)) {
    shape.channels = 4;
  }
  FileHeader header(shape);
  header.pages = frame.num_frames;
  header.icc_profile = chunk_of(parts.get(), "ICCP");
  header.exif = chunk_of(parts.get(), "EXIF");
  header.xmp = chunk_of(parts.get(), "XMP ");
  const std::optional<ImageView> pixels = destination(std::move(header));
  if (!pixels) return;
  options.page == 0 ? read_first_frame(frame, *pixels, options.recovers)
                    : read_later_frame(data, options.page, *pixels);
  require_sound(state == WEBP_DEMUX_DONE);
}

// The pixels as the 0xAARRGGBB words that libwebp takes.
std::vector<std::uint32_t> words_of(const ImageView& pixels) {
  const int channels = pixels.channels();
  const int step = channels < 3 ? 0 : 1;
  std::vector<std::uint32_t> words;
  words.reserve(std::size_t{unsigned(pixels.width())} * unsigned(pixels.height()));
  for (int y = 0; y < pixels.height(); ++y) {
    const unsigned char* pixel = row_of(pixels, y);
    for (int x = 0; x < pixels.width(); ++x, pixel += channels) {
      const unsigned alpha = channels % 2 == 0 ? pixel[channels - 1] : 255;
      words.push_back(alpha << 24 | unsigned(pixel[0] << 16 | pixel[step] << 8 | pixel[2 * step]));
    }
  }
  return words;
}

// An exception must not unwind through libwebp, which would leak its buffers. It is stored through
// the canvas's user_data instead, and returning 0 stops the encoder.
int check_for_interrupt(int /*percent*/, const WebPPicture* canvas) try {
  detail::allow_interrupt();
  return 1;
} catch (...) {
  *static_cast<std::exception_ptr*>(canvas->user_data) = std::current_exception();
  return 0;
}

Bytes compressed(const Picture& picture) {
  WebPConfig config;
  WebPPicture canvas;
  if (WebPConfigInit(&config) == 0 || WebPPictureInit(&canvas) == 0)
    fail(ErrorCode::file, "libwebp is not the version that subtexel was built with");
  // In lossless mode libwebp's quality only sets the effort, so it keeps its default.
  if (picture.quality == 100) {
    config.lossless = config.exact = 1;
  } else {
    config.quality = static_cast<float>(picture.quality);
  }
  std::vector<std::uint32_t> words = words_of(picture.pixels);
  WebPMemoryWriter writer;
  WebPMemoryWriterInit(&writer);
  const std::unique_ptr<WebPMemoryWriter, decltype(&WebPMemoryWriterClear)> owner(
      &writer, WebPMemoryWriterClear);
  canvas.use_argb = 1;
  canvas.argb = words.data();
  canvas.width = canvas.argb_stride = picture.pixels.width();
  canvas.height = picture.pixels.height();
  canvas.writer = WebPMemoryWrite;
  canvas.custom_ptr = &writer;
  std::exception_ptr interruption;
  canvas.user_data = &interruption;
  canvas.progress_hook = check_for_interrupt;
  const bool encoded = WebPEncode(&config, &canvas) != 0;
  const int code = canvas.error_code;
  WebPPictureFree(&canvas);
  if (interruption) std::rethrow_exception(interruption);
  if (!encoded)
    fail(ErrorCode::file, "it cannot be stored as WebP (libwebp's error {}); write png", code);
  return bytes_from(writer.mem, writer.size);
}

Bytes encode(const Picture& picture) {
  const Bytes image = compressed(picture);
  const auto data_of = [](ByteSpan bytes) { return WebPData{c_bytes(bytes), bytes.size()}; };
  WebPData data = data_of(image);
  const std::unique_ptr<WebPMux, decltype(&WebPMuxDelete)> parts(WebPMuxCreate(&data, 0),
                                                                 WebPMuxDelete);
  const auto add = [&](const char* name, ByteSpan bytes) {
    const WebPData chunk = data_of(bytes);
    return bytes.empty() || WebPMuxSetChunk(parts.get(), name, &chunk, 0) == WEBP_MUX_OK;
  };
  const Metadata& metadata = picture.metadata;
  if (!parts || !add("ICCP", metadata.icc_profile) || !add("EXIF", metadata.exif) ||
      !add("XMP ", metadata.xmp) || WebPMuxAssemble(parts.get(), &data) != WEBP_MUX_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<WebPData, decltype(&WebPDataClear)> owner(&data, WebPDataClear);
  return bytes_from(data.bytes, data.size);
}

bool recognises(ByteSpan head) {
  return starts_with(head, "RIFF") && starts_with(tail(head, 8), "WEBP");
}

constexpr std::string_view kExtensions[] = {".webp"};
constexpr Type kTypes[] = {Type::uint8};

}  // namespace

const FileFormat kWebp{
    .name = "webp",
    .recognises = recognises,
    .extensions = kExtensions,
    .decode = decode,
    .encode = encode,
    .holds = {
        .types = kTypes, .bits = 8, .side = WEBP_MAX_DIMENSION, .alpha = true, .grey = false}};

}  // namespace subtexel::io
