// platform.hpp's streams and graphs in a build without CUDA, where the tests that need them skip.
#include <stdexcept>

#include "harness/platform.hpp"

namespace subtexel::harness {

std::shared_ptr<CUstream_st> create_stream() { throw std::logic_error("this build has no CUDA"); }

std::function<void()> capture_graph(Stream /*stream*/, const std::function<void()>& /*work*/) {
  throw std::logic_error("this build has no CUDA");
}

}  // namespace subtexel::harness
