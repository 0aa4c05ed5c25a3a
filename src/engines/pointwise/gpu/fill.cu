#include "engines/pointwise/kernels.hpp"
#include "gpu/grid.hpp"
#include "gpu/launch.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail {
namespace {

using namespace gpu;

template <class T>
struct FillPixels {
  static constexpr int kMaxThreads = PixelGrid::kThreads;
  static constexpr int kMinBlocks = 6;
  struct Params {
    Batch target;
    Colour colour;
    PixelGrid grid;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    Tile pixel;
    if (!params.grid.find(pixel)) return;
    std::uint8_t* target = address_of(params.target, pixel);
    for (int c = 0; c < params.target.channels; ++c) {
      store(target + c * params.target.channel_stride, element_with_bits<T>(params.colour.bits[c]));
    }
  }
};

}  // namespace

void fill_on_gpu(Queue& queue, const Batch& target, const Colour& colour) {
  const PixelGrid grid(target);
  with_element(target.type, [&](auto element) {
    launch<FillPixels<decltype(element)>>(queue, grid.shape(), {target, colour, grid});
  });
}

}  // namespace subtexel::detail
