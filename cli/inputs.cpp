#include "inputs.hpp"

#include "io/channels.hpp"
#include "io/file.hpp"
#include "losses.hpp"
#include "messages.hpp"

namespace subtexel::cli {

io::Bytes load_input(const std::filesystem::path& path) {
  return io::naming_file("read", path, [&] {
    return is_stream(path) ? io::load_image_file(stdin) : io::load_image_file(path);
  });
}

Image read_input(const std::filesystem::path& path, const Settings& settings, bool takes_bands) {
  const io::Bytes file = load_input(path);
  io::Warnings warnings;
  Image image = io::naming_file("read", path, [&] {
    ReadOptions reading = settings.reading;
    const Metadata header = read_metadata(file, {reading.page, reading.palette});
    if (header.extra_bands > 0 && !takes_bands) reading.target = io::format_without_bands(header);
    return warnings.collect([&] {
      warn_of_other_pages(header, settings);
      return read(file, reading);
    });
  });
  warnings.pass_on(io::in_quotes(path));
  return image;
}

}  // namespace subtexel::cli
