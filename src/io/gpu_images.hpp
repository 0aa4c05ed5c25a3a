#pragma once

#include <vector>

#include "runtime/placer.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::io {

/// Temporary images of any types and shapes, in one piece of the context's GPU workspace. They are
/// valid for work that is queued while this object exists.
class GpuImages {
 public:
  using Kinds = std::vector<std::pair<Type, Shape>>;

  GpuImages(detail::ContextState& state, const Kinds& kinds, std::string_view operation)
      : workspace_(state, place(kinds, nullptr, state.device()), operation, "use the CPU") {
    place(kinds, workspace_.data(), state.device());
  }

  const ImageView& operator[](std::size_t index) const { return views_[index]; }

 private:
  std::int64_t place(const Kinds& kinds, std::byte* memory, Device device) {
    detail::Placer placer(memory);
    for (const auto& [type, shape] : kinds) {
      const std::int64_t pitch = detail::round_up(
          std::int64_t{shape.width} * shape.channels * size_of(type), detail::Placer::kAlignment);
      std::byte* pixels = placer.array<std::byte>(pitch * shape.height);
      if (memory != nullptr)
        views_.push_back(ImageView::interleaved(pixels, type, shape, pitch).on(device));
    }
    return placer.bytes();
  }

  std::vector<ImageView> views_;
  detail::Workspace workspace_;
};

}  // namespace subtexel::io
