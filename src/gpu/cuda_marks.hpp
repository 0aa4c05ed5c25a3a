#pragma once

#include <vector>

#include "gpu/cuda_calls.hpp"
#include "gpu/queue.hpp"

namespace subtexel::gpu {

/// For each stream, an event behind its last work that read a table. Their GPU is current whenever
/// this is used or destroyed.
class CudaMarks {
 public:
  CudaMarks() = default;
  CudaMarks(const CudaMarks&) = delete;
  CudaMarks& operator=(const CudaMarks&) = delete;
  ~CudaMarks();

  void mark(Stream stream) noexcept;

  /// Puts `waiting` behind every mark. False if that cannot be done now, as while a capture forbids
  /// any use of the default stream. What was to be released must then be kept.
  [[nodiscard]] bool await(Stream waiting) noexcept;

 private:
  struct Mark {
    unsigned long long stream_id;
    cudaEvent_t event;
  };

  void record(Stream stream);

  std::vector<Mark> marks_;
  bool default_stream_is_due_ = false;
  bool lost_a_mark_ = false;
};

}  // namespace subtexel::gpu
