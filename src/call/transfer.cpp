#include "call/transfer.hpp"

#include <limits>

#include "base/fail.hpp"
#include "engines/pointwise/job.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::detail {
namespace {

// Whether the layout suits a 2-D CUDA copy: packed rows, with a pitch from a row's size to INT_MAX.
bool is_pitched(const Batch& batch) {
  return batch.packed_rows() && batch.row_stride >= batch.row_size() &&
         batch.row_stride <= std::numeric_limits<int>::max();
}

bool is_plain_copy(const Batch& source, const Batch& target, const Conversion& conversion) {
  return source.type == target.type && source.channels == target.channels && !conversion.swap;
}

[[noreturn]] void refuse_during_capture(std::string_view action) {
  fail(ErrorCode::device, "a CUDA graph cannot {}; make this call outside the capture", action);
}

void copy_rows(ContextState& state, const Batch& source, const Batch& target) {
  state.queue().copy({.target = target.data,
                      .target_pitch = target.row_stride,
                      .source = source.data,
                      .source_pitch = source.row_stride,
                      .row_bytes = source.row_size(),
                      .rows = source.height});
}

void upload_pitched(ContextState& state, const Batch& host, const Batch& device,
                    const Conversion& conversion) {
  if (is_pitched(device) && is_plain_copy(host, device, conversion)) {
    copy_rows(state, host, device);
    return;
  }
  const Temporary staged(state, host);
  copy_rows(state, host, staged.batch());
  run_job(state, ConvertJob{staged.batch(), device, conversion});
}

void download_pitched(ContextState& state, const Batch& device, const Batch& host,
                      const Conversion& conversion) {
  if (is_pitched(device) && is_plain_copy(device, host, conversion)) {
    copy_rows(state, device, host);
  } else {
    const Temporary staged(state, host);
    run_job(state, ConvertJob{device, staged.batch(), conversion});
    copy_rows(state, staged.batch(), host);
  }
  state.queue().synchronize();
}

}  // namespace

void upload(ContextState& state, const Batch& host, const Batch& device,
            const Conversion& conversion) {
  if (is_pitched(host)) {
    upload_pitched(state, host, device, conversion);
    return;
  }
  if (state.queue().capture()) refuse_during_capture("gather a host image that is not in rows");
  ContextState cpu(1);
  const Temporary packed(cpu, host);
  run_job(cpu, ConvertJob{host, packed.batch()});
  upload_pitched(state, packed.batch(), device, conversion);
}

void download(ContextState& state, const Batch& device, const Batch& host,
              const Conversion& conversion) {
  if (state.queue().capture()) refuse_during_capture("wait for a copy to the host");
  if (is_pitched(host)) {
    download_pitched(state, device, host, conversion);
    return;
  }
  ContextState cpu(1);
  const Temporary packed(cpu, host);
  download_pitched(state, device, packed.batch(), conversion);
  run_job(cpu, ConvertJob{packed.batch(), host});
}

}  // namespace subtexel::detail
