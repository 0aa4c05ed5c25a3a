// Encodes any number of images of a device, in groups of bounded size.
#pragma once

#include "io/failure.hpp"

namespace subtexel::io {

struct EncodeRequest {
  ImageView image;
  const FileFormat& format;
  const WriteOptions& options;
};

/// Throws Error unless the format can hold the image with these options.
void check_request(const EncodeRequest& request);

/// Encodes a host image. The request must have passed check_request().
Bytes encode_on_host(const EncodeRequest& request);

/// `head` is the whole file, unless a GPU encoded it. Then it is the JPEG's bytes before `scan`.
struct EncodedFile {
  std::size_t index = 0;
  std::optional<Failure> failure;
  Warnings warnings;
  Bytes head;
  ByteSpan scan;  ///< The entropy-coded data from a GPU, without the end marker.

  [[nodiscard]] std::size_t size() const;
  void copy_to(std::byte* file) const;
  [[nodiscard]] Bytes take_whole();
};

/// The requests must have passed check_request(). `deliver` gets each group of files, in any order.
void encode_images(Context& context, std::span<const EncodeRequest> requests,
                   const std::function<void(std::span<EncodedFile>)>& deliver);

/// Builds and checks a request for each image of a call to encode().
std::vector<EncodeRequest> requests_for(Context& context, std::span<const ImageView> images,
                                        std::string_view format,
                                        std::span<const WriteOptions> options);

/// Throws an encoded file's failure, if it has one, and passes on its warnings.
void check_encoded(const EncodedFile& file);

}  // namespace subtexel::io
