#include "subtexel/info.hpp"

#include "base/simd/target.hpp"
#include "gpu/queue.hpp"

namespace subtexel {

const char* version() { return SUBTEXEL_VERSION_TEXT; }

Info info() {
  simd::apply_target_limit();
  return {.version = version(),
          .vector_target = std::string(simd::current_target()),
          .built_with_cuda = gpu::built_with_cuda(),
          .gpus = gpu::list_gpus()};
}

}  // namespace subtexel
