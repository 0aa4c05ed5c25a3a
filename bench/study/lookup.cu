// 8-bit RGBA through one table of 256 bytes. Here it is the table whose memory differs.
#include <array>
#include <memory>

#include "cuda_objects.cuh"
#include "task.cuh"

namespace study {
namespace {

constexpr int kEntries = 256;

__constant__ const std::uint8_t* table;
__constant__ cudaTextureObject_t table_texture;

template <class Read>
__device__ void look_up(const Buffers& buffers, const Read& read) {
  const uchar4 old = buffers.source.at<uchar4>(pixel().x, pixel().y);
  buffers.target.at<uchar4>(pixel().x, pixel().y) = {read(old.x), read(old.y), read(old.z),
                                                     read(old.w)};
}

__global__ void from_texture(Buffers buffers) {
  look_up(buffers,
          [](int level) { return tex2D<std::uint8_t>(table_texture, level + 0.5F, 0.5F); });
}

__global__ void from_global(Buffers buffers) {
  look_up(buffers, [](int level) { return table[level]; });
}

__global__ void from_shared(Buffers buffers) {
  __shared__ std::uint8_t copy[kEntries];
  together<kEntries, 1>([&](int level, int /*row*/) { copy[level] = table[level]; });
  look_up(buffers, [&](int level) { return copy[level]; });
}

}  // namespace

Task lookup_task() {
  using namespace subtexel;
  std::array<std::uint8_t, kEntries> entries{};
  for (std::size_t level = 0; level < kEntries; ++level)
    entries[level] = static_cast<std::uint8_t>(level * 167 + 13);
  const auto view_of = [](const auto& bytes) {
    return ImageView::interleaved(bytes.data(), Type::uint8, {kEntries, 1});
  };
  Context gpu = Context::cuda(0);
  const auto uploaded = std::make_shared<TexturedImage>(gpu, view_of(entries), cudaFilterModePoint);
  const void* address = uploaded->view().data();
  const cudaTextureObject_t texture = uploaded->texture();
  check(cudaMemcpyToSymbol(table, &address, sizeof address));
  check(cudaMemcpyToSymbol(table_texture, &texture, sizeof texture));
  return {"Table lookup",
          Type::uint8,
          {kWidth, kHeight, 4},
          Type::uint8,
          {kWidth, kHeight, 4},
          {each_pixel<from_texture>},
          {each_pixel<from_global>},
          {each_pixel<from_shared>},
          [=](Context& context, const ImageView& source, const ImageView& target) {
            apply_lut(context, source, target,
                      context.device().is_cuda() ? uploaded->view() : view_of(entries));
          }};
}

}  // namespace study
