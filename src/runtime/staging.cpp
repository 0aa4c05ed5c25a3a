#include "runtime/staging.hpp"

#include <cstring>

namespace subtexel::detail {

Staging::~Staging() {
  for (const Copy& copy : queued_) copy.fence->wait();
  if (ring_ != nullptr) queue_.release_pinned(ring_);
}

bool Staging::has_room(std::size_t bytes) {
  for (; !queued_.empty() && queued_.front().fence->is_passed(); queued_.pop_front())
    spare_fences_.push_back(std::move(queued_.front().fence));
  return place_for(bytes).has_value();
}

void Staging::upload(std::span<const std::byte> bytes, std::byte* target) {
  if (ring_ == nullptr) ring_ = queue_.allocate_pinned(kRingBytes);
  if (spare_fences_.empty()) spare_fences_.push_back(queue_.create_fence());
  const std::size_t begin = place_for(bytes.size()).value();
  std::memcpy(ring_ + begin, bytes.data(), bytes.size());
  const auto length = static_cast<std::int64_t>(bytes.size());
  queue_.copy({target, length, ring_ + begin, length, length, 1});
  spare_fences_.back()->place();
  queued_.push_back({begin, begin + bytes.size(), std::move(spare_fences_.back())});
  spare_fences_.pop_back();
}

// A copy lies in one piece: behind the newest, or else at the start of the ring.
std::optional<std::size_t> Staging::place_for(std::size_t bytes) const {
  if (queued_.empty()) return bytes <= kRingBytes ? std::optional<std::size_t>(0) : std::nullopt;
  const std::size_t oldest = queued_.front().begin;
  const std::size_t next = queued_.back().end;
  const bool has_wrapped = next <= oldest;
  if (next + bytes <= (has_wrapped ? oldest : kRingBytes)) return next;
  if (!has_wrapped && bytes <= oldest) return 0;
  return std::nullopt;
}

}  // namespace subtexel::detail
