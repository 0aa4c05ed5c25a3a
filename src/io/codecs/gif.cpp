// Reading GIF, through giflib. A first pass over the blocks counts the frames, and decodes none.
#include <memory>

#include <gif_lib.h>

#include "base/interrupt.hpp"
#include "io/channels.hpp"
#include "io/codecs/canvas.hpp"

namespace subtexel::io {
namespace {

struct Frame {
  Rect area;  ///< It may reach past the canvas.
  bool is_interlaced;
  Disposal disposal;
  int clear_index;  ///< The index that is transparent, or -1 if none is.
  /// The frame's local palette, or else the file's global one, or else 256 levels of grey.
  std::vector<PaletteColor> palette;

  [[nodiscard]] PaletteColor colour_of(int index) const {
    const auto place = static_cast<std::size_t>(index);
    if (place < palette.size()) return palette[place];
    return {0, 0, 0, std::uint8_t(index == clear_index ? 0 : 255)};
  }
};

class Reader {
 public:
  explicit Reader(ByteSpan file) : unread_(file) {
    int error = 0;
    gif_.reset(DGifOpen(&unread_, take_bytes, &error));
    if (!gif_) fail_with(error);
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  [[nodiscard]] const GifFileType& screen() const { return *gif_; }

  /// Returns nullopt after the last frame. Call read_rows() or skip_data() before the next call.
  std::optional<Frame> next_frame() {
    GraphicsControlBlock control{DISPOSAL_UNSPECIFIED, false, 0, NO_TRANSPARENT_COLOR};
    for (GifRecordType record{}; record != IMAGE_DESC_RECORD_TYPE;) {
      detail::allow_interrupt();
      // Many files lack the byte that ends them, and some have stray bytes between their blocks.
      unread_ = tail(unread_, text_of(unread_).find_first_of("!,;"));
      if (unread_.empty()) return std::nullopt;
      require(DGifGetRecordType(gif_.get(), &record));
      if (record == TERMINATE_RECORD_TYPE) return std::nullopt;
      if (record == EXTENSION_RECORD_TYPE) read_extension(control);
    }
    require(DGifGetImageHeader(gif_.get()));
    const GifImageDesc& image = gif_->Image;
    if (image.Width < 1 || image.Height < 1) throw Damage("a frame of the GIF has no pixels");
    const int disposal = control.DisposalMode;
    return Frame{{image.Left, image.Top, image.Left + image.Width, image.Top + image.Height},
                 image.Interlace,
                 disposal == DISPOSE_BACKGROUND ? Disposal::clear
                 : disposal == DISPOSE_PREVIOUS ? Disposal::restore
                                                : Disposal::keep,
                 control.TransparentColor,
                 palette_of(image.ColorMap != nullptr ? image.ColorMap : gif_->SColorMap,
                            control.TransparentColor)};
  }

  void skip_data() {
    int code_bits = 0;
    GifByteType* block = nullptr;
    require(DGifGetCode(gif_.get(), &code_bits, &block));
    while (block != nullptr) require(DGifGetCodeNext(gif_.get(), &block));
  }

  /// Calls use(y, indices) for each row of the frame.
  template <class Use>
  void read_rows(const Frame& frame, const Use& use) {
    struct Pass {
      int first;
      int step;
    };
    static constexpr Pass kInOrder[] = {{0, 1}};
    static constexpr Pass kInterlaced[] = {{0, 8}, {4, 8}, {2, 4}, {1, 2}};
    std::vector<GifPixelType> row(static_cast<std::size_t>(frame.area.right - frame.area.left));
    for (const auto [first, step] :
         frame.is_interlaced ? std::span<const Pass>(kInterlaced) : kInOrder) {
      for (int y = first; y < frame.area.bottom - frame.area.top; y += step) {
        detail::allow_interrupt();
        require(DGifGetLine(gif_.get(), row.data(), static_cast<int>(row.size())));
        use(y, row);
      }
    }
  }

  Bytes profile;
  bool has_comment = false;
  bool has_xmp = false;

 private:
  struct Close {
    void operator()(GifFileType* gif) const { DGifCloseFile(gif, nullptr); }
  };

  static int take_bytes(GifFileType* gif, GifByteType* target, int wanted) {
    ByteSpan& unread = *static_cast<ByteSpan*>(gif->UserData);
    const std::size_t count = std::min(static_cast<std::size_t>(wanted), unread.size());
    std::copy_n(c_bytes(unread), count, target);
    unread = tail(unread, count);
    return static_cast<int>(count);
  }

  [[noreturn]] static void fail_with(int error) {
    if (error == D_GIF_ERR_NOT_ENOUGH_MEM) throw std::bad_alloc();
    const char* cause = GifErrorString(error);
    throw Damage("the GIF data is damaged or cut short ({})",
                 cause != nullptr ? cause : "its header");
  }

  void require(int status) const {
    if (status != GIF_OK) fail_with(gif_->Error);
  }

  static std::vector<PaletteColor> palette_of(const ColorMapObject* map, int clear_index) {
    std::vector<PaletteColor> palette;
    for (int index = 0; index < (map != nullptr ? map->ColorCount : 256); ++index) {
      const auto grey = static_cast<GifByteType>(index);
      const auto [red, green, blue] =
          map != nullptr ? map->Colors[index] : GifColorType{grey, grey, grey};
      palette.push_back({red, green, blue, std::uint8_t(index == clear_index ? 0 : 255)});
    }
    return palette;
  }

  // giflib gives an extension as sub-blocks, each of which has its length in its first byte.
  void read_extension(GraphicsControlBlock& control) {
    int code = 0;
    GifByteType* block = nullptr;
    require(DGifGetExtension(gif_.get(), &code, &block));
    if (block == nullptr) return;
    if (code == GRAPHICS_EXT_FUNC_CODE) DGifExtensionToGCB(block[0], block + 1, &control);
    const ByteSpan name =
        code == APPLICATION_EXT_FUNC_CODE ? span_at(block + 1, block[0]) : ByteSpan();
    const bool is_profile = starts_with(name, "ICCRGBG1");
    if (starts_with(name, "XMP Data")) has_xmp = true;
    if (code == COMMENT_EXT_FUNC_CODE) has_comment = true;
    while (block != nullptr) {
      require(DGifGetExtensionNext(gif_.get(), &block));
      if (is_profile && block != nullptr) append(profile, span_at(block + 1, block[0]));
    }
  }

  ByteSpan unread_;
  std::unique_ptr<GifFileType, Close> gif_;
};

// A frame whose data is cut short still counts, and its damage shows when it is read.
int count_later_frames(Reader& reader) {
  int frames = 0;
  try {
    for (reader.skip_data(); reader.next_frame(); reader.skip_data()) ++frames;
  } catch (const Damage&) {
    return frames;
  }
  return frames;
}

// As in Pillow, the first frame may make the canvas larger, and decides whether it has alpha.
FileHeader header_of(ByteSpan file, bool wants_indices) {
  Reader reader(file);
  const std::optional<Frame> first = reader.next_frame();
  if (!first) throw Damage("the GIF has no frame");
  FileHeader header({std::max(reader.screen().SWidth, first->area.right),
                     std::max(reader.screen().SHeight, first->area.bottom),
                     wants_indices ? 1 : (first->clear_index >= 0 ? 4 : 3)});
  if (wants_indices) {
    header.palette = first->palette;
    for (auto index = int(header.palette.size()); index <= first->clear_index; ++index)
      header.palette.push_back(first->colour_of(index));
  }
  header.pages = 1 + count_later_frames(reader);
  header.icc_profile = std::move(reader.profile);
  if (reader.has_comment) header.unread_metadata.emplace("comment");
  if (reader.has_xmp) header.unread_metadata.emplace("XMP data");
  return header;
}

void draw_page(ByteSpan file, int page, const ImageView& pixels) {
  Reader reader(file);
  std::optional<Canvas> canvas;
  for (int number = 0; number <= page; ++number) {
    const std::optional<Frame> frame = reader.next_frame();
    if (!frame) throw Damage("the GIF data is cut short");
    const auto value_of = [&](int index) {
      return pixels.channels() == 1 ? PaletteColor{std::uint8_t(index)} : frame->colour_of(index);
    };
    const int clear = frame->clear_index;
    const PaletteColor first_value = value_of(std::max(clear, 0));
    const PaletteColor background = value_of(clear >= 0 ? clear : reader.screen().SBackGroundColor);
    if (!canvas) canvas.emplace(pixels, std::as_bytes(std::span(first_value)));
    const Rect shown{frame->area.left, frame->area.top, std::min(frame->area.right, pixels.width()),
                     std::min(frame->area.bottom, pixels.height())};
    if (shown.left >= shown.right || shown.top >= shown.bottom) {
      reader.skip_data();
      continue;
    }
    const ImageView area =
        canvas->next_frame(shown, frame->disposal, std::as_bytes(std::span(background)));
    reader.read_rows(*frame, [&](int y, const std::vector<GifPixelType>& row) {
      for (int x = 0; y < area.height() && x < area.width(); ++x) {
        const int index = row[static_cast<std::size_t>(x)];
        if (index != clear)
          put_colour(value_of(index), area.channels(), row_of(area, y) + x * area.channels());
      }
    });
  }
}

void decode(ByteSpan file, const DecodeOptions& options, const Destination& destination) {
  if (options.wants_indices) check_frame_has_indices(options.page);
  if (const auto pixels = destination(header_of(file, options.wants_indices)))
    draw_page(file, options.page, *pixels);
}

bool recognises(ByteSpan head) {
  return starts_with(head, "GIF87a") || starts_with(head, "GIF89a");
}

constexpr std::string_view kExtensions[] = {".gif"};

}  // namespace

const FileFormat kGif{
    .name = "gif", .recognises = recognises, .extensions = kExtensions, .decode = decode};

}  // namespace subtexel::io
