#pragma once

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "base/locate.hpp"
#include "subtexel/view.hpp"

namespace subtexel::io {

inline void check_on_host(const ImageView& image) {
  const std::optional<Device> device = image.device() ? image.device() : gpu::locate(image.data());
  if (!device || !device->is_cuda()) return;
  detail::reject("the image is on {}; copy it to the host first", detail::describe(*device));
}

}  // namespace subtexel::io
