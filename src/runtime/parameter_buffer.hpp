#pragma once

#include <optional>

#include "gpu/image_list.hpp"
#include "runtime/context_state.hpp"
#include "runtime/packed_arrays.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::detail {

/// What the kernels of one call need, beyond the 4 KiB of a launch's own parameters: lists of
/// images, long rows of weights, and tables that no later call will want. It must last until those
/// kernels have been queued. The upload never waits for the stream, and a CUDA graph keeps a copy.
class ParameterBuffer : public PackedArrays {
 public:
  explicit ParameterBuffer(ContextState& state) : state_(state) {}
  ~ParameterBuffer();

  void upload();

  /// Uploads the buffer with `entries` added. A single entry needs no upload of its own.
  template <class Entry>
  gpu::ImageList<Entry> upload_with_list(std::span<const Entry> entries) {
    const bool is_list = entries.size() > 1;
    const Slot<Entry> slot = is_list ? add(entries) : Slot<Entry>();
    upload();
    return {entries.front(), is_list ? (*this)[slot] : nullptr};
  }

 private:
  ContextState& state_;
  std::optional<Scratch> scratch_;
  gpu::Block table_;
};

}  // namespace subtexel::detail
