#include "runtime/parameter_buffer.hpp"

#include "runtime/staging.hpp"

namespace subtexel::detail {

ParameterBuffer::~ParameterBuffer() {
  if (table_.data == nullptr) return;
  state_.queue().mark_stream();
  state_.queue().release_table(table_);
}

void ParameterBuffer::upload() {
  if (staged_.empty()) return;
  gpu::Queue& queue = state_.queue();
  if (queue.capture()) {
    on_device_ = queue.allocate_for_graph(staged_.size(), staged_).data;
  } else if (state_.staging().has_room(staged_.size())) {
    std::byte* memory = scratch_.emplace(state_, staged_.size()).data();
    state_.staging().upload(staged_, memory);
    on_device_ = memory;
  } else {
    // Waiting for room would be waiting for the caller's stream.
    table_ = queue.upload_table(staged_);
    on_device_ = table_.data;
  }
}

}  // namespace subtexel::detail
