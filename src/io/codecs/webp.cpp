// WebP, through libwebp.
#include <algorithm>
#include <exception>
#include <memory>

#include <webp/demux.h>
#include <webp/encode.h>
#include <webp/mux.h>

#include "base/fail.hpp"
#include "base/interrupt.hpp"
#include "io/metadata/exif.hpp"

namespace subtexel::io {
namespace {

using detail::fail;

void require_sound(bool succeeded) {
  if (!succeeded) fail(ErrorCode::file, "the WebP data is damaged or cut short");
}

Bytes chunk_of(const WebPDemuxer* parts, const char* name) {
  WebPChunkIterator chunk{};
  if (WebPDemuxGetChunk(parts, name, 1, &chunk) == 0) return {};
  const ByteSpan bytes = std::as_bytes(std::span(chunk.chunk.bytes, chunk.chunk.size));
  // Some writers copy the prefix from a JPEG.
  return {bytes.begin() + (starts_with(bytes, kExifPrefix) ? std::ssize(kExifPrefix) : 0),
          bytes.end()};
}

// An animation's first frame may cover only a part of its canvas, and the rest is clear.
void decode(ByteSpan file, const Destination& destination) {
  if (file.size() >= 12 && !starts_with(file.subspan(8), "WEBP"))
    fail(ErrorCode::file, "it is a RIFF file, but not an image");
  const WebPData data{c_bytes(file), file.size()};
  const std::unique_ptr<WebPDemuxer, decltype(&WebPDemuxDelete)> parts(WebPDemux(&data),
                                                                       WebPDemuxDelete);
  WebPIterator frame{};
  require_sound(parts && WebPDemuxGetFrame(parts.get(), 1, &frame) != 0);
  Shape shape{static_cast<int>(WebPDemuxGetI(parts.get(), WEBP_FF_CANVAS_WIDTH)),
              static_cast<int>(WebPDemuxGetI(parts.get(), WEBP_FF_CANVAS_HEIGHT)), 3};
  const bool is_partial = frame.width != shape.width || frame.height != shape.height;
  if (frame.has_alpha != 0 || is_partial) shape.channels = 4;
  const std::optional<ImageView> pixels = destination({.shape = shape,
                                                       .icc_profile = chunk_of(parts.get(), "ICCP"),
                                                       .exif = chunk_of(parts.get(), "EXIF")},
                                                      kNoReduction);
  if (!pixels) return;
  Shape coded = shape;
  require_sound(
      WebPGetInfo(frame.fragment.bytes, frame.fragment.size, &coded.width, &coded.height) != 0);
  check_decoded_shape(coded, {frame.width, frame.height, shape.channels});
  require_sound(frame.x_offset + frame.width <= shape.width &&
                frame.y_offset + frame.height <= shape.height);
  const auto pitch = static_cast<int>(pixels->strides().row);
  unsigned char* end = row_of(*pixels, shape.height);
  if (is_partial) std::fill(row_of(*pixels, 0), end, 0);
  unsigned char* first = row_of(*pixels, frame.y_offset) + frame.x_offset * shape.channels;
  const auto decode_into = shape.channels == 4 ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
  require_sound(decode_into(frame.fragment.bytes, frame.fragment.size, first,
                            static_cast<std::size_t>(end - first), pitch) != nullptr);
}

// 0xAARRGGBB, as libwebp takes them.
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

// An exception must not pass through libwebp, which would leak its buffers. It is kept in the
// canvas's user_data instead, and 0 stops the encoder.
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
  // Without loss, the quality is only the effort.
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
  // WebP has no grey, so a grey profile no longer applies.
  if (!parts || !add("ICCP", picture.pixels.channels() < 3 ? ByteSpan() : picture.icc_profile) ||
      !add("EXIF", picture.exif) || WebPMuxAssemble(parts.get(), &data) != WEBP_MUX_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<WebPData, decltype(&WebPDataClear)> owner(&data, WebPDataClear);
  return bytes_from(data.bytes, data.size);
}

constexpr std::string_view kSignatures[] = {"RIFF"};
constexpr std::string_view kExtensions[] = {".webp"};
constexpr Type kTypes[] = {Type::uint8};

}  // namespace

const FileFormat kWebp{.name = "webp",
                       .signatures = kSignatures,
                       .extensions = kExtensions,
                       .types = kTypes,
                       .has_alpha = true,
                       .max_side = WEBP_MAX_DIMENSION,
                       .decode = decode,
                       .encode = encode};

}  // namespace subtexel::io
