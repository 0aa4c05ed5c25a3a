#include "engines/pointwise/any_yuv.hpp"

#include "engines/pointwise/kernels.hpp"
#include "runtime/plain_stages.hpp"

namespace subtexel::detail {

void encode_any_yuv_on_cpu(ContextState& state, const EncodeJob& job) {
  with_yuv_element(job.target, [&]<class T>(T) {
    run_plainly(state, chroma_area(job.target), 64, EncodeAnyYuv<T>{job});
  });
}

void recode_any_yuv_on_cpu(ContextState& state, const RecodeJob& job) {
  with_yuv_element(job.source, [&]<class From>(From) {
    with_yuv_element(job.target, [&]<class To>(To) {
      run_plainly(state, chroma_area(job.target), 64, RecodeAnyYuv<From, To>{job});
    });
  });
}

}  // namespace subtexel::detail
