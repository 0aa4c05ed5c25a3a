#include "gpu/cuda_marks.hpp"

#include <algorithm>

namespace subtexel::gpu {

CudaMarks::~CudaMarks() {
  for (const Mark& mark : marks_) cudaEventDestroy(mark.event);
}

// A borrowed stream may be destroyed before a table is evicted, so it gets its event now. The
// default stream lasts, and its event can wait, which makes a small call quicker.
void CudaMarks::mark(Stream stream) noexcept try {
  if (stream == nullptr) {
    default_stream_is_due_ = true;
  } else {
    record(stream);
  }
} catch (const std::exception&) {
  lost_a_mark_ = true;
}

bool CudaMarks::await(Stream waiting) noexcept try {
  if (default_stream_is_due_) {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    check(cudaStreamIsCapturing(nullptr, &status), "use the default stream");
    record(nullptr);
    default_stream_is_due_ = false;
  }
  for (const Mark& mark : marks_) cudaStreamWaitEvent(waiting, mark.event);
  return !lost_a_mark_;
} catch (const std::exception&) {
  return false;
}

void CudaMarks::record(Stream stream) {
  unsigned long long stream_id = 0;
  check(cudaStreamGetId(stream, &stream_id), "use the stream");
  auto mark = std::ranges::find(marks_, stream_id, &Mark::stream_id);
  if (mark == marks_.end()) {
    // An event that has been passed guards nothing, and can serve another stream.
    const RelaxedCapture relaxed;
    mark = std::ranges::find_if(
        marks_, [](const Mark& other) { return cudaEventQuery(other.event) == cudaSuccess; });
  }
  if (mark == marks_.end()) mark = marks_.insert(mark, {stream_id, create_event()});
  mark->stream_id = stream_id;
  check(cudaEventRecord(mark->event, stream), "record an event");
}

}  // namespace subtexel::gpu
