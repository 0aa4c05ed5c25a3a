#include "engines/stencil/gpu/weights.hpp"

#include "gpu/launch.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail::stencil {
namespace {

struct WriteWeights {
  static constexpr int kMaxThreads = 960;  // parameters hold 4 KiB
  static constexpr int kMinBlocks = 1;
  struct Params {
    float* target;
    float weights[kMaxThreads];
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    gpu::store(params.target + gpu::thread_index(), params.weights[gpu::thread_index()]);
  }
};

constexpr int kPart = WriteWeights::kMaxThreads;

Batch room_for(std::size_t weights) {
  return {.type = Type::float32,
          .element_size = sizeof(float),
          .width = kPart,
          .height = static_cast<int>(divide_up(weights, kPart))};
}

}  // namespace

UploadedWeights::UploadedWeights(ContextState& state, std::span<const float> weights)
    : memory_(state, room_for(weights.size())) {
  for (std::size_t first = 0; first < weights.size(); first += kPart) {
    WriteWeights::Params params{reinterpret_cast<float*>(memory_.batch().data) + first, {}};
    std::copy_n(&weights[first], std::min<std::size_t>(kPart, weights.size() - first),
                params.weights);
    gpu::launch<WriteWeights>(state.queue(), {1, kPart}, params);
  }
}

}  // namespace subtexel::detail::stencil
