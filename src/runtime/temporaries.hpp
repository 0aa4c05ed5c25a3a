#pragma once

#include <optional>
#include <vector>

#include "runtime/scratch.hpp"

namespace subtexel::detail {

/// Many packed images in one Scratch. Add each one's geometry, allocate, and then ask for them.
class Temporaries {
 public:
  void add(const Batch& like) {
    constexpr int kAlignment = 64;
    images_.emplace_back(like, bytes_);
    bytes_ += round_up(like.row_size() * like.height * like.count(), kAlignment);
  }

  void allocate(ContextState& state) {
    if (bytes_ > 0) first_ = memory_.emplace(state, static_cast<std::size_t>(bytes_)).data();
  }

  [[nodiscard]] Batch operator[](std::size_t index) const {
    return packed_like(images_[index].first, first_ + images_[index].second);
  }

 private:
  std::vector<std::pair<Batch, std::int64_t>> images_;  // and their offsets
  std::int64_t bytes_ = 0;
  std::optional<Scratch> memory_;
  std::byte* first_ = nullptr;
};

}  // namespace subtexel::detail
