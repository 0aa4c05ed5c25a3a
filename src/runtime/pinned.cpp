#include "runtime/pinned.hpp"

#include <atomic>
#include <bit>
#include <cstring>

#include "runtime/context_state.hpp"

namespace subtexel::detail {
namespace {

std::size_t bytes_in(const PinnedBlocks::Block& block) { return block.memory.size(); }
std::size_t end_of(const Pinned::Piece& piece) { return piece.offset + piece.bytes.size(); }

/// Copies what the pieces have between two offsets.
void gather(std::span<const Pinned::Piece> pieces, std::size_t begin, std::size_t end,
            std::byte* memory) {
  auto piece = std::ranges::upper_bound(pieces, begin, {}, end_of);
  for (; piece != pieces.end() && piece->offset < end; ++piece) {
    const std::size_t first = std::max(begin, piece->offset);
    std::memcpy(memory + first, piece->bytes.data() + (first - piece->offset),
                std::min(end, end_of(*piece)) - first);
  }
}

}  // namespace

PinnedBlocks::~PinnedBlocks() {
  for (const Block& block : idle_) queue_.release_pinned(block.memory.data());
}

PinnedBlocks::Block PinnedBlocks::take(std::size_t bytes) {
  if (const auto fitting = std::ranges::lower_bound(idle_, bytes, {}, bytes_in);
      fitting != idle_.end()) {
    Block block = std::move(*fitting);
    idle_.erase(fitting);
    return block;
  }
  idle_.reserve(kMostIdle + 1);
  if (bytes <= kMostKeptBytes) bytes = std::bit_ceil(std::max(bytes, kLeastBytes));
  std::unique_ptr<gpu::Fence> fence = queue_.create_fence();
  return {{queue_.allocate_pinned(bytes), bytes}, std::move(fence)};
}

void PinnedBlocks::give_back(Block block) noexcept {
  if (bytes_in(block) > kMostKeptBytes) return queue_.release_pinned(block.memory.data());
  const auto place = std::ranges::lower_bound(idle_, bytes_in(block), {}, bytes_in);
  idle_.insert(place, std::move(block));
  if (idle_.size() <= kMostIdle) return;
  queue_.release_pinned(idle_.front().memory.data());
  idle_.erase(idle_.begin());
}

Pinned::Pinned(ContextState& state, std::size_t bytes)
    : state_(state), block_(state.pinned_blocks().take(bytes)) {}

Pinned::~Pinned() {
  wait();
  state_.pinned_blocks().give_back(std::move(block_));
}

void Pinned::upload(std::span<const Piece> pieces, std::byte* target) {
  // A slice repays waking a thread, and a copy repays its call to the driver.
  constexpr std::size_t kSliceBytes = 256 << 10;
  constexpr std::size_t kSlicesInCopy = 8;
  const std::size_t bytes = end_of(pieces.back());
  std::vector<std::atomic<bool>> is_gathered(divide_up(bytes, kSliceBytes));
  std::size_t sent = 0;
  const auto send_gathered = [&](std::size_t least) {
    std::size_t ready = sent;
    while (ready < is_gathered.size() && is_gathered[ready]) ++ready;
    if (ready < sent + least) return;
    const std::size_t begin = sent * kSliceBytes;
    copy(target + begin, data() + begin, std::min(ready * kSliceBytes, bytes) - begin);
    sent = ready;
  };
  state_.pool().run(std::ssize(is_gathered), [&](std::int64_t index, int worker) {
    const auto slice = static_cast<std::size_t>(index);
    gather(pieces, slice * kSliceBytes, (slice + 1) * kSliceBytes, data());
    is_gathered[slice] = true;
    // Worker 0 is the caller, whose queue this is.
    if (worker == 0) send_gathered(kSlicesInCopy);
  });
  send_gathered(1);
}

void Pinned::download(const void* source, std::size_t bytes, std::size_t offset) {
  copy(data() + offset, source, bytes);
}

void Pinned::wait() noexcept {
  if (std::exchange(is_in_use_, false)) block_.fence->wait();
}

void Pinned::copy(void* target, const void* source, std::size_t bytes) {
  const auto length = static_cast<std::int64_t>(bytes);
  state_.queue().copy({target, length, source, length, length, 1});
  block_.fence->place();
  is_in_use_ = true;
}

}  // namespace subtexel::detail
