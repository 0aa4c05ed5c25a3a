#pragma once

#include <memory>

#include "base/batch.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail {

/// Packed images on the context's device that last for one call. On a GPU they are allocated and
/// freed in stream order, so work queued while they exist may still use them afterwards.
class Temporary {
 public:
  Temporary(ContextState& state, const Batch& like);

  [[nodiscard]] const Batch& batch() const { return batch_; }

 private:
  struct Release {
    gpu::Queue* queue;  // null on the host
    void operator()(void* memory) const noexcept;
  };

  std::unique_ptr<void, Release> memory_;
  Batch batch_;
};

}  // namespace subtexel::detail
