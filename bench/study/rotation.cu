// Float32 grey in 0..255, turned by half a radian, with linear filtering and clamped edges.
#include <numbers>

#include "task.cuh"

namespace study {
namespace {

__device__ float2 source_point(float x, float y) {
  constexpr float kCos = 0.87758256F;
  constexpr float kSin = 0.47942554F;
  const float2 centre{(kWidth - 1) / 2.0F, (kHeight - 1) / 2.0F};
  x -= centre.x;
  y -= centre.y;
  return {centre.x + kCos * x - kSin * y, centre.y + kSin * x + kCos * y};
}

template <class Read>
__device__ void write_blend(const Rows& target, const Read& read) {
  const float2 point = source_point(pixel().x, pixel().y);
  const int x = __float2int_rd(point.x);
  const int y = __float2int_rd(point.y);
  const auto mix = [](float a, float b, float t) { return fmaf(t, b - a, a); };
  const float upper = mix(read(x, y), read(x + 1, y), point.x - x);
  const float lower = mix(read(x, y + 1), read(x + 1, y + 1), point.x - x);
  target.at<float>(pixel().x, pixel().y) = mix(upper, lower, point.y - y);
}

// CUDA puts the centre of the first texel at 0.5.
__global__ void from_texture(Buffers buffers) {
  const float2 point = source_point(pixel().x, pixel().y);
  buffers.target.at<float>(pixel().x, pixel().y) =
      tex2D<float>(buffers.texture, point.x + 0.5F, point.y + 0.5F);
}

__global__ void from_global(Buffers buffers) {
  write_blend(buffers.target, [&](int x, int y) { return buffers.source.clamped<float>(x, y); });
}

__global__ void from_shared(Buffers buffers) {
  // The box around the turned block, with its last taps and a pixel to spare on each side.
  constexpr int kColumns = 35;
  constexpr int kLines = 26;
  __shared__ float tile[kLines][kColumns];
  const int2 corner = block_corner();
  const int left = __float2int_rd(source_point(corner.x, corner.y + kBlockHeight - 1).x) - 1;
  const int top = __float2int_rd(source_point(corner.x, corner.y).y) - 1;
  together<kColumns, kLines>(
      [&](int x, int y) { tile[y][x] = buffers.source.clamped<float>(left + x, top + y); });
  write_blend(buffers.target, [&](int x, int y) { return tile[y - top][x - left]; });
}

}  // namespace

Task rotation_task() {
  using namespace subtexel;
  // Float32 points are up to 1/1000 of a pixel off, and the unit's weights have 8 bits.
  constexpr double kPointError = 0.5;
  constexpr double kWeightError = 2;
  return {"Rotation",
          Type::float32,
          {kWidth, kHeight},
          Type::float32,
          {kWidth, kHeight},
          {each_pixel<from_texture>, kPointError + kWeightError},
          {each_pixel<from_global>, kPointError},
          {each_pixel<from_shared>, kPointError},
          [](Context& context, const ImageView& source, const ImageView& target) {
            rotate(context, source, 90 / std::numbers::pi, target, {.border = Border::replicate});
          },
          cudaFilterModeLinear};
}

}  // namespace study
