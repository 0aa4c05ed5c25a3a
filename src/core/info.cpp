#include "subtexel/info.hpp"

#include "gpu/runtime.hpp"
#include "simd/target.hpp"

namespace subtexel {

const char* version() { return SUBTEXEL_VERSION; }

Info info() {
  simd::apply_target_limit();
  return {.version = version(),
          .vector_target = std::string(simd::current_target()),
          .built_with_cuda = gpu::built_with_cuda(),
          .gpus = gpu::list_gpus()};
}

}  // namespace subtexel
