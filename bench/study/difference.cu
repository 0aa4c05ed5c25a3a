// |left(x) - right(x - d)| for each disparity d, in float32. The source is the left image above the
// right one, and the target is one plane above another. A thread takes all disparities of a pixel.
#include "task.cuh"

namespace study {
namespace {

constexpr int kColumns = 1280;
constexpr int kLines = 720;
constexpr int kDisparities = 128;

template <class Read>
__device__ void write_differences(const Buffers& buffers, const Read& right) {
  const float left = buffers.source.at<float>(pixel().x, pixel().y);
  for (int d = 0; d < kDisparities; ++d)
    buffers.target.at<float>(pixel().x, d * kLines + pixel().y) = fabsf(left - right(d));
}

__global__ void from_texture(Buffers buffers) {
  write_differences(buffers, [&](int d) {
    return tex2D<float>(buffers.texture, pixel().x - d + 0.5F, kLines + pixel().y + 0.5F);
  });
}

__global__ void from_global(Buffers buffers) {
  write_differences(buffers, [&](int d) {
    return buffers.source.clamped<float>(pixel().x - d, kLines + pixel().y);
  });
}

__global__ void from_shared(Buffers buffers) {
  __shared__ float tile[kBlockHeight][kBlockWidth + kDisparities];
  together<kBlockWidth + kDisparities, kBlockHeight>([&](int x, int y) {
    tile[y][x] = buffers.source.clamped<float>(block_corner().x + x - kDisparities,
                                               kLines + block_corner().y + y);
  });
  write_differences(buffers,
                    [&](int d) { return tile[in_block().y][in_block().x + kDisparities - d]; });
}

void in_library(subtexel::Context& context, const subtexel::ImageView& source,
                const subtexel::ImageView& target) {
  const auto volume = subtexel::ImageView::planar(
      target.data(), target.type(), {kColumns, kLines, kDisparities}, target.strides().row);
  subtexel::stereo::cost_volume(context, source.cropped({0, 0, kColumns, kLines}),
                                source.cropped({0, kLines, kColumns, 2 * kLines}),
                                volume.on(context.device()));
}

}  // namespace

Task difference_task() {
  using subtexel::Type;
  return {"Difference volume",
          Type::float32,
          {kColumns, 2 * kLines},
          Type::float32,
          {kColumns, kDisparities * kLines},
          {each_pixel<from_texture, kColumns, kLines>},
          {each_pixel<from_global, kColumns, kLines>},
          {each_pixel<from_shared, kColumns, kLines>},
          in_library};
}

}  // namespace study
