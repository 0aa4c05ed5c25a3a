#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "subtexel/io.hpp"

namespace subtexel::cli {

/// A Camera or a Rig from calibration files. If reading them needs the image size, as a ZED's file
/// does, they are read in for_image(), once for each size. Any number of threads may use this.
template <class Calibrated>
class Calibration {
 public:
  using Size = std::array<int, 2>;
  using Read = std::function<Calibrated(std::optional<Size>)>;

  /// Throws Error if the files are at fault.
  explicit Calibration(Read read) : read_(std::move(read)) {
    try {
      for_any_size_ = read_(std::nullopt);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::invalid_argument) throw;
    }
  }

  Calibrated for_image(const ImageView& image) const {
    if (for_any_size_) return *for_any_size_;
    const Size size{image.width(), image.height()};
    const std::lock_guard lock(mutex_);
    if (!by_size_.contains(size)) by_size_.emplace(size, read_(size));
    return by_size_.at(size);
  }

 private:
  Read read_;
  std::optional<Calibrated> for_any_size_;
  mutable std::mutex mutex_;
  mutable std::map<Size, Calibrated> by_size_;
};

}  // namespace subtexel::cli
