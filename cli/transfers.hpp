// Moving whole images between the host and a context's device.
#pragma once

#include <vector>

#include "subtexel/subtexel.hpp"

namespace subtexel::cli {

/// A view of the host's `image` on the context's device. `owners` takes any copy that this needs.
inline ImageView on_device(Context& context, const ImageView& image, std::vector<Image>& owners) {
  if (!context.device().is_cuda()) return image;
  const ImageView placed = owners.emplace_back(context, image.type(), image.shape());
  copy(context, image, placed);
  return placed;
}

inline Image on_host(Context& context, const ImageView& image) {
  Image placed(image.type(), image.shape());
  copy(context, image, placed);
  context.synchronize();
  return placed;
}

}  // namespace subtexel::cli
