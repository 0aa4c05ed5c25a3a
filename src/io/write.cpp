#include "call/checks.hpp"
#include "io/encoder.hpp"
#include "io/host_pixels.hpp"

namespace subtexel {
namespace {

using detail::ContextState;

void check_images(std::string_view operation, Context& context, std::span<const ImageView> images,
                  std::span<const WriteOptions> options) {
  const ContextState& state = ContextState::of(context);
  detail::check_device(operation, state, "input", images, state.device());
  if (options.size() <= 1 || options.size() == images.size()) return;
  detail::reject("{}: there are {} sets of options for {} images; give one, or one for each",
                 operation, options.size(), images.size());
}

const WriteOptions& options_for(std::span<const WriteOptions> options, std::size_t index) {
  static const WriteOptions defaults;
  return options.empty() ? defaults : options[options.size() == 1 ? 0 : index];
}

template <class Task>
void for_each_file(Context& context, std::span<io::EncodedFile> files, const Task& task) {
  ContextState::of(context).pool().for_each(files.size(),
                                            [&](std::size_t index) { task(files[index]); });
}

[[noreturn]] void blame_image(std::size_t index, const Error& error) {
  detail::fail(error.code(), "cannot encode image {}: {}", index, error.what());
}

}  // namespace

std::vector<io::EncodeRequest> io::requests_for(Context& context, std::span<const ImageView> images,
                                                std::string_view format,
                                                std::span<const WriteOptions> options) {
  check_images("encode", context, images, options);
  const FileFormat& file_format = format_named(format);
  std::vector<EncodeRequest> requests;
  for (std::size_t index = 0; index < images.size(); ++index) {
    requests.push_back({images[index], file_format, options_for(options, index)});
    try {
      check_request(requests.back());
    } catch (const Error& error) {
      blame_image(index, error);
    }
  }
  return requests;
}

void io::check_encoded(const EncodedFile& file) {
  if (file.failure) blame_image(file.index, file.failure->error);
  if (!file.warnings.empty()) file.warnings.pass_on(fmt::format("image {}", file.index));
}

std::vector<std::vector<std::byte>> encode(Context& context, std::span<const ImageView> images,
                                           std::string_view format,
                                           std::span<const WriteOptions> options) {
  std::vector<io::Bytes> results(images.size());
  io::encode_images(context, io::requests_for(context, images, format, options),
                    [&](std::span<io::EncodedFile> files) {
                      std::ranges::for_each(files, io::check_encoded);
                      for_each_file(context, files, [&](io::EncodedFile& file) {
                        results[file.index] = file.take_whole();
                      });
                    });
  return results;
}

std::vector<std::byte> encode(Context& context, const ImageView& image, std::string_view format,
                              const WriteOptions& options) {
  return std::move(encode(context, {&image, 1}, format, {&options, 1}).front());
}

void write(Context& context, std::span<const std::filesystem::path> paths,
           std::span<const ImageView> images, std::span<const WriteOptions> options,
           const OnError& on_error) {
  check_images("write", context, images, options);
  if (paths.size() != images.size()) {
    detail::reject("write: there are {} paths for {} images; give one for each", paths.size(),
                   images.size());
  }
  std::vector<std::optional<Error>> errors(images.size());
  const auto report = [&](std::size_t index) {
    if (errors[index])
      io::report(on_error, index, io::named("write", paths[index], *errors[index]));
  };
  std::vector<io::EncodeRequest> requests;
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < images.size(); ++index) {
    try {
      const io::EncodeRequest request{images[index], io::format_with_extension(paths[index]),
                                      options_for(options, index)};
      io::check_request(request);
      requests.push_back(request);
      indices.push_back(index);
    } catch (const Error& error) {
      errors[index] = error;
    }
    // Without `on_error`, a bad request throws here, before any file has been written.
    if (!on_error) report(index);
  }
  io::encode_images(context, requests, [&](std::span<io::EncodedFile> files) {
    for_each_file(context, files, [&](io::EncodedFile& file) {
      const std::size_t index = indices[file.index];
      const auto store = [&] { io::replace_file(paths[index], file.take_whole()); };
      if (!file.failure) file.failure = io::failure_of([&] { file.warnings.collect(store); });
      if (file.failure) errors[index] = file.failure->error;
    });
    for (const io::EncodedFile& file : files) {
      if (!file.failure && !file.warnings.empty())
        file.warnings.pass_on(io::in_quotes(paths[indices[file.index]]));
    }
  });
  for (std::size_t index = 0; index < images.size(); ++index) report(index);
}

void write(Context& context, const std::filesystem::path& path, const ImageView& image,
           const WriteOptions& options) {
  write(context, {&path, 1}, {&image, 1}, {&options, 1});
}

void write(const std::filesystem::path& path, const ImageView& image, const WriteOptions& options) {
  io::Warnings warnings;
  io::naming_file("write", path, [&] {
    const io::EncodeRequest request{image, io::format_with_extension(path), options};
    io::check_on_host(image);
    io::check_request(request);
    warnings.collect([&] { io::replace_file(path, io::encode_on_host(request)); });
  });
  warnings.pass_on(io::in_quotes(path));
}

}  // namespace subtexel
