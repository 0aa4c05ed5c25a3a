#pragma once

#include <span>

#include "runtime/scratch.hpp"

namespace subtexel::detail::stencil {

/// Weights in the GPU's memory, for one call. They travel as the parameters of small kernels, so
/// that nothing waits for the stream, and a CUDA graph holds them.
class UploadedWeights {
 public:
  UploadedWeights(ContextState& state, std::span<const float> weights);

  [[nodiscard]] const float* data() const {
    return reinterpret_cast<const float*>(memory_.batch().data);
  }

 private:
  Temporary memory_;
};

}  // namespace subtexel::detail::stencil
