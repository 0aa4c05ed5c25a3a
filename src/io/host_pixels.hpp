#pragma once

#include "core/checks.hpp"
#include "core/fail.hpp"
#include "gpu/runtime.hpp"
#include "subtexel/view.hpp"

namespace subtexel::io {

inline void check_on_host(const ImageView& image) {
  const std::optional<Device> device = image.device() ? image.device() : gpu::locate(image.data());
  if (!device || !device->is_cuda()) return;
  detail::reject("the image is on {}; copy it to the host first", detail::describe(*device));
}

}  // namespace subtexel::io
