#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "subtexel/version.hpp"

namespace subtexel {

struct GpuInfo {
  int index = 0;
  std::string name;
  int compute_capability = 0;  ///< 90 for sm_90.
  std::uint64_t memory_bytes = 0;
};

struct Info {
  std::string version;
  std::string vector_target;  ///< "avx512", "avx2", "neon" or "portable".
  bool built_with_cuda = false;
  std::vector<GpuInfo> gpus;
};

/// "major.minor.patch". Does not start CUDA.
const char* version();

/// Describes this build and this machine. Starts the CUDA driver, if there is one.
Info info();

}  // namespace subtexel
