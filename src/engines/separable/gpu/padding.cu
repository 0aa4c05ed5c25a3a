// The bars around the pictures of a whole batch or list.
#include "engines/separable/gpu/general.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::general {
namespace {

using namespace gpu;

struct FillPadding {
  static constexpr int kMaxThreads = PixelGrid::kThreads;
  static constexpr int kMinBlocks = 6;
  struct Params {
    general::Params images;
    PixelGrid grid;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    Tile pixel;
    if (!params.grid.find(pixel)) return;
    const Route& route = params.images.image_of(Tile(pixel), pixel.item).route;
    const Rect picture = route.picture;
    if (pixel.column >= picture.left && pixel.column < picture.right && pixel.row >= picture.top &&
        pixel.row < picture.bottom) {
      return;
    }
    const Batch frame = route.frame;
    std::uint8_t* target = address_of(frame, pixel);
    SUBTEXEL_NO_UNROLL
    for (int c = 0; c < frame.channels; ++c, target += frame.channel_stride) {
      const std::uint32_t bits = params.images.ends.padding.bits[c];
      if (frame.element_size == 4) store(target, bits);
      if (frame.element_size == 2) store(target, static_cast<std::uint16_t>(bits));
      if (frame.element_size == 1) store(target, static_cast<std::uint8_t>(bits));
    }
  }
};

}  // namespace

void launch_padding(Queue& queue, const Params& params) {
  Batch frames = params.all.route.frame;
  frames.images = static_cast<int>(params.items);
  const PixelGrid grid(frames);
  launch<FillPadding>(queue, grid.shape(), {params, grid});
}

}  // namespace subtexel::detail::general
