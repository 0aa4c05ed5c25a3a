#include "gpu/cuda_textures.hpp"

#include "base/types.hpp"

namespace subtexel::gpu {

std::uint64_t CudaTextures::create(const TextureShape& texture) {
  destroy_retired(false);
  const bool integer = detail::traits_of(texture.type).is_integer;
  const auto bits = [&](int channel) {
    return channel < texture.shape.channels ? 8 * size_of(texture.type) : 0;
  };
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D = {
      .devPtr = const_cast<void*>(texture.data),
      .desc = {bits(0), bits(1), bits(2), bits(3),
               integer ? cudaChannelFormatKindUnsigned : cudaChannelFormatKindFloat},
      .width = static_cast<std::size_t>(texture.shape.width),
      .height = static_cast<std::size_t>(texture.shape.height),
      .pitchInBytes = static_cast<std::size_t>(texture.pitch)};
  cudaTextureDesc sampling{};
  sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
  sampling.filterMode = cudaFilterModeLinear;
  sampling.readMode = integer ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  cudaTextureObject_t created = 0;
  check(cudaCreateTextureObject(&created, &resource, &sampling, nullptr), "create a texture");
  return created;
}

void CudaTextures::retire(std::uint64_t texture, Stream stream) noexcept {
  cudaEvent_t unused = nullptr;
  if (cudaEventCreateWithFlags(&unused, cudaEventDisableTiming) != cudaSuccess) return;
  cudaEventRecord(unused, stream);
  retired_.push_back({texture, unused});
}

void CudaTextures::destroy_retired(bool wait) noexcept {
  for (; !retired_.empty(); retired_.pop_front()) {
    const Retired& oldest = retired_.front();
    if ((wait ? cudaEventSynchronize : cudaEventQuery)(oldest.unused) != cudaSuccess) return;
    cudaDestroyTextureObject(oldest.texture);
    cudaEventDestroy(oldest.unused);
  }
}

}  // namespace subtexel::gpu
