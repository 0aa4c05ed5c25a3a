// A GPU makes the entropy-coded scans of JPEGs, while the thread pool writes their headers with
// libjpeg. Every other file is encoded on the pool, from a copy of its image on the host.
#include "io/encoder.hpp"

#include <algorithm>
#include <map>

#include "base/checks.hpp"
#include "io/channels.hpp"
#include "io/codecs/jpeg.hpp"
#include "io/gpu_images.hpp"
#include "io/metadata/carried.hpp"
#include "io/metadata/exif.hpp"

namespace subtexel::io {
namespace {

using detail::ContextState;
using detail::reject;
namespace jpeg = detail::jpeg;

// A group of images ends once it has reached one of these limits.
constexpr std::size_t kMostImages = 512;
constexpr std::int64_t kMostGpuBlocks = 1 << 20;
constexpr std::int64_t kMostPixelsForThread = 8 << 20;

constexpr std::byte kEndMarker[] = {std::byte{0xFF}, std::byte{0xD9}};

Type stored_type(const EncodeRequest& request) {
  const std::span<const Type> types = request.format.holds.types;
  return std::ranges::count(types, request.image.type()) > 0 ? request.image.type() : types.back();
}

// extra_bands_of() and palette_of() follow the metadata only where it still fits the image, whose
// channels or type may have changed since it was read.
int extra_bands_of(const EncodeRequest& request) {
  const int channels = request.image.channels();
  const std::optional<Metadata>& metadata = request.options.metadata;
  if (metadata && metadata->shape.channels == channels && metadata->extra_bands > 0)
    return std::clamp(metadata->extra_bands, channels - 4, channels - 1);
  return channels > 4 ? channels - 1 : 0;
}

std::span<const PaletteColor> palette_of(const EncodeRequest& request) {
  const auto& [image, format, options] = request;
  if (!options.metadata || image.channels() != 1 || !is_unsigned(image.type())) return {};
  return options.metadata->palette;
}

bool must_look_up(const EncodeRequest& request) {
  const std::span<const PaletteColor> palette = palette_of(request);
  if (palette.empty()) return false;
  return request.format.holds.palettes < room_for(palette) || palette.size() > 256 ||
         request.image.type() != Type::uint8;
}

bool must_drop_bands(const EncodeRequest& request) {
  return extra_bands_of(request) > 0 && !request.format.holds.bands;
}

bool must_flatten(const EncodeRequest& request) {
  const int channels = must_look_up(request)
                           ? channels_for(palette_of(request))
                           : shown_channels(request.image.channels(), extra_bands_of(request));
  return channels % 2 == 0 && !request.format.holds.alpha;
}

// The default is 4:4:4 from quality 90 on, where halved chroma would be the largest loss.
Subsampling subsampling_of(const WriteOptions& options) {
  constexpr int kFullChromaQuality = 90;
  return options.subsampling.value_or(options.quality >= kFullChromaQuality ? Subsampling::yuv444
                                                                            : Subsampling::yuv420);
}

// The format must be able to hold the image's channels as they are.
Picture picture_of(const EncodeRequest& request) {
  const auto& [image, format, options] = request;
  Metadata source = options.metadata.value_or(Metadata());
  source.extra_bands = extra_bands_of(request);
  if (palette_of(request).empty()) source.palette.clear();
  return {image, options.quality, subsampling_of(options),
          carried_over(source, format, image.shape())};
}

// Encodes `colours`, which was made from the request's image and has no palette or extra bands,
// with the request's other options.
Bytes encode_colours(const EncodeRequest& request, const ImageView& colours) {
  WriteOptions options = request.options;
  if (options.metadata) {
    options.metadata->palette.clear();
    options.metadata->extra_bands = 0;
  }
  return encode_on_host({colours, request.format, options});
}

using Indices = std::vector<std::size_t>;

class BatchEncoder {
 public:
  BatchEncoder(Context& context, std::span<const EncodeRequest> requests,
               const std::function<void(std::span<EncodedFile>)>& deliver)
      : context_(context),
        state_(ContextState::of(context)),
        requests_(requests),
        deliver_(deliver) {}

  void run() {
    // Images share a launch if they share their components and tables.
    std::map<std::tuple<int, int, Subsampling>, Indices> by_coding;
    for (std::size_t index = 0; index < requests_.size(); ++index) {
      const auto& [image, format, options] = requests_[index];
      const bool suits_gpu = state_.on_gpu() && &format == &kJpeg &&
                             !must_flatten(requests_[index]) && !must_look_up(requests_[index]) &&
                             !must_drop_bands(requests_[index]);
      (suits_gpu ? by_coding[{image.channels(), options.quality, subsampling_of(options)}]
                 : on_host_)
          .push_back(index);
    }
    for (const auto& [coding, indices] : by_coding)
      run_on_gpu(std::apply(jpeg_coding, coding), indices);
    run_on_host();
  }

 private:
  void run_on_gpu(const jpeg::Header& coding, const Indices& indices) {
    Indices group;
    std::int64_t blocks = 0;
    for (const std::size_t index : indices) {
      const std::int64_t own = jpeg::Encoding::blocks_in(requests_[index].image.shape(), coding);
      (own <= jpeg::Encoding::kMostBlocks ? group : on_host_).push_back(index);
      blocks += own;
      const bool is_full = blocks >= kMostGpuBlocks || group.size() == kMostImages;
      if (group.empty() || !(is_full || index == indices.back())) continue;
      encode_on_gpu(coding, std::exchange(group, {}));
      blocks = 0;
    }
  }

  void encode_on_gpu(const jpeg::Header& coding, const Indices& group) {
    GpuImages::Kinds kinds;
    for (const std::size_t index : group) {
      const ImageView& image = requests_[index].image;
      if (image.type() != Type::uint8) kinds.emplace_back(Type::uint8, image.shape());
    }
    const GpuImages scaled(state_, kinds, "encode");
    std::vector<detail::Batch> images;
    std::size_t used = 0;
    for (const std::size_t index : group) {
      ImageView image = requests_[index].image;
      if (image.type() != Type::uint8) {
        convert_channels(context_, image, scaled[used]);
        image = scaled[used++];
      }
      images.push_back(detail::batch_of(image));
    }
    jpeg::Encoding encoding(state_, images, coding);
    std::vector<EncodedFile> files = make_heads(
        group, [&](std::size_t place) { return jpeg_head(picture_of(requests_[group[place]])); });
    for (EncodedFile& file : files) {
      file.warnings.collect(
          [&] { warn_of_clipping(context_, requests_[file.index].image, Type::uint8); });
    }
    const std::vector<ByteSpan> scans = encoding.scans();
    for (std::size_t place = 0; place < files.size(); ++place) files[place].scan = scans[place];
    deliver_(files);
  }

  void run_on_host() {
    const int threads = state_.threads();
    Indices group;
    std::int64_t pixels = 0;
    for (const std::size_t index : on_host_) {
      const ImageView& image = requests_[index].image;
      group.push_back(index);
      pixels += std::int64_t{image.width()} * image.height();
      const bool is_full =
          std::ssize(group) >= threads &&
          (pixels >= threads * kMostPixelsForThread || group.size() >= kMostImages);
      if (!is_full && index != on_host_.back()) continue;
      encode_group_on_host(std::exchange(group, {}));
      pixels = 0;
    }
  }

  void encode_group_on_host(const Indices& group) {
    std::vector<Image> downloaded;
    for (std::size_t place = 0; state_.on_gpu() && place < group.size(); ++place) {
      const ImageView& image = requests_[group[place]].image;
      copy(context_, image, downloaded.emplace_back(image.type(), image.shape()));
    }
    std::vector<EncodedFile> files = make_heads(group, [&](std::size_t place) {
      EncodeRequest request = requests_[group[place]];
      if (state_.on_gpu()) request.image = downloaded[place];
      return encode_on_host(request);
    });
    deliver_(files);
  }

  template <class Head>
  std::vector<EncodedFile> make_heads(const Indices& group, const Head& head_at) {
    std::vector<EncodedFile> files(group.size());
    state_.pool().for_each(group.size(), [&](std::size_t place) {
      EncodedFile& file = files[place];
      file.index = group[place];
      file.failure =
          failure_of([&] { file.head = file.warnings.collect([&] { return head_at(place); }); });
    });
    return files;
  }

  Context& context_;
  ContextState& state_;
  std::span<const EncodeRequest> requests_;
  const std::function<void(std::span<EncodedFile>)>& deliver_;
  Indices on_host_;
};

}  // namespace

void check_request(const EncodeRequest& request) {
  const auto& [image, format, options] = request;
  detail::check_type("write", image.type(), detail::TypeSet::filter);
  if (options.quality < 1 || options.quality > 100) {
    reject("quality={} is out of range; give 1 to 100", options.quality);
  }
  detail::check_known(subsampling_of(options));
  const bool are_bands = options.metadata && options.metadata->extra_bands > 0;
  if (image.channels() > (are_bands || format.holds.bands ? kMostBands : 4)) {
    reject("the image has {} channels; give 1 to 4, or up to {} for a tiff", image.channels(),
           kMostBands);
  }
  const std::optional<Resolution> dots =
      options.metadata ? options.metadata->resolution : std::nullopt;
  if (dots && !resolution_from(dots->front(), dots->back())) {
    reject("resolution=({}, {}) is out of range; give dots per inch above 0 and below 2^32",
           dots->front(), dots->back());
  }
  if (image.width() > format.holds.side || image.height() > format.holds.side) {
    detail::fail(ErrorCode::file, "the image is {}x{}, but {} holds {} pixels a side; write png",
                 image.width(), image.height(), format.name, format.holds.side);
  }
  if (must_flatten(request) && !options.background) {
    reject("the image has alpha, but {} has none; give a background, or write png", format.name);
  }
}

Bytes encode_on_host(const EncodeRequest& request) {
  const auto& [image, format, options] = request;
  if (must_look_up(request)) {
    const std::span<const PaletteColor> palette = palette_of(request);
    const Image colours(Type::uint8, {image.width(), image.height(), channels_for(palette)});
    look_up(palette, image, colours);
    return encode_colours(request, colours);
  }
  if (must_drop_bands(request)) {
    const int shown = shown_channels(image.channels(), extra_bands_of(request));
    if (shown < image.channels()) {
      detail::warn("{} holds only the first {} of its {} bands; write tiff", format.name, shown,
                   image.channels());
    }
    return encode_colours(request, image.sliced_channels(0, shown));
  }
  if (must_flatten(request))
    return encode_colours(request, flattened(image, options.background.value()));
  const Type type = stored_type(request);
  if (type == image.type() && detail::batch_of(image).packed_rows())
    return format.encode(picture_of(request));
  warn_of_clipping(image, type);
  return encode_on_host({converted(image, type), format, options});
}

std::size_t EncodedFile::size() const {
  return head.size() + (scan.empty() ? 0 : scan.size() + sizeof kEndMarker);
}

void EncodedFile::copy_to(std::byte* file) const {
  file = std::ranges::copy(head, file).out;
  if (!scan.empty()) std::ranges::copy(kEndMarker, std::ranges::copy(scan, file).out);
}

Bytes EncodedFile::take_whole() {
  if (scan.empty()) return std::move(head);
  Bytes file(size());
  copy_to(file.data());
  return file;
}

void encode_images(Context& context, std::span<const EncodeRequest> requests,
                   const std::function<void(std::span<EncodedFile>)>& deliver) {
  const ContextState& state = ContextState::of(context);
  if (state.on_gpu() && state.queue().capture())
    detail::fail(ErrorCode::device, "a CUDA graph cannot make a file; do that outside the capture");
  BatchEncoder(context, requests, deliver).run();
}

}  // namespace subtexel::io
