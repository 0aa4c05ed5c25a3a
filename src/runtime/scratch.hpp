// Memory on the context's device that lasts for one call. On a GPU it is allocated and freed in
// stream order, so work that was queued while it existed may still use it afterwards.
#pragma once

#include <optional>
#include <string_view>

#include "base/batch.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail {

/// Counts `bytes` as working memory for as long as it exists. Throws Error if they would pass the
/// context's budget.
class Reservation {
 public:
  Reservation(WorkingMemory& memory, std::size_t bytes);
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { memory_.in_use -= bytes_; }

 private:
  WorkingMemory& memory_;
  std::size_t bytes_;
};

/// Bytes, aligned to 64 or more.
class Scratch {
 public:
  Scratch(ContextState& state, std::size_t bytes);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] std::byte* data() const { return block_.data; }

 private:
  ContextState& state_;
  Reservation reservation_;
  std::optional<gpu::Capture> capture_;
  gpu::Block block_;
};

/// Packed images of the same geometry as `like`.
class Temporary {
 public:
  Temporary(ContextState& state, const Batch& like)
      : memory_(state, static_cast<std::size_t>(like.row_size() * like.height * like.count())),
        batch_(packed_like(like, memory_.data())) {}

  [[nodiscard]] const Batch& batch() const { return batch_; }

 private:
  Scratch memory_;
  Batch batch_;
};

/// All the working memory of a call that needs a great deal. The context keeps it for the next
/// call. A CPU context has only one at a time. If the device has too little memory, or the budget
/// is too small, the Error says how much is needed.
class Workspace {
 public:
  /// A larger one is freed after its call.
  static constexpr std::size_t kMostKeptBytes = std::size_t{4} << 30;

  /// `remedy` ends the error's message.
  Workspace(ContextState& state, std::int64_t bytes, std::string_view operation,
            std::string_view remedy);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  [[nodiscard]] std::byte* data() const { return data_; }

 private:
  [[nodiscard]] std::byte* allocate(std::size_t bytes);

  ContextState& state_;
  // The memory is either a Scratch, or the context's arena, for which there is a Reservation.
  std::optional<Scratch> scratch_;
  std::optional<Reservation> in_arena_;
  std::size_t gpu_bytes_ = 0;
  std::byte* data_ = nullptr;
};

}  // namespace subtexel::detail
