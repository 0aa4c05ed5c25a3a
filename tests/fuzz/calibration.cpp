#include <sys/mman.h>
#include <unistd.h>

#include "harness.hpp"

void try_file(std::span<const std::byte> file) {
  static const int descriptor = memfd_create("calibration", 0);
  require(ftruncate(descriptor, 0) == 0 &&
              pwrite(descriptor, file.data(), file.size(), 0) == std::ssize(file),
          "the file was stored");
  const std::filesystem::path path = "/proc/self/fd/" + std::to_string(descriptor);
  subtexel::read_camera(path);
  subtexel::stereo::read_calibration({&path, 1});
}
