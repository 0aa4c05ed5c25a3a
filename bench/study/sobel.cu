// Sobel x, from 8-bit grey to int16.
#include "task.cuh"

namespace study {
namespace {

template <class Read>
__device__ void write_gradient(const Rows& target, const Read& read) {
  const int gradient =
      read(1, -1) - read(-1, -1) + 2 * (read(1, 0) - read(-1, 0)) + read(1, 1) - read(-1, 1);
  target.at<std::int16_t>(pixel().x, pixel().y) = static_cast<std::int16_t>(gradient);
}

__global__ void from_texture(Buffers buffers) {
  write_gradient(buffers.target, [&](int dx, int dy) {
    return tex2D<std::uint8_t>(buffers.texture, pixel().x + dx + 0.5F, pixel().y + dy + 0.5F);
  });
}

__global__ void from_global(Buffers buffers) {
  write_gradient(buffers.target, [&](int dx, int dy) {
    return buffers.source.clamped<std::uint8_t>(pixel().x + dx, pixel().y + dy);
  });
}

__global__ void from_shared(Buffers buffers) {
  __shared__ std::uint8_t tile[kBlockHeight + 2][kBlockWidth + 2];
  together<kBlockWidth + 2, kBlockHeight + 2>([&](int x, int y) {
    tile[y][x] =
        buffers.source.clamped<std::uint8_t>(block_corner().x + x - 1, block_corner().y + y - 1);
  });
  write_gradient(buffers.target, [&](int dx, int dy) {
    return tile[in_block().y + 1 + dy][in_block().x + 1 + dx];
  });
}

}  // namespace

Task sobel_task() {
  using namespace subtexel;
  return {"Sobel x",
          Type::uint8,
          {kWidth, kHeight},
          Type::int16,
          {kWidth, kHeight},
          {each_pixel<from_texture>},
          {each_pixel<from_global>},
          {each_pixel<from_shared>},
          [](Context& context, const ImageView& source, const ImageView& target) {
            sobel(context, source, target, {.output = Gradient::x, .border = Border::replicate});
          }};
}

}  // namespace study
