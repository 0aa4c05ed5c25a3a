#include <sys/mman.h>
#include <unistd.h>

#include "harness.hpp"
#include "subtexel/warning.hpp"

void try_file(std::span<const std::byte> file) {
  static const int descriptor = memfd_create("calibration", 0);
  require(ftruncate(descriptor, 0) == 0 &&
              pwrite(descriptor, file.data(), file.size(), 0) == std::ssize(file),
          "the file was stored");
  const std::filesystem::path path = "/proc/self/fd/" + std::to_string(descriptor);
  using namespace subtexel;
  const WarningScope quiet([](std::string_view /*message*/) {});
  // A sound file may lack what these options ask for.
  const auto attempt = [](const auto& read) {
    try {
      read();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::invalid_argument) throw;
    }
  };
  attempt([&] { read_camera(path); });
  attempt([&] { stereo::read_calibration({&path, 1}); });
  attempt([&] { stereo::read_calibration({&path, 1}, {.size = {{1280, 720}}, .alpha = 0.5}); });
  attempt([&] { stereo::read_calibration({&path, 1}, {.cameras = {2, 0}}); });
}
