// Reading HEIC, through libheif. The primary image is page 0. The irot and imir boxes give the
// orientation. An orientation in the EXIF data only repeats theirs, and so is ignored.
#include <algorithm>
#include <memory>

#include "base/fail.hpp"
#include "base/interrupt.hpp"
#include "io/codecs/heif_boxes.hpp"
#include "io/codecs/libheif.hpp"
#include "io/orientation.hpp"

namespace subtexel::io {
namespace {

using detail::fail;

void require(const heif_error& error) {
  if (error.code == heif_error_Ok) return;
  if (error.code == heif_error_Memory_allocation_error &&
      error.subcode != heif_suberror_Security_limit_exceeded) {
    throw std::bad_alloc();
  }
  if (error.subcode == heif_suberror_Unsupported_codec ||
      error.code == heif_error_Plugin_loading_error) {
    fail(ErrorCode::file,
         "libheif has no decoder for it; install the package libheif-plugin-libde265, or on Fedora "
         "libheif-freeworld ({})",
         error.message);
  }
  throw Damage("the HEIC data is damaged, cut short or too new for this libheif ({})",
               error.message);
}

class Reader {
 public:
  Reader(ByteSpan file, int page) {
    if (!context_) throw std::bad_alloc();
    // Callers decode several files in parallel, so libheif needs no threads for tiles.
    heif_.context_set_max_decoding_threads(context_.get(), 0);
    require(heif_.context_read_from_memory_without_copy(context_.get(), file.data(), file.size(),
                                                        nullptr));
    pages_ = heif_.context_get_number_of_top_level_images(context_.get());
    check_page(page, pages_);
    std::vector<heif_item_id> items(static_cast<std::size_t>(pages_));
    heif_.context_get_list_of_top_level_image_IDs(context_.get(), items.data(), pages_);
    heif_item_id primary = 0;
    require(heif_.context_get_primary_image_ID(context_.get(), &primary));
    std::stable_partition(items.begin(), items.end(),
                          [&](heif_item_id item) { return item == primary; });
    const heif_item_id item = items[static_cast<std::size_t>(page)];
    heif_image_handle* handle = nullptr;
    require(heif_.context_get_image_handle(context_.get(), item, &handle));
    handle_.reset(handle);
    properties_ = properties_of(file, item);
  }

  [[nodiscard]] FileHeader header() const {
    const heif_image_handle* handle = handle_.get();
    const Rect shown = properties_.shown;
    const int bits = heif_.image_handle_get_luma_bits_per_pixel(handle);
    const int alpha = heif_.image_handle_has_alpha_channel(handle) != 0 ? 1 : 0;
    FileHeader header(
        {shown.right - shown.left, shown.bottom - shown.top, (properties_.is_grey ? 1 : 3) + alpha},
        bits > 8 ? Type::uint16 : Type::uint8);
    header.bits = bits;
    header.pages = pages_;
    header.orientation = properties_.orientation;
    header.ignores_exif_orientation = true;
    header.icc_profile.resize(heif_.image_handle_get_raw_color_profile_size(handle));
    if (header.icc_profile.empty()) {
      header.icc_profile = profile_from({properties_.code_points}, header.shape.channels);
    } else {
      require(heif_.image_handle_get_raw_color_profile(handle, header.icc_profile.data()));
    }
    if (heif_.image_handle_get_number_of_auxiliary_images(handle,
                                                          LIBHEIF_AUX_IMAGE_FILTER_OMIT_ALPHA) > 0)
      header.unread_metadata.emplace("map of HDR gain or depth");
    read_metadata_blocks(header);
    return header;
  }

  void read_pixels(const ImageView& pixels) const {
    const bool has_alpha = pixels.channels() % 2 == 0;
    const bool is_deep = pixels.type() == Type::uint16;
    const heif_chroma deep =
        has_alpha ? heif_chroma_interleaved_RRGGBBAA_LE : heif_chroma_interleaved_RRGGBB_LE;
    const heif_chroma bytes =
        has_alpha ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB;
    const std::unique_ptr<heif_decoding_options, decltype(heif_.decoding_options_free)> options(
        heif_.decoding_options_alloc(), heif_.decoding_options_free);
    // libheif 1.15 cannot rotate every kind of image, so we normally crop and orient it ourselves.
    // But it always transforms the alpha plane, so with alpha it must transform the colours too.
    // Its upright result is then written through an upright view, which leaves `pixels` in the
    // stored orientation.
    options->ignore_transformations = has_alpha ? 0 : 1;
    const ImageView target = upright(pixels, has_alpha ? properties_.orientation : 1);
    const Shape coded = has_alpha ? Shape{target.width(), target.height()} : properties_.coded;
    // A grid and its tiles state sizes of their own, which were not checked against max_pixels.
    // Bound them by the size in the header.
    constexpr int kSpareSide = 2048;
    heif_.context_set_maximum_image_size_limit(
        context_.get(), std::max(properties_.coded.width, properties_.coded.height) + kSpareSide);
    heif_image* image = nullptr;
    require(heif_.decode_image(handle_.get(), &image, heif_colorspace_RGB, is_deep ? deep : bytes,
                               options.get()));
    const std::unique_ptr<heif_image, decltype(heif_.image_release)> owner(image,
                                                                           heif_.image_release);
    check_decoded_shape({heif_.image_get_width(image, heif_channel_interleaved),
                         heif_.image_get_height(image, heif_channel_interleaved)},
                        coded);
    const int bits = heif_.image_get_bits_per_pixel_range(image, heif_channel_interleaved);
    if (bits < 8 || bits > 16 || (bits > 8) != is_deep)
      throw Damage("the HEIC data is damaged (its depth)");
    int pitch = 0;
    const std::uint8_t* data =
        heif_.image_get_plane_readonly(image, heif_channel_interleaved, &pitch);
    const ImageView decoded =
        ImageView::interleaved(data, pixels.type(), {coded.width, coded.height, has_alpha ? 4 : 3},
                               pitch)
            .cropped(has_alpha ? Rect{0, 0, coded.width, coded.height} : properties_.shown);
    is_deep ? copy_levels<std::uint16_t>(decoded, bits, target)
            : copy_levels<std::uint8_t>(decoded, bits, target);
    heif_error warning{};
    if (heif_.image_get_decoding_warnings(image, 0, &warning, 1) > 0) require(warning);
  }

 private:
  void read_metadata_blocks(FileHeader& header) const {
    const heif_image_handle* handle = handle_.get();
    const int count = heif_.image_handle_get_number_of_metadata_blocks(handle, nullptr);
    std::vector<heif_item_id> items(static_cast<std::size_t>(count));
    heif_.image_handle_get_list_of_metadata_block_IDs(handle, nullptr, items.data(), count);
    for (const heif_item_id item : items) {
      Bytes data(heif_.image_handle_get_metadata_size(handle, item));
      if (data.empty()) continue;
      require(heif_.image_handle_get_metadata(handle, item, data.data()));
      const std::string_view kind = heif_.image_handle_get_metadata_type(handle, item);
      const std::string_view content = heif_.image_handle_get_metadata_content_type(handle, item);
      // EXIF data begins with the number of further bytes before its TIFF header.
      if (kind == "Exif") header.exif = bytes_from(tail(data, 4 + big_endian(data, 0, 4)));
      if (content == "application/rdf+xml") header.xmp = std::move(data);
    }
  }

  // Copies RGB or RGBA samples of `bits` bits, and scales them to the full range of T.
  // Premultiplied alpha becomes straight. If `pixels` is grey, it takes the red channel.
  template <class T>
  void copy_levels(const ImageView& decoded, int bits, const ImageView& pixels) const {
    constexpr unsigned kWhite = std::numeric_limits<T>::max();
    const unsigned top = (1U << bits) - 1;
    const bool has_alpha = decoded.channels() == 4;
    const bool is_premultiplied =
        has_alpha && heif_.image_handle_is_premultiplied_alpha(handle_.get()) != 0;
    const auto scaled = [&](unsigned value, unsigned full) {
      return static_cast<T>(full == kWhite ? value
                                           : std::min((value * kWhite + full / 2) / full, kWhite));
    };
    const int colours = pixels.channels() < 3 ? 1 : 3;
    for (int y = 0; y < pixels.height(); ++y) {
      detail::allow_interrupt();
      const T* source = reinterpret_cast<const T*>(row_of(decoded, y));
      for (int x = 0; x < pixels.width(); ++x, source += decoded.channels()) {
        T* target = reinterpret_cast<T*>(row_of(pixels, y) + x * pixels.strides().pixel);
        const unsigned full = is_premultiplied && source[3] > 0 ? source[3] : top;
        for (int c = 0; c < colours; ++c) *target++ = scaled(source[c], full);
        if (has_alpha) *target++ = scaled(source[3], top);
      }
    }
  }

  const Libheif& heif_ = libheif();
  std::unique_ptr<heif_context, decltype(heif_.context_free)> context_{heif_.context_alloc(),
                                                                       heif_.context_free};
  std::unique_ptr<heif_image_handle, decltype(heif_.image_handle_release)> handle_{
      nullptr, heif_.image_handle_release};
  int pages_ = 0;
  HeifProperties properties_;
};

void decode(ByteSpan file, const DecodeOptions& options, const Destination& destination) {
  const Reader reader(file, options.page);
  if (const auto pixels = destination(reader.header())) reader.read_pixels(*pixels);
}

bool recognises(ByteSpan head) {
  return has_brand(head, {"heic", "heix", "heim", "heis", "mif1", "msf1"});
}

constexpr std::string_view kExtensions[] = {".heic", ".heif", ".hif"};

}  // namespace

const FileFormat kHeic{
    .name = "heic", .recognises = recognises, .extensions = kExtensions, .decode = decode};

}  // namespace subtexel::io
