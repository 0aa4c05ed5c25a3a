#include "io/codecs/png_animation.hpp"

#include "base/element.hpp"
#include "base/interrupt.hpp"
#include "io/channels.hpp"
#include "io/codecs/canvas.hpp"

namespace subtexel::io {
namespace {

constexpr std::array<std::byte, 8> kClear{};

struct Frame {
  /// The data of the frame's fcTL chunk. It has a sequence number, the width, height, left, top and
  /// delay as 4 bytes each, and then a byte each for the disposal and the blend mode. It is empty
  /// for a default image that is not a part of the animation.
  ByteSpan control;
  std::vector<ByteSpan> data = {};
};

std::vector<Frame> frames_in(std::span<const PngChunk> chunks) {
  const bool is_animated = std::ranges::count(chunks, "acTL", &PngChunk::name) > 0;
  std::vector<Frame> frames(1);
  for (const PngChunk& chunk : chunks) {
    if (chunk.name == "fcTL" && is_animated) {
      if (!frames.back().data.empty()) frames.emplace_back();
      frames.back().control = chunk.data;
    }
    if (chunk.name == "IDAT" && frames.size() == 1) frames.back().data.push_back(chunk.data);
    if (chunk.name == "fdAT" && frames.size() > 1)
      frames.back().data.push_back(tail(chunk.data, 4));
  }
  return frames;
}

Rect area_of(const Frame& frame, Shape canvas) {
  const auto field = [&](unsigned index) { return big_endian(frame.control, 4 * index, 4); };
  const std::uint64_t right = field(3) + field(1);
  const std::uint64_t bottom = field(4) + field(2);
  if (field(1) == 0 || field(2) == 0 || right > unsigned(canvas.width) ||
      bottom > unsigned(canvas.height)) {
    throw Damage("a frame of the PNG lies outside its canvas");
  }
  return {int(field(3)), int(field(4)), int(right), int(bottom)};
}

// What all frames share: IHDR's fields after the width and the height, and the PLTE and tRNS
// chunks.
struct Coding {
  explicit Coding(std::span<const PngChunk> chunks) : header(tail(chunks.front().data, 8)) {
    for (const std::string_view name : {"PLTE", "tRNS"}) {
      const auto found = std::ranges::find(chunks, name, &PngChunk::name);
      if (found != chunks.end()) append(palette, found->whole);
    }
  }

  ByteSpan header;
  Bytes palette;
};

void decode_frame(const Coding& coding, const Frame& frame, const ImageView& pixels) {
  Bytes header = bytes_from(slice(frame.control, 4, 8));
  append(header, coding.header);
  Bytes file;
  append(file, kPngSignature);
  append_png_chunk(file, "IHDR", header);
  append(file, coding.palette);
  for (const ByteSpan data : frame.data) append_png_chunk(file, "IDAT", data);
  append_png_chunk(file, "IEND", {});
  kPng.decode(file, {}, [&](const FileHeader& found) {
    check_decoded_shape(found.shape, pixels.shape());
    return pixels;
  });
}

// Porter and Duff's "over", with straight alpha.
template <class T>
void blend(const ImageView& frame, const ImageView& area) {
  constexpr float kOpaque = detail::kFullScale<T>;
  const int alpha = frame.channels() - 1;
  for (int y = 0; y < frame.height(); ++y) {
    detail::allow_interrupt();
    const T* above = reinterpret_cast<const T*>(row_of(frame, y));
    T* below = reinterpret_cast<T*>(row_of(area, y));
    for (int x = 0; x < frame.width(); ++x, above += alpha + 1, below += alpha + 1) {
      if (above[alpha] == 0) continue;
      const float own = above[alpha];
      const float through = float(below[alpha]) * (1 - own / kOpaque);
      for (int c = 0; c < alpha; ++c)
        below[c] = detail::from_float<T>((own * float(above[c]) + through * float(below[c])) /
                                         (own + through));
      below[alpha] = detail::from_float<T>(own + through);
    }
  }
}

}  // namespace

int count_png_pages(std::span<const PngChunk> chunks) {
  return static_cast<int>(frames_in(chunks).size());
}

void draw_png_page(std::span<const PngChunk> chunks, int page, const ImageView& pixels) {
  const std::vector<Frame> frames = frames_in(chunks);
  const Coding coding(chunks);
  Canvas canvas(pixels, kClear);
  for (const Frame& frame : std::span(frames).first(static_cast<std::size_t>(page) + 1)) {
    if (frame.control.empty()) continue;
    const std::uint64_t disposal = std::min<std::uint64_t>(big_endian(frame.control, 24, 1), 2);
    const ImageView area =
        canvas.next_frame(area_of(frame, pixels.shape()), static_cast<Disposal>(disposal), kClear);
    const Image decoded(area.type(), area.shape());
    decode_frame(coding, frame, decoded);
    if (big_endian(frame.control, 25, 1) == 0 || area.channels() % 2 == 1) {
      convert_channels(decoded, area);
    } else if (area.type() == Type::uint8) {
      blend<std::uint8_t>(decoded, area);
    } else {
      blend<std::uint16_t>(decoded, area);
    }
  }
}

}  // namespace subtexel::io
