// Packed 8-bit RGB to RGBA. No texture has three channels, so that version fetches single bytes.
#include "task.cuh"

namespace study {
namespace {

template <class Read>
__device__ void write_pixel(const Rows& target, const Read& read) {
  target.at<uchar4>(pixel().x, pixel().y) = {read(0), read(1), read(2), 255};
}

__global__ void from_texture(Buffers buffers) {
  write_pixel(buffers.target, [&](int c) {
    return tex2D<std::uint8_t>(buffers.texture, 3 * pixel().x + c + 0.5F, pixel().y + 0.5F);
  });
}

__global__ void from_global(Buffers buffers) {
  write_pixel(buffers.target,
              [&](int c) { return buffers.source.at<std::uint8_t>(3 * pixel().x + c, pixel().y); });
}

__global__ void from_shared(Buffers buffers) {
  constexpr int kWords = 3 * kBlockWidth / 4;
  __shared__ std::uint32_t tile[kBlockHeight][kWords];
  together<kWords, kBlockHeight>([&](int x, int y) {
    tile[y][x] =
        buffers.source.at<std::uint32_t>(3 * block_corner().x / 4 + x, block_corner().y + y);
  });
  write_pixel(buffers.target, [&](int c) {
    return reinterpret_cast<const std::uint8_t*>(tile[in_block().y])[3 * in_block().x + c];
  });
}

}  // namespace

Task expansion_task() {
  using namespace subtexel;
  return {"RGB to RGBA",
          Type::uint8,
          {kWidth, kHeight, 3},
          Type::uint8,
          {kWidth, kHeight, 4},
          {each_pixel<from_texture>},
          {each_pixel<from_global>},
          {each_pixel<from_shared>},
          [](Context& context, const ImageView& source, const ImageView& target) {
            convert(context, source, target, {Format::rgb, Format::rgba});
          }};
}

}  // namespace study
